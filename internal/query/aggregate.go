package query

import (
	"context"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/journal"
	"github.com/ecsctl/ecsctl/internal/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// accumulator folds values into one, skipping nil.
type accumulator struct {
	kind  string // count, sum, avg, min or max
	n     int64
	value any
}

func (a *accumulator) add(v any) (err error) {
	if v == nil || a.kind == "count" && v != true {
		return nil
	}
	switch a.n++; {
	case a.kind == "count":
	case a.kind == "avg":
		f, err := Float(v)
		total, _ := a.value.(float64)
		a.value = total + f
		return err
	case a.kind == "sum" && a.n == 1:
		a.value, err = Arithmetic("+", int64(0), v)
	case a.kind == "sum":
		a.value, err = Arithmetic("+", a.value, v)
	case a.n == 1:
		a.value = v
	default:
		operator := "<"
		if a.kind == "max" {
			operator = ">"
		}
		var better bool
		if better, err = ordered(operator, v, a.value); better || isNaN(v) {
			a.value = v
		}
	}
	return err
}

func (a *accumulator) result() any {
	switch {
	case a.kind == "count", a.kind == "sum" && a.n == 0:
		return a.n
	case a.kind == "avg" && a.n > 0:
		return a.value.(float64) / float64(a.n)
	}
	return a.value
}

// aggregate checks a call that is over entities. The same names also work on lists.
func (c *Compiler) aggregate(n ast.Node, name string, args []ast.Node) (term, bool) {
	switch {
	case !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, name), len(args) > 1, len(args) == 0 && name != "count":
		return term{}, false
	case len(args) == 0:
		return c.overEntities(n, name, args), true
	}
	var arg term
	depth := len(c.levels)
	c.inner(func() { arg = c.value(args[0]) })
	class, perEntity := classOf(arg.typ), arg.selves&(1<<depth) != 0
	if class == aList && (name != "count" || arg.test == nil) || class == unknown && !perEntity {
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
	p.Reads, p.planner = reads, planner{c, c.expr, depth}
	t.add(arg)
	t.selves &^= 1 << depth
	if c.group != nil && depth == 1 && name != "entities" && t.selves == 0 && t.binders == 0 {
		c.levels[0].reads = include(c.levels[0].reads, reads...)
		return c.groupAggregate(n, name, p, t.typ)
	}
	if name == "entities" {
		t.typ = EntitiesType
	}
	needs := include(arg.nilWithout, arg.falseWithout...)
	if name != "count" && name != "entities" {
		needs = arg.nilWithout
	}
	t.node = c.call(n, func(...any) (any, error) {
		total, found := accumulator{kind: name}, []any{}
		err := env.scan(depth, needs, nil, reads, func(e schema.Entity) error {
			v, err := p.Eval()
			if name != "entities" && err == nil {
				return total.add(v)
			} else if v == true {
				found = append(found, e)
			}
			return err
		})
		if name == "entities" {
			return found, err
		}
		return total.result(), err
	})
	return t
}

// scan makes each entity that has the needed components the current one of a level, in id order.
func (env *Env) scan(level int, all, anyOf, reads []*journal.Table, visit func(schema.Entity) error) error {
	return env.Tx.Scan(all, anyOf, reads, func(b *backend.Batch) error {
		if err := context.Cause(env.Ctx); err != nil {
			return err
		}
		for slot := range b.Rows.Slots() {
			e := column.EntityAt(b.N, slot)
			env.selves[level] = e
			if err := visit(e); err != nil {
				return err
			}
		}
		return nil
	})
}

// Blame names the entity that an error arose for, unless the command was only interrupted.
func (env *Env) Blame(err error, e schema.Entity) error {
	if err == nil || e == 0 || env.Ctx.Err() != nil {
		return err
	}
	return syntax.Annotate(err, "for "+env.Tx.Label(e))
}

// Each calls visit with each entity for which cond holds as the current one, in
// id order. A nil cond holds for all. It must not change the world.
func (env *Env) Each(cond *Program, visit func(schema.Entity) error) error {
	if cond == nil {
		return env.EachWith(nil, visit)
	}
	return env.scan(0, cond.term.falseWithout, nil, cond.Reads, func(e schema.Entity) error {
		if ok, err := cond.Holds(); !ok {
			return env.Blame(err, e)
		}
		return visit(e)
	})
}

// EachWith is [Env.Each] for the entities that have all the given components.
func (env *Env) EachWith(components []*journal.Table, visit func(schema.Entity) error) error {
	return env.scan(0, components, nil, components, visit)
}
