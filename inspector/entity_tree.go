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
	// referrersPath is the path of the row above the referrers. No value has it.
	referrersPath = "<"
)

var anyType = &schema.Type{Kind: schema.KindAny}

type nodeKind int

const (
	valueNode nodeKind = iota
	moreNode           // stands for the items that are not unfolded yet
	referrersNode
	referrerNode
)

// node is one row of the entity pane.
type node struct {
	kind   nodeKind
	parent *node
	depth  int
	label  string
	// path is spelled as in a change, "health.hp", and steps as after an entity, ".health.hp".
	path, selector string
	key            any // in the parent
	typ            *schema.Type
	value          any
	readOnly       bool
	problem        string
	// labels has what String methods say of the component, by the steps from it.
	labels map[string]string

	foldable, open bool
	// items is how many a list or map has. A game sends only the first of a long one.
	items int
}

// stringLabel returns what a String method says of n, or "".
func (n *node) stringLabel() string {
	return n.root().labels[strings.TrimPrefix(n.selector, n.root().selector)]
}

// root returns the component that n is in.
func (n *node) root() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// collection returns the list or map that n is, or else the one that it is an item of.
func (n *node) collection() *node {
	for _, c := range []*node{n, n.parent} {
		if c != nil && c.kind == valueNode && c.resizable() {
			return c
		}
	}
	return nil
}

func (n *node) resizable() bool {
	switch n.value.(type) {
	case []any, *schema.Object:
		return ofKind(schema.KindList, schema.KindMap, schema.KindAny)(n.typ)
	}
	return false
}

// folds is which rows the user has folded or unfolded, by path. It carries over from one entity to the next.
type folds struct {
	open  map[string]bool
	pages map[string]paging
}

// paging is how much of a list or map is unfolded.
type paging struct {
	component, selector string
	isList              bool
	items               int
}

// showMore unfolds more of a list or map.
func (f folds) showMore(n *node) {
	_, isList := n.value.([]any)
	f.pages[n.path] = paging{n.root().label, n.selector, isList, max(f.pages[n.path].items, itemsPerPage) + itemsPerPage}
}

// flatten returns the rows for an entity. Components start unfolded, and what is inside them folded.
func (f folds) flatten(e snapshot) (rows []*node) {
	for _, c := range e.Components {
		rows = f.appendRows(rows, e.expanded, &node{
			label: c.Name, path: value.Root(c.Name), selector: value.Step(c.Name),
			typ: c.Type, value: c.Value, problem: c.Problem, labels: c.Labels,
		})
	}
	if e.selection.resource != "" {
		return rows
	}
	heading := &node{kind: referrersNode, label: "referred to by", path: referrersPath, typ: anyType, foldable: true, open: f.open[referrersPath]}
	rows = append(rows, heading)
	if heading.open {
		for _, r := range e.Referrers {
			rows = append(rows, &node{
				kind: referrerNode, parent: heading, depth: 1, label: r.Path, path: referrersPath + r.Entity.ID + r.Path,
				typ: anyType, value: r.Entity,
			})
		}
	}
	return rows
}

func (f folds) appendRows(rows []*node, longer map[string]any, n *node) []*node {
	if v, ok := longer[n.path]; ok {
		n.value = v
	}
	var keys, values []any
	switch v := n.value.(type) {
	case []any:
		values = v
	case *schema.Object:
		keys, values = v.Keys, v.Values
	}
	missing := value.Missing(n.value)
	if last := len(values) - 1; last >= 0 && value.Missing(values[last]) > 0 && (keys == nil || value.Missing(keys[last]) > 0) {
		values, missing = values[:last], value.Missing(values[last])
	}
	n.items = len(values) + missing
	t := n.typ.Required()
	open, chosen := f.open[n.path]
	n.readOnly = n.readOnly || t.Kind == schema.KindOpaque
	n.foldable = n.items > 0
	n.open = n.foldable && (open || (!chosen && n.depth == 0))
	rows = append(rows, n)
	if !n.open {
		return rows
	}
	shown := values
	if t.Kind != schema.KindStruct {
		shown = values[:min(len(values), max(f.pages[n.path].items, itemsPerPage))]
	}
	for i, v := range shown {
		child := &node{parent: n, depth: n.depth + 1, key: int64(i), typ: cmp.Or(t.Elem, anyType), value: v, readOnly: n.readOnly}
		if keys != nil {
			child.key = keys[i]
		}
		name, named := child.key.(string)
		child.label = name
		if !named || name == "" {
			child.label = schema.Brief(child.key)
		}
		for _, member := range t.Fields {
			if member.Name == name && member.Type != nil {
				child.typ, child.readOnly = member.Type, n.readOnly || member.ReadOnly
			}
		}
		step := value.Step(child.key)
		child.path, child.selector = n.path+step, n.selector+step
		rows = f.appendRows(rows, longer, child)
	}
	if more := n.items - len(shown); more > 0 {
		rows = append(rows, &node{kind: moreNode, parent: n, depth: n.depth + 1, label: "… " + formatCount(more) + " more", path: n.path + "…", typ: anyType})
	}
	return rows
}
