package query

import (
	"cmp"
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// shape describes what a term does, in the terms of a [plan.Node]. A term with the zero shape is
// opaque: only the VM can evaluate it.
type shape struct {
	op   plan.Op
	args []operand
	// expr holds the nodes of args. It is nil until [Compiler.value] has returned the term.
	expr *syntax.Expr

	// These fields are for a call.
	name  string
	apply nativeFunc

	// direct, if set, evaluates an opaque term without the VM. Its errors have no position.
	direct nativeFunc

	// These fields are for a read of a component.
	table *journal.Table
	path  []int
}

// forKernel wraps fn so that a kernel can call it. A panic becomes a bare error, since on any
// failure the kernel declines the page and the VM then reports the real error.
func (env *Env) forKernel(fn nativeFunc) nativeFunc {
	return func(args ...any) (v any, err error) {
		defer func() {
			if recover() != nil {
				err = errors.ErrUnsupported
			}
		}()
		if err := env.Ctx.Err(); err != nil {
			return nil, err
		}
		return fn(args...)
	}
}

// operand is a term together with its node in the source.
type operand struct {
	term *term
	at   ast.Node
}

// withShape returns t with the shape of an operation.
func (t term) withShape(op plan.Op, args ...operand) term {
	t.shape = shape{op: op, args: args}
	return t
}

// withBinaryShape returns t with the shape of the binary operator n.
func (t term) withBinaryShape(op plan.Op, n *ast.BinaryNode, left, right term) term {
	return t.withShape(op, operand{&left, n.Left}, operand{&right, n.Right})
}

// withReadShape returns t with the shape of a read from table, where op is [plan.Column] or
// [plan.Has]. A plan can read an entity other than the innermost current one only if all the
// world's pages are in memory. Otherwise, and for a resource, t is returned as it is.
func (c *Compiler) withReadShape(n ast.Node, t term, owner *term, op plan.Op, table *journal.Table, path ...int) term {
	switch {
	case owner == nil:
	case owner.level == c.levels[len(c.levels)-1]:
		t.shape = shape{op: op, table: table, path: path}
	case c.Env.Tx.Resident():
		t.shape = shape{op: followOps[op], args: []operand{{owner, ownerOf(n, len(path))}}, table: table, path: path}
	}
	return t
}

// ownerOf returns the source of the entity in n, which reads a component and then a number of
// fields.
func ownerOf(n ast.Node, fields int) ast.Node {
	for range fields + 1 {
		if member, ok := n.(*ast.MemberNode); ok {
			n = member.Node
		}
	}
	return n
}

// followOps maps each read of the current entity to the same read of another entity.
var followOps = map[plan.Op]plan.Op{plan.Column: plan.Follow, plan.Has: plan.FollowHas}

// planner turns the terms of one expression into a plan over the current entity of one level.
type planner struct {
	compiler *Compiler
	expr     *syntax.Expr
	level    int
}

// node returns the plan of t. The callback at finds the source of t, which is costly and seldom
// needed.
func (pl planner) node(t *term, at func() syntax.Span) *plan.Node {
	n := &plan.Node{
		Op:     t.shape.op,
		Type:   t.typ,
		Name:   t.shape.name,
		Path:   t.shape.path,
		Random: t.volatile,
		Apply:  t.shape.apply,
		Text:   func() string { return at().Text() },
	}
	var p *Program // compiled only if the VM is needed
	n.Eval = func(e schema.Entity) (any, error) {
		if p == nil {
			p = pl.compiler.program(*t, at())
		}
		pl.compiler.Env.current[pl.level] = e
		return p.Eval()
	}

	switch {
	case t.levels&(1<<pl.level) == 0 && !t.volatile:
		n.Op = plan.Const
	case t.level != nil:
		n.Op = plan.Self
	case n.Op == "":
		n.Op = plan.Opaque
		if direct := t.shape.direct; direct != nil {
			n.Eval = func(e schema.Entity) (any, error) {
				pl.compiler.Env.current[pl.level] = e
				return direct()
			}
		}
	default:
		if t.shape.table != nil {
			n.Component = t.shape.table.Layout
		}
		n.Rand = pl.compiler.Env.generator
		n.World = pl.compiler.Env.world()
		inner := pl
		inner.expr = cmp.Or(t.shape.expr, pl.expr)
		for _, arg := range t.shape.args {
			n.Args = append(n.Args, inner.node(arg.term, func() syntax.Span { return inner.expr.Extent(arg.at) }))
		}
	}
	return lowerVectorCall(n)
}

// plan returns p as a plan over its current entity. It returns nil if p is nil.
func (p *Program) plan() *plan.Node {
	if p == nil {
		return nil
	}
	if p.planned == nil {
		p.planned = p.planner.node(&p.term, func() syntax.Span {
			if p.source != nil {
				return p.planner.expr.Extent(p.source)
			}
			return p.Span
		})
	}
	return p.planned
}

// kernelsOf compiles programs that share a current entity into kernels. It returns nil if any of
// them is random, since random numbers must be drawn in the order that the VM would draw them.
func kernelsOf(programs ...*Program) *kernel.Program {
	if anyVolatile(programs...) {
		return nil
	}
	nodes := make([]*plan.Node, len(programs))
	for i, p := range programs {
		nodes[i] = p.plan()
	}
	return kernel.Compile(nodes...)
}

// kernels returns the kernels that compute the value of p, or nil if p is random.
func (p *Program) kernels() *kernel.Program {
	if p.valueKernels == nil {
		p.valueKernels = kernelsOf(p)
	}
	return p.valueKernels
}

// conditionKernels returns the kernels that filter by the deterministic conjuncts of p.
func (p *Program) conditionKernels() *kernel.Program {
	if p.filterKernels == nil {
		p.filterKernels = kernel.Compile(p.deterministicConjuncts()...)
	}
	return p.filterKernels
}

// deterministicConjuncts returns the operands of the top-level && in p, up to the first that is
// random.
func (p *Program) deterministicConjuncts() []*plan.Node {
	all := p.plan().Conjuncts()
	if i := slices.IndexFunc(all, func(n *plan.Node) bool { return n.Random }); i >= 0 {
		return all[:i]
	}
	return all
}

// anyVolatile reports whether any of the programs is random or reads the current group. It skips
// nil programs.
func anyVolatile(programs ...*Program) bool {
	return slices.ContainsFunc(programs, func(p *Program) bool { return p != nil && p.term.volatile })
}
