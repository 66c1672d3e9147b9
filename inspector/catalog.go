package inspector

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// catalog is a world's schema, and what can be guessed from it.
type catalog struct {
	tables []table // components, then resources
	fields []field // of components, through nested structs
	// x and y place an entity on the map, and glyph and color draw it. Any may be zero.
	x, y, glyph, color field
	// ranks orders components from the rarest, which says most about an entity.
	ranks map[string]int
}

// table is a component or a resource, with its initial value.
type table struct {
	repl.Component
	resource bool
	inGo     bool
	count    int
}

// field is a path from an entity to a value.
type field struct {
	component, name string
	selector        string // ".health.hp"
	typ             *schema.Type
}

func (f field) exists() bool { return f.selector != "" }

func (f field) String() string { return strings.TrimPrefix(f.selector, ".") }

// of returns the code that reads f from an entity, or nil if there is no such field.
func (f field) of(entity string) link.Code {
	if !f.exists() {
		return link.Raw("nil")
	}
	return link.Raw(entity + f.selector)
}

func readCatalog(ctx context.Context, conn repl.Conn) (c catalog, err error) {
	described, err := link.Read[repl.Entity](ctx, conn, link.Window{}, link.Raw("describe"))
	if err != nil {
		return c, err
	}
	listed, err := listing(ctx, conn, link.Window{}, "components")
	if err != nil {
		return c, err
	}
	rows := map[string]map[string]any{}
	for _, row := range listed {
		rows[as[string](row["component"])] = row
	}
	c.ranks = map[string]int{}
	for _, d := range described.Components {
		row, isComponent := rows[d.Name]
		t := table{d, !isComponent, row["from"] != "define", int(as[int64](row["entities"]))}
		c.tables = append(c.tables, t)
		if isComponent {
			c.addFields(field{d.Name, d.Name, names.Member(d.Name), d.Type})
			c.ranks[d.Name] = t.count
		}
	}
	c.guessMapFields()
	return c, nil
}

func (c *catalog) addFields(f field) {
	c.fields = append(c.fields, f)
	if t := f.typ.Required(); t.Kind == schema.KindStruct {
		for _, member := range t.Fields {
			c.addFields(field{f.component, member.Name, f.selector + names.Member(member.Name), member.Type})
		}
	} else if t.Kind == schema.KindArray && t.Len <= 4 && isNumeric(t.Elem) { // a vector
		for i, axis := range []string{"x", "y", "z", "w"}[:t.Len] {
			c.addFields(field{f.component, axis, f.selector + "[" + formatCount(i) + "]", t.Elem})
		}
	}
}

// keepRanks holds components in the order they first had, so that labels do not shuffle as counts change.
func (c *catalog) keepRanks(was catalog) {
	for name := range c.ranks {
		if rank := was.ranks[name]; rank > 0 {
			c.ranks[name] = rank
		}
	}
}

func (c *catalog) has(f field) bool {
	return slices.ContainsFunc(c.fields, func(other field) bool { return other.selector == f.selector })
}

// fieldsOfType returns the fields of some types.
func (c *catalog) fieldsOfType(fits func(*schema.Type) bool) []field {
	return slices.DeleteFunc(slices.Clone(c.fields), func(f field) bool { return !fits(f.typ) })
}

// parentFields returns the references, with those that sound like a hierarchy first.
func (c *catalog) parentFields() []field {
	fields := c.fieldsOfType(ofKind(schema.KindEntity))
	rank := func(f field) int {
		if path := strings.ToLower(f.selector); strings.Contains(path, "parent") || strings.Contains(path, "childof") {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(rank(a), rank(b)) })
	return fields
}

func ofKind(kinds ...schema.Kind) func(*schema.Type) bool {
	return func(t *schema.Type) bool { return slices.Contains(kinds, t.Required().Kind) }
}

func (c *catalog) guessMapFields() {
	named := func(fields []field, words string) field {
		for word := range strings.FieldsSeq(words) {
			if i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, word) }); i >= 0 {
				return fields[i]
			}
		}
		return field{}
	}
	c.glyph = named(c.fieldsOfType(ofKind(schema.KindString, schema.KindInt)), "glyph char rune symbol ch")
	colors := c.fieldsOfType(func(t *schema.Type) bool {
		fields := t.Required().Fields
		return ofKind(schema.KindString, schema.KindEnum, schema.KindInt, schema.KindUint)(t) ||
			(len(fields) >= 3 && strings.EqualFold(fields[0].Name, "r"))
	})
	c.color = named(colors, "color colour fg foreground tint")

	best, numbers := 0, c.fieldsOfType(isNumeric)
	for i := 0; i+1 < len(numbers); i++ {
		x, y := numbers[i], numbers[i+1]
		score := positionScore(x)
		if c.ranks[x.component] > 0 && score > 1 { // an engine may register many types that are not in use
			score += 4
		}
		if x.component == y.component && strings.EqualFold(x.name+y.name, "xy") && score > best {
			c.x, c.y, best = x, y, score
		}
	}
}

// positionScore says how likely a field is to be where an entity stands, and not its speed or size.
func positionScore(f field) int {
	path := strings.ToLower(f.selector)
	mentions := func(words string) bool {
		return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(path, word) })
	}
	switch {
	case mentions("prev last old vel speed accel size scale target global scroll"):
		return 1
	case mentions("pos translation loc coord"):
		return 4
	case mentions("transform"):
		return 3
	}
	return 2
}

// componentSummary returns an entity's components, rarest first, and last those that place and draw it.
func (c *catalog) componentSummary(components []any) string {
	var all []string
	for _, name := range components {
		all = append(all, as[string](name))
	}
	weight := func(name string) int {
		if name == c.x.component || name == c.glyph.component {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b string) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(c.ranks[a], c.ranks[b]))
	})
	return strings.Join(all, " ")
}
