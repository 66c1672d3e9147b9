package inspector

import (
	"cmp"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// itemsPerPage is how many items of a list or map are unfolded at a time.
	itemsPerPage = 50
	// referrersPath is the path of the heading above the referrers. No value can have this path.
	referrersPath = "<"
)

var anyType = &schema.Type{Kind: schema.KindAny}

type nodeKind int

const (
	valueNode     nodeKind = iota // a component, a field or an item
	moreNode                      // stands for the items that are not shown yet
	referrersNode                 // the heading "referred to by"
	referrerNode                  // an entity that refers to the one shown
)

// node is one row of the entity pane.
type node struct {
	kind   nodeKind
	parent *node
	depth  int
	label  string

	path     string // as a repl.Change spells it, such as "health.hp"
	selector string // the path as it follows an entity, such as ".health.hp"
	key      any    // the field name, map key or list index in the parent
	typ      *schema.Type
	value    any
	readOnly bool
	problem  string // what the world reports as wrong with the component
	// labels is set on a component. It holds the output of the game's String methods, by the
	// selector relative to the component.
	labels map[string]string

	foldable bool
	open     bool
	// matches is true if n contains the text of the search, and holdsMatch if only a descendant does.
	matches, holdsMatch bool
	// items is the number of children, including any that the game left out of a long collection.
	items int
}

// stringLabel returns the output of the String method of n's Go type, or "" if it has none.
func (n *node) stringLabel() string {
	root := n.root()
	return root.labels[strings.TrimPrefix(n.selector, root.selector)]
}

// root returns the component that n is in.
func (n *node) root() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// collection returns n if it is a list or map, or else its parent if that is one, or else nil.
func (n *node) collection() *node {
	for _, c := range []*node{n, n.parent} {
		if c != nil && c.kind == valueNode && c.resizable() {
			return c
		}
	}
	return nil
}

// resizable reports whether items can be added to n and removed from it.
func (n *node) resizable() bool {
	switch n.value.(type) {
	case []any, *schema.Object:
		return ofKind(schema.KindList, schema.KindMap, schema.KindAny)(n.typ)
	}
	return false
}

// folds records, by path, which rows the user has folded or unfolded. It carries over from one
// entity to the next.
type folds struct {
	open  map[string]bool
	pages map[string]paging // the collections that show more than their first page
}

// paging says how much of a list or map is shown.
type paging struct {
	component string
	selector  string
	isList    bool
	items     int
}

// itemsShown returns how many items of a list or map may be shown.
func (f folds) itemsShown(n *node) int { return max(f.pages[n.path].items, itemsPerPage) }

// showMore shows another page of a list or map.
func (f folds) showMore(n *node) {
	_, isList := n.value.([]any)
	f.pages[n.path] = paging{
		component: n.root().label,
		selector:  n.selector,
		isList:    isList,
		items:     f.itemsShown(n) + itemsPerPage,
	}
}

// flatten returns the visible rows of a snapshot. Components start unfolded, and the values inside
// them start folded. If needle is not empty, the rows are its matches and their ancestors.
func (f folds) flatten(s snapshot, needle string) (rows []*node) {
	for _, c := range s.Components {
		component := &node{
			label:    c.Name,
			path:     value.Root(c.Name),
			selector: value.Step(c.Name),
			typ:      c.Type,
			value:    c.Value,
			problem:  c.Problem,
			labels:   c.Labels,
		}
		if needle == "" {
			rows = f.appendRows(rows, s.expanded, component)
		} else {
			rows = f.appendMatches(rows, s.expanded, component, needle)
		}
	}
	if s.selection.resource != "" || needle != "" {
		return rows
	}
	return f.appendReferrers(rows, s)
}

func (f folds) appendReferrers(rows []*node, s snapshot) []*node {
	heading := &node{
		kind:     referrersNode,
		label:    "referred to by",
		path:     referrersPath,
		typ:      anyType,
		foldable: true,
		open:     f.open[referrersPath],
	}
	rows = append(rows, heading)
	if !heading.open {
		return rows
	}
	for _, r := range s.Referrers {
		rows = append(rows, &node{
			kind:   referrerNode,
			parent: heading,
			depth:  1,
			label:  r.Path,
			path:   referrersPath + r.Entity.ID + r.Path,
			typ:    anyType,
			value:  r.Entity,
		})
	}
	return rows
}

// appendRows completes n and appends it, followed by its descendants if it is unfolded.
func (f folds) appendRows(rows []*node, expanded map[string]any, n *node) []*node {
	if v, ok := expanded[n.path]; ok {
		n.value = v
	}
	keys, values, missing := childValues(n.value)
	kind := n.typ.Required().Kind
	open, toggled := f.open[n.path]
	if !toggled {
		open = n.depth == 0
	}
	n.items = len(values) + missing
	n.readOnly = n.readOnly || kind == schema.KindOpaque
	n.foldable = n.items > 0
	n.open = n.foldable && open
	rows = append(rows, n)
	if !n.open {
		return rows
	}

	if kind != schema.KindStruct {
		values = values[:min(len(values), f.itemsShown(n))]
	}
	for i, v := range values {
		rows = f.appendRows(rows, expanded, n.child(childKey(keys, i), v))
	}
	if hidden := n.items - len(values); hidden > 0 {
		rows = append(rows, &node{
			kind:   moreNode,
			parent: n,
			depth:  n.depth + 1,
			label:  "… " + formatCount(hidden) + " more",
			path:   n.path + "…",
			typ:    anyType,
		})
	}
	return rows
}

// childValues returns the items of a list, or the keys and values of a map or struct. missing is
// the number of items that the game left out.
func childValues(v any) (keys, values []any, missing int) {
	switch v := v.(type) {
	case []any:
		values = v
	case *schema.Object:
		keys, values = v.Keys, v.Values
	}
	// A truncated collection ends with a marker that counts the rest.
	last := len(values) - 1
	if last >= 0 && value.Missing(values[last]) > 0 && (keys == nil || value.Missing(keys[last]) > 0) {
		return keys, values[:last], value.Missing(values[last])
	}
	return keys, values, value.Missing(v)
}

// childKey returns the key of a child, given the keys from childValues. In a list, that is its index.
func childKey(keys []any, i int) any {
	if keys == nil {
		return int64(i)
	}
	return keys[i]
}

// child returns the node for a field or an item of n.
func (n *node) child(key, v any) *node {
	t := n.typ.Required()
	step := value.Step(key)
	name, _ := key.(string)
	child := &node{
		parent:   n,
		depth:    n.depth + 1,
		label:    name,
		path:     n.path + step,
		selector: n.selector + step,
		key:      key,
		typ:      cmp.Or(t.Elem, anyType),
		value:    v,
		readOnly: n.readOnly,
	}
	if name == "" {
		child.label = schema.Brief(key)
	}
	for _, member := range t.Fields {
		if member.Name == name && member.Type != nil {
			child.typ = member.Type
			child.readOnly = n.readOnly || member.ReadOnly
		}
	}
	return child
}
