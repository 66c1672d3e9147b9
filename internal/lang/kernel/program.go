// Package kernel evaluates a plan for a page of entities at a time.
//
// A kernel never fails and never approximates. When it meets what it cannot do
// exactly, such as an overflow, a zero divisor or a value of an unexpected kind, it
// declines the page, and the caller has the VM go through that page entity by
// entity. So the VM alone defines errors, and which entity they are for.
package kernel

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxNodes bounds a machine's memory, which is some kilobytes a node.
	maxNodes = 512
	// maxItems bounds the work that one "in" does between two looks at the clock.
	maxItems = 4096
	// maxText bounds the text that one node computes for a page, all of which is held at once.
	maxText = 1 << 20
)

// Program is some expressions that are evaluated over the same pages.
type Program struct {
	roots  []*node
	consts []*node
	reads  []*node
	left   []*plan.Node
	nodes  int
}

type node struct {
	*plan.Node
	args []*node
	// Unless run is set, strict gets the rows in which no argument is nil.
	run    func(m *Machine, n *node, rows *column.Mask) *Vector
	strict operation

	part    *column.Part
	repeats bool      // an earlier node reads the same part
	value   *Vector   // of a constant, once bound; nil if the kernels cannot use it
	items   []*Vector // of a constant list, which value then stands for
	list    bool
}

type operation func(m *Machine, args []*Vector, rows *column.Mask) *Vector

// Compile compiles expressions, none of which is random.
func Compile(roots ...*plan.Node) *Program {
	p := &Program{}
	for _, root := range roots {
		p.roots = append(p.roots, p.compile(root))
	}
	return p
}

// LeftToVM returns the parts that the VM evaluates for each entity. If there are
// none, the program reads nothing but its pages, and any goroutine can run it.
func (p *Program) LeftToVM() []*plan.Node { return p.left }

func (p *Program) compile(from *plan.Node) *node {
	n := &node{Node: from}
	p.nodes++
	if from.Op == plan.Const {
		n.run, p.consts = constant, append(p.consts, n)
		return n
	}
	if p.nodes > maxNodes || !n.choose() {
		n.run, n.strict, p.left = opaque, nil, append(p.left, from)
		if p.nodes > maxNodes || from.Apply == nil || !allTyped(from.Args) {
			return n
		}
		n.run, n.strict = nil, applying(from.Apply)
	}
	if n.part != nil {
		n.repeats = slices.ContainsFunc(p.reads, func(o *node) bool { return o.Component == n.Component && slices.Equal(o.Path, n.Path) })
		p.reads = append(p.reads, n)
	}
	if from.Op == plan.IsNil && isWhole(from.Args[0]) {
		n.run = lacks
		return n
	}
	for _, arg := range from.Args {
		n.args = append(n.args, p.compile(arg))
	}
	if from.Op == plan.In {
		n.args[1].list = true
	} else if n.addsProduct() {
		n.run = addProduct
	}
	return n
}

// choose finds the kernel for n, if there is one.
func (n *node) choose() bool {
	args := n.Args
	switch {
	case n.Op == plan.IsNil && isWhole(args[0]):
		return true
	case n.Op == plan.In:
		if t := args[1].Type; args[1].Op != plan.Const || (t != nil && t.Required().Kind == schema.KindMap) {
			return false
		}
		args = args[:1]
	case n.Op == plan.Add && n.Type != nil && n.Type.Required().Kind == schema.KindString:
		return false
	case n.Op == plan.Column:
		n.part = n.Component.Part(n.Path)
	}
	if !mayBeScalar(n.Node) || !allScalar(args) {
		return false
	}
	if n.Op == plan.Call {
		n.strict = functions[n.Name]
		return n.strict != nil && (len(args) > 1 || (n.Name != "min" && n.Name != "max"))
	}
	n.run, n.strict = forms[n.Op], operations[n.Op]
	return n.run != nil || n.strict != nil
}

// isWhole reports whether n is a component that is nil only where it is absent.
func isWhole(n *plan.Node) bool {
	return n.Op == plan.Column && len(n.Path) == 0 && !n.Component.Type.Nilable()
}

// allTyped reports whether all the nodes are sure to be scalars, which vectors can hold.
func allTyped(nodes []*plan.Node) bool {
	return allScalar(nodes) && !slices.ContainsFunc(nodes, func(n *plan.Node) bool { return n.Type == nil })
}

func allScalar(nodes []*plan.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *plan.Node) bool { return !mayBeScalar(n) })
}

func mayBeScalar(n *plan.Node) bool {
	return n.Type == nil || !slices.Contains([]schema.Kind{
		schema.KindList, schema.KindArray, schema.KindMap, schema.KindStruct, schema.KindOpaque,
	}, n.Type.Required().Kind)
}

// Bind evaluates the constants, before a scan. It reports whether none failed.
// A page in which the program reaches one that did is declined.
func (p *Program) Bind() (ok bool) {
	ok = true
	for _, n := range p.consts {
		v, err := n.Eval(0)
		n.value, n.items = nil, n.items[:0]
		switch {
		case err != nil:
			ok = false
		case n.list && v != nil:
			n.bindList(v)
		default:
			n.value = Scalar(v)
		}
	}
	return ok
}

func (n *node) bindList(v any) {
	items, ok := v.([]any)
	if !ok || len(items) > maxItems {
		return
	}
	for _, item := range items {
		n.items = append(n.items, Scalar(item))
	}
	if !slices.Contains(n.items, nil) {
		n.value = Scalar(true)
	}
}
