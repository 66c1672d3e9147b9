// Package kernel is the vectorized evaluator. It evaluates a query plan for a whole page of
// entities at a time, as a fast path beside the VM in package query, which takes one at a time.
//
// [Compile] turns plan nodes into a [Program], and a [Machine] runs that program on each page. Every
// operation, or kernel, takes a mask of rows and returns a [Vector] of their values. A row is
// identified by its slot, which is its index in the page.
//
// A kernel never fails and never approximates. When it meets something that it cannot do exactly,
// such as an overflow, a zero divisor or a value of an unexpected kind, it declines the page by
// returning a nil vector or false. The caller then runs the VM on that page, entity by entity. The
// VM alone therefore defines the errors, and which entity each is reported for.
package kernel

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxNodes bounds a machine's memory, since each node needs several kilobytes.
	maxNodes = 512
	// maxItems bounds the list of an "in", and so the work done between two checks for a timeout.
	maxItems = 4096
	// maxText bounds the bytes of text that one node computes for a page, which are all held at once.
	maxText = 1 << 20
)

// Program is a list of compiled expressions that are evaluated over the same pages.
type Program struct {
	roots     []*node      // one for each expression
	consts    []*node      // the nodes that Bind evaluates
	reads     []*node      // the nodes that read a column
	vmNodes   []*plan.Node // the nodes that have no kernel
	nodeCount int
}

// node is a plan node together with the kernel that evaluates it.
type node struct {
	*plan.Node
	args []*node

	// run, if set, evaluates the node and its arguments. Otherwise the machine evaluates the
	// arguments, and calls strict for the rows in which none of them is nil.
	run    specialForm
	strict operation

	// These fields are for a node that reads a column.
	part        *column.Part
	alreadyRead bool // an earlier node reads the same part, and has prefetched it

	// These fields are for a constant. Bind sets value and items.
	isList bool      // the constant is the right side of an "in"
	value  *Vector   // nil if kernels cannot use the constant; for a list, only says whether it is nil
	items  []*Vector // the items of a list
}

// specialForm is a kernel that evaluates its own arguments, if it has any.
type specialForm func(m *Machine, n *node, rows *column.Mask) *Vector

// operation is a kernel whose arguments are already evaluated, and are not nil in any of the rows.
type operation func(m *Machine, args []*Vector, rows *column.Mask) *Vector

// Compile compiles expressions into one program. None of them may draw random numbers.
func Compile(roots ...*plan.Node) *Program {
	p := &Program{}
	for _, root := range roots {
		p.roots = append(p.roots, p.compile(root))
	}
	return p
}

// LeftToVM returns the nodes that have no kernel, which the VM evaluates for each entity. If there
// are none, the program reads nothing but its pages, and any goroutine can run it.
func (p *Program) LeftToVM() []*plan.Node { return p.vmNodes }

func (p *Program) compile(from *plan.Node) *node {
	n := &node{Node: from}
	p.nodeCount++
	if from.Op == plan.Const {
		n.run = constant
		p.consts = append(p.consts, n)
		return n
	}

	if tooLarge := p.nodeCount > maxNodes; tooLarge || !n.selectKernel() {
		p.vmNodes = append(p.vmNodes, from)
		if tooLarge || from.Apply == nil || !allKnownScalar(from.Args) {
			n.run = evalOnVM
			return n
		}
		// The function has no kernel, but kernels can still compute its arguments.
		n.strict = memoizedCall(from.Apply)
	}

	if n.part != nil {
		n.alreadyRead = slices.ContainsFunc(p.reads, func(earlier *node) bool {
			return earlier.Component == n.Component && slices.Equal(earlier.Path, n.Path)
		})
		p.reads = append(p.reads, n)
	}
	if from.Op == plan.IsNil && isNilOnlyIfAbsent(from.Args[0]) {
		n.run = isAbsent
		return n
	}

	for _, arg := range from.Args {
		n.args = append(n.args, p.compile(arg))
	}
	if from.Op == plan.In {
		n.args[1].isList = true
	} else if n.addsProduct() {
		n.run = addProduct
	}
	return n
}

// selectKernel finds the kernel for n, and reports whether there is one.
func (n *node) selectKernel() bool {
	args := n.Args
	switch {
	case n.Op == plan.IsNil && isNilOnlyIfAbsent(args[0]):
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

	if !mayBeScalar(n.Node) || !allMayBeScalar(args) {
		return false
	}
	if n.Op == plan.Call {
		if len(args) <= 1 && (n.Name == "min" || n.Name == "max") {
			return false // the one argument is a list
		}
		n.strict = functions[n.Name]
		return n.strict != nil
	}
	n.run = specialForms[n.Op]
	n.strict = operations[n.Op]
	return n.run != nil || n.strict != nil
}

// isNilOnlyIfAbsent reports whether n reads a whole component whose type cannot hold nil.
func isNilOnlyIfAbsent(n *plan.Node) bool {
	return n.Op == plan.Column && len(n.Path) == 0 && !n.Component.Type.Nilable()
}

// allKnownScalar reports whether all the nodes are sure to be scalars, which vectors can hold.
func allKnownScalar(nodes []*plan.Node) bool {
	return allMayBeScalar(nodes) && !slices.ContainsFunc(nodes, func(n *plan.Node) bool { return n.Type == nil })
}

func allMayBeScalar(nodes []*plan.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *plan.Node) bool { return !mayBeScalar(n) })
}

func mayBeScalar(n *plan.Node) bool {
	if n.Type == nil {
		return true
	}
	switch n.Type.Required().Kind {
	case schema.KindList, schema.KindArray, schema.KindMap, schema.KindStruct, schema.KindOpaque:
		return false
	}
	return true
}

// Bind evaluates the constants, and must be called before each scan. It reports whether they all
// succeeded. The program declines any page in which it reaches a constant that failed.
func (p *Program) Bind() (ok bool) {
	ok = true
	for _, n := range p.consts {
		v, err := n.Eval(0)
		n.value = nil
		n.items = n.items[:0]
		switch {
		case err != nil:
			ok = false
		case n.isList && v != nil:
			n.bindList(v)
		default:
			n.value = Scalar(v)
		}
	}
	return ok
}

// bindList stores the items of a constant list. It leaves n.value nil if kernels cannot use the
// list.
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
