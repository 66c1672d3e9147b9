package inspector

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// catalog is a world's schema, with guesses at which fields position and draw an entity.
type catalog struct {
	tables []table // components, then resources
	fields []field // every component, and every field nested in one

	// The fields that the map uses by default. Any of them may be zero.
	x, y      field
	glyph     field
	color     field
	hierarchy hierarchy

	// ranks holds each component's entity count when it was first seen in use. A rare component
	// says most about an entity, so summaries list it first.
	ranks map[string]int
}

// table is a component or a resource, with its initial value.
type table struct {
	repl.Component
	resource bool
	native   bool // the schema pane does not offer to change its definition
	count    int  // the entities that have the component
}

// field is a path from an entity to a value. The zero field stands for no field.
type field struct {
	component string
	name      string // the last step of the path, such as "hp"
	selector  string // the path as it follows an entity, such as ".health.hp"
	typ       *schema.Type
}

func (f field) equal(other field) bool { return f.selector == other.selector }

func (f field) exists() bool { return f.selector != "" }

func (f field) String() string { return strings.TrimPrefix(f.selector, ".") }

// mentions reports whether the path of f, in lower case, contains any of the words.
func (f field) mentions(words ...string) bool {
	path := strings.ToLower(f.selector)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(path, word) })
}

// of returns the code that reads f from an entity expression. For the zero field, the code is
// "nil".
func (f field) of(entity string) link.Code {
	if !f.exists() {
		return link.Raw("nil")
	}
	return link.Raw(entity + f.selector)
}

func readCatalog(ctx context.Context, conn repl.Conn) (catalog, error) {
	described, err := link.Read[repl.Entity](ctx, conn, link.Window{}, link.Raw("describe"))
	if err != nil {
		return catalog{}, err
	}
	listed, err := listComponents(ctx, conn)
	if err != nil {
		return catalog{}, err
	}
	components := map[string]componentInfo{}
	for _, info := range listed {
		components[info.name] = info
	}

	c := catalog{ranks: map[string]int{}}
	for _, d := range described.Components {
		info, isComponent := components[d.Name]
		if !isComponent {
			// The listing has no resources, so their origin is unknown and they count as native.
			c.tables = append(c.tables, table{Component: d, resource: true, native: true})
			continue
		}
		c.tables = append(c.tables, table{Component: d, native: info.native, count: info.entities})
		c.addFields(field{component: d.Name, name: d.Name, selector: names.Member(d.Name), typ: d.Type})
		c.ranks[d.Name] = info.entities
	}
	c.guessMapFields()
	return c, nil
}

// addFields adds f and the fields nested in it. A short array of numbers counts as a vector, with
// fields named x, y, z and w. So does a list of numbers that is named like a position.
func (c *catalog) addFields(f field) {
	c.fields = append(c.fields, f)
	addChild := func(name, step string, typ *schema.Type) {
		c.addFields(field{component: f.component, name: name, selector: f.selector + step, typ: typ})
	}

	axes := []string{"x", "y", "z", "w"}
	switch t := f.typ.Required(); {
	case t.Kind == schema.KindStruct:
		for _, member := range t.Fields {
			addChild(member.Name, names.Member(member.Name), member.Type)
		}
	case t.Kind == schema.KindArray && t.Len <= len(axes) && isNumeric(t.Elem):
		for i, axis := range axes[:t.Len] {
			addChild(axis, "["+strconv.Itoa(i)+"]", t.Elem)
		}
	case t.Kind == schema.KindList && isNumeric(t.Elem) && positionName.MatchString(f.name):
		for i, axis := range axes[:3] {
			addChild(axis, "["+strconv.Itoa(i)+"]", t.Elem)
		}
	}
}

// keepRanks carries ranks over from the previous catalog, so that summaries keep their order as
// entity counts change.
func (c *catalog) keepRanks(previous catalog) {
	for name := range c.ranks {
		if rank := previous.ranks[name]; rank > 0 {
			c.ranks[name] = rank
		}
	}
}

func (c *catalog) has(f field) bool { return slices.ContainsFunc(c.fields, f.equal) }

// fieldsOfType returns the fields whose type satisfies fits.
func (c *catalog) fieldsOfType(fits func(*schema.Type) bool) []field {
	return slices.DeleteFunc(slices.Clone(c.fields), func(f field) bool { return !fits(f.typ) })
}

// parentFields returns the fields that hold an entity. Those whose names suggest a hierarchy come
// first.
func (c *catalog) parentFields() []field {
	fields := c.fieldsOfType(ofKind(schema.KindEntity))
	slices.SortStableFunc(fields, func(a, b field) int { return trueFirst(isParent(a), isParent(b)) })
	return fields
}

// ofKind returns a predicate that accepts the types of the given kinds, optional or not.
func ofKind(kinds ...schema.Kind) func(*schema.Type) bool {
	return func(t *schema.Type) bool { return slices.Contains(kinds, t.Required().Kind) }
}

// componentSummary joins the names of an entity's components, rarest first. The components that
// position and draw the entity come last.
func (c *catalog) componentSummary(components []any) string {
	var all []string
	for _, name := range components {
		all = append(all, as[string](name))
	}
	group := func(name string) int {
		if name == c.x.component || name == c.glyph.component {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(all, func(a, b string) int {
		return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(c.ranks[a], c.ranks[b]))
	})
	return strings.Join(all, " ")
}
