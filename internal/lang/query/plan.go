package query

import (
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// shape is what a term does, if a plan can say it. The zero shape is opaque.
type shape struct {
	op    plan.Op
	args  []operand
	name  string
	apply native
	table *journal.Table
	path  []int
}

// direct returns fn for a caller that is not the VM, and that leaves the wording of any failure to it.
func (env *Env) direct(fn native) native {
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

// operand is a term with its place in the source.
type operand struct {
	term *term
	at   ast.Node
}

// does returns t with the shape of an operation.
func (t term) does(op plan.Op, args ...operand) term {
	t.shape = shape{op: op, args: args}
	return t
}

// sides returns t with the shape of the operator n.
func (t term) sides(op plan.Op, n *ast.BinaryNode, left, right term) term {
	return t.does(op, operand{&left, n.Left}, operand{&right, n.Right})
}

// reads returns t with the shape of a read from the entity of the innermost level, if that is the owner.
func (c *Compiler) reads(t term, owner *term, op plan.Op, table *journal.Table, path ...int) term {
	if owner != nil && owner.level == c.levels[len(c.levels)-1] {
		t.shape = shape{op: op, table: table, path: path}
	}
	return t
}

// planner turns the terms of one expression into a plan over the entity of one level.
type planner struct {
	c     *Compiler
	expr  *syntax.Expr
	level int
}

// node returns the plan of t, whose source is at the given place.
func (pl planner) node(t *term, at func() syntax.Span) *plan.Node {
	var p *Program // compiled only if the VM is needed
	n := &plan.Node{Op: t.shape.op, Type: t.typ, Name: t.shape.name, Path: t.shape.path, Random: t.varies, Apply: t.shape.apply}
	n.Text = func() string { return at().Text() }
	n.Eval = func(e schema.Entity) (any, error) {
		if p == nil {
			p = pl.c.program(*t, at())
		}
		pl.c.Env.selves[pl.level] = e
		return p.Eval()
	}
	switch {
	case t.selves&(1<<pl.level) == 0 && !t.varies:
		n.Op = plan.Const
	case t.level != nil:
		n.Op = plan.Self
	case t.shape.table != nil:
		n.Component = t.shape.table.Layout
	case n.Op == "":
		n.Op = plan.Opaque
	default:
		for _, arg := range t.shape.args {
			n.Args = append(n.Args, pl.node(arg.term, func() syntax.Span { return pl.expr.Extent(arg.at) }))
		}
	}
	return n
}

// plan returns p as a plan over its current entity. A nil p has none.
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

// kernelsOf compiles some programs over one entity. It returns nil if they
// draw random numbers, which must go to the entities in the VM's order.
func kernelsOf(programs ...*Program) *kernel.Program {
	if random(programs...) {
		return nil
	}
	nodes := make([]*plan.Node, len(programs))
	for i, p := range programs {
		nodes[i] = p.plan()
	}
	return kernel.Compile(nodes...)
}

func (p *Program) kernels() *kernel.Program {
	if p.batch == nil {
		p.batch = kernelsOf(p)
	}
	return p.batch
}

// conditions returns the kernels of the condition p, up to the first conjunct that is random.
func (p *Program) conditions() *kernel.Program {
	if p.filter == nil {
		p.filter = kernel.Compile(p.steadyConjuncts()...)
	}
	return p.filter
}

func (p *Program) steadyConjuncts() []*plan.Node {
	all := p.plan().Conjuncts()
	if i := slices.IndexFunc(all, func(n *plan.Node) bool { return n.Random }); i >= 0 {
		return all[:i]
	}
	return all
}

func random(programs ...*Program) bool {
	return slices.ContainsFunc(programs, func(p *Program) bool { return p != nil && p.term.varies })
}
