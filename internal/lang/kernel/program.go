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
	roots      []*node      // one for each expression
	consts     []*node      // the nodes that Bind evaluates
	reads      []*node      // the nodes that read a column
	vmNodes    []*plan.Node // the nodes that have no kernel
	draws      []*node      // the calls that draw random numbers, in the order that the VM makes them
	nodeCount  int
	cacheCount int // how many nodes have a cache

	drawsOnVM bool // a node that has no kernel draws random numbers
	usesWorld bool // a kernel uses the world beyond the current page
}

// node is a plan node together with the kernel that evaluates it.
type node struct {
	*plan.Node
	args []*node

	// run, if set, evaluates the node and its arguments. Otherwise the machine evaluates the
	// arguments, and calls strict for the rows in which none of them is nil.
	run    specialForm
	strict operation

	usesWorld  bool // the kernel uses the world beyond the current page
	needsCache bool
	cacheIndex int // the index in Machine.caches, for a node that has a cache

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

// Compile compiles expressions into one program. If any of them draws random numbers, the caller
// must check [Program.Repeatable] and [Machine.DrewLikeVM].
func Compile(roots ...*plan.Node) *Program {
	p := &Program{}
	for _, root := range roots {
		p.roots = append(p.roots, p.compile(root))
	}
	return p
}

// LeftToVM returns the nodes that have no kernel, which the VM evaluates for each entity.
func (p *Program) LeftToVM() []*plan.Node { return p.vmNodes }

// ReadsOnlyItsPage reports whether a machine reads nothing of the world but its current page.
func (p *Program) ReadsOnlyItsPage() bool { return p.vmNodes == nil && !p.usesWorld }

// Concurrent reports whether any goroutine may run the program, on pages in any order.
func (p *Program) Concurrent() bool { return p.ReadsOnlyItsPage() && p.draws == nil }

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
			p.drawsOnVM = p.drawsOnVM || from.Random
			return n
		}
		// The function has no kernel, but kernels can still compute its arguments.
		n.strict = n.callMemoized
		n.needsCache = true
	}
	if n.needsCache {
		n.cacheIndex = p.cacheCount
		p.cacheCount++
	}
	p.usesWorld = p.usesWorld || n.usesWorld

	if from.Op == plan.Column && n.part != nil {
		n.alreadyRead = slices.ContainsFunc(p.reads, func(earlier *node) bool { return earlier.ReadsSameColumn(from) })
		p.reads = append(p.reads, n)
	}
	if from.Op == plan.IsNil && isNilOnlyIfAbsent(from.Args[0]) {
		n.run = isAbsent
		return n
	}

	for _, arg := range from.Args {
		n.args = append(n.args, p.compile(arg))
	}
	switch {
	case from.Op == plan.In:
		n.args[1].isList = true
	case isDraw(from):
		p.draws = append(p.draws, n)
	case n.addsProduct():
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
	case n.Op == plan.Matches && n.Apply == nil:
		return false
	case n.Op == plan.Column, n.Op == plan.Follow:
		n.part = n.Component.Part(n.Path)
	}

	if !mayBeScalar(n.Node) || !allMayBeScalar(args) {
		return false
	}
	switch n.Op {
	case plan.Call:
		n.selectFunction()
	case plan.Matches:
		n.useApply(n.callMemoized)
	case plan.Follow:
		n.useWorld(follow)
	case plan.FollowHas:
		n.useWorld(followHas)
	default:
		n.run = specialForms[n.Op]
		n.strict = operations[n.Op]
	}
	return n.run != nil || n.strict != nil
}

// selectFunction finds the kernel for a call, if there is one.
func (n *node) selectFunction() {
	switch textKernel := textFunctions[signature{n.Name, len(n.Args)}]; {
	case isDraw(n.Node):
		n.run = draw
	case len(n.Args) <= 1 && (n.Name == "min" || n.Name == "max"):
		// The one argument is a list.
	case n.Name == "len" && n.Args[0].Type == nil:
		// The argument may well be a list, which would make a kernel decline every page.
	case textKernel != nil:
		n.strict = textKernel
	case n.Name == "string" && n.Apply != nil && allKnownScalar(n.Args):
		n.useApply(n.formatAny)
	case n.World != nil && n.Name == "alive":
		n.useWorld(alive)
	case n.World != nil && n.Name == "name":
		n.useWorld(entityName)
	case n.World != nil && n.Name == "id" && n.World.IDsAreHandles():
		n.run = entityID
	default:
		n.strict = functions[n.Name]
	}
}

// useWorld gives n a kernel that reads other pages than the current one.
func (n *node) useWorld(run specialForm) {
	n.run = run
	n.needsCache = true
	n.usesWorld = true
}

// useApply gives n a kernel that calls n.Apply, which belongs to the transaction.
func (n *node) useApply(strict operation) {
	n.strict = strict
	n.needsCache = true
	n.usesWorld = true
}

func (n *node) isSelf() bool { return n.Op == plan.Self }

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
