package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// aggregate checks a call that is over entities. The same names also work on lists.
func (c *Compiler) aggregate(n ast.Node, name string, args []ast.Node) (term, bool) {
	switch {
	case !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, name), len(args) > 1, len(args) == 0 && name != "count":
		return term{}, false
	case len(args) == 0:
		return c.overEntities(n, name, args), true
	}
	var arg term
	depth, scans := len(c.levels), len(c.scans)
	c.inner(func() { arg = c.value(args[0]) })
	c.scans = c.scans[:scans] // it is checked again
	class, perEntity := classOf(arg.typ), arg.selves&(1<<depth) != 0
	if (class == aList && (name != "count" || arg.test == nil)) || (class == unknown && !perEntity) {
		return term{}, false
	}
	return c.overEntities(n, name, args), true
}

// inner checks something with an entity of its own, and returns the components that it reads of it.
func (c *Compiler) inner(check func()) []*journal.Table {
	if len(c.levels) == len(c.Env.selves) {
		c.fail(c.expr.Tree, "this expression is too complex")
	}
	l := &level{present: true}
	c.levels = append(c.levels, l)
	check()
	c.levels = c.levels[:len(c.levels)-1]
	return l.reads
}

// overEntities checks an aggregate or entities().
func (c *Compiler) overEntities(n ast.Node, name string, args []ast.Node) term {
	depth, env := len(c.levels), c.Env
	arg, t := constant(true, boolType), term{typ: numberType}
	reads := c.inner(func() {
		switch {
		case len(args) == 0:
		case name == "count" || name == "entities":
			arg = c.cond(args[0])
		case name == "min" || name == "max":
			arg = c.value(args[0])
			c.expect(args[0], arg, aNumber, aString, anEntity)
			t.typ = arg.typ
		default:
			arg = c.value(args[0])
			c.expect(args[0], arg, aNumber)
		}
	})
	p := c.program(arg, c.expr.At(n))
	p.Reads, p.planner = reads, (planner{c, c.expr, depth})
	if len(args) > 0 {
		p.source = args[0]
	}
	t.add(arg)
	t.selves &^= 1 << depth
	if c.group != nil && depth == 1 && name != "entities" && t.selves == 0 && t.binders == 0 {
		c.levels[0].reads = include(c.levels[0].reads, reads...)
		return c.groupAggregate(n, name, p, t.typ)
	}
	if name == "entities" {
		t.typ = EntitiesType
	}
	s := &search{env: env, level: depth, Search: journal.Search{All: arg.nilWithout, Read: reads}}
	if name == "count" || name == "entities" {
		s.All, s.cond = include(arg.nilWithout, arg.falseWithout...), p
	}
	c.scanning(nil, func() []Step { return s.explainAggregate(name, p) })
	t.node = c.call(n, func(...any) (any, error) {
		switch name {
		case "count":
			return s.count()
		case "entities":
			found := []any{}
			err := s.each(func(e schema.Entity) error { found = append(found, e); return nil })
			return found, err
		}
		return s.total(name, p)
	})
	return t
}

// total is an aggregate of p over the matches.
func (s *search) total(kind string, p *Program) (any, error) {
	total := &accumulator{kind: kind}
	into := totals{[]*accumulator{total}, &noNumbers}
	err := s.batches(p.kernels(), func(m *kernel.Machine, _ uint64, rows *column.Mask) (bool, error) {
		v := m.Eval(0, rows)
		if v == nil {
			return false, nil
		}
		_, err := into.fold(m, kind, v, *rows)
		return true, err
	}, func(schema.Entity) error {
		v, err := p.Eval()
		if err != nil {
			return err
		}
		return total.add(v)
	})
	return total.result(), err
}

var noNumbers [column.PageSize]int32

// Blame names the entity that an error arose for, unless the command was only interrupted.
func (env *Env) Blame(err error, e schema.Entity) error {
	if err == nil || e == 0 || env.Ctx.Err() != nil {
		return err
	}
	return syntax.Annotate(err, "for "+env.Tx.Label(e))
}
