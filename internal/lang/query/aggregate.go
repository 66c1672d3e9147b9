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

// aggregate compiles a call of count, sum, avg, min or max over entities. It returns false for any
// other call, which includes those functions applied to a list.
func (c *Compiler) aggregate(n ast.Node, name string, args []ast.Node) (term, bool) {
	switch {
	case name == "count" && len(args) == 0:
		return c.entityAggregate(n, name, args), true
	case len(args) != 1, !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, name):
		return term{}, false
	}

	// Compile the argument once only to learn its type, and discard the scans that this records.
	var arg term
	depth := len(c.levels)
	scanCount := len(c.scans)
	c.inNewLevel(func() { arg = c.value(args[0]) })
	c.scans = c.scans[:scanCount]

	countsComponent := name == "count" && arg.asCondition != nil
	readsEntity := arg.levels&(1<<depth) != 0
	switch class := classOf(arg.typ); {
	case class == aList && !countsComponent, class == unknown && !readsEntity:
		return term{}, false
	}
	return c.entityAggregate(n, name, args), true
}

// inNewLevel calls compile with a new current entity, and returns the components read from that
// entity.
func (c *Compiler) inNewLevel(compile func()) []*journal.Table {
	if len(c.levels) == len(c.Env.current) {
		c.fail(c.expr.Tree, "this expression is too complex")
	}
	l := &level{hasEntity: true}
	c.levels = append(c.levels, l)
	compile()
	c.levels = c.levels[:len(c.levels)-1]
	return l.reads
}

// entityAggregate compiles an aggregate over entities, or a call of entities().
func (c *Compiler) entityAggregate(n ast.Node, name string, args []ast.Node) term {
	depth := len(c.levels)
	var arg term
	var t term
	reads := c.inNewLevel(func() { arg, t.typ = c.aggregateArgument(name, args) })
	t.add(arg)
	t.levels &^= 1 << depth

	p := c.program(arg, c.expr.At(n))
	p.Reads = reads
	p.planner = planner{c, c.expr, depth}
	if len(args) > 0 {
		p.source = args[0]
	}

	// In a select, an aggregate that depends on nothing outside itself is over the rows of a group.
	selfContained := t.levels == 0 && t.binders == 0
	if c.group != nil && depth == 1 && name != "entities" && selfContained {
		c.levels[0].reads = include(c.levels[0].reads, reads...)
		return c.groupAggregate(n, name, p, t.typ)
	}

	s := &search{env: c.Env, level: depth, Search: journal.Search{All: arg.nilWithout, Read: reads}}
	if name == "count" || name == "entities" {
		s.All = include(arg.nilWithout, arg.falseWithout...)
		s.cond = p
		s.drawsAlone = true
	}
	c.recordScan(nil, func() []Step { return s.explainAggregate(name, p) })
	t.node = c.call(n, func(...any) (any, error) {
		switch name {
		case "count":
			return s.count()
		case "entities":
			return s.entities()
		}
		return s.aggregate(name, p)
	})
	return t
}

// aggregateArgument compiles the argument of an aggregate, which is true if it is left out. It also
// returns the type of the aggregate's result.
func (c *Compiler) aggregateArgument(name string, args []ast.Node) (arg term, result *schema.Type) {
	switch {
	case len(args) == 0:
		arg = constant(true, boolType)
	case name == "count" || name == "entities":
		arg = c.cond(args[0])
	case name == "min" || name == "max":
		arg = c.value(args[0])
		c.expect(args[0], arg, aNumber, aString, anEntity)
		return arg, arg.typ
	default:
		arg = c.value(args[0])
		c.expect(args[0], arg, aNumber)
	}
	if name == "entities" {
		return arg, EntitiesType
	}
	return arg, numberType
}

// entities returns the list of the matches.
func (s *search) entities() ([]any, error) {
	found := []any{}
	err := s.each(func(e schema.Entity) error {
		found = append(found, e)
		return nil
	})
	return found, err
}

// aggregate returns the sum, avg, min or max of p over the matches.
func (s *search) aggregate(kind string, p *Program) (any, error) {
	total := &accumulator{kind: kind}
	into := slotAccumulators{[]*accumulator{total}, &singleGroup}
	addPage := func(m *kernel.Machine, _ uint64, rows *column.Mask) (bool, error) {
		v := m.Eval(0, rows)
		if v == nil {
			return false, nil
		}
		_, err := into.fold(m, kind, v, *rows)
		return true, err
	}
	addEntity := func(schema.Entity) error {
		v, err := p.Eval()
		if err != nil {
			return err
		}
		return total.add(v)
	}
	err := s.batches(p.kernels(), addPage, addEntity)
	return total.result(), err
}

// singleGroup gives every slot the number 0, so that they all share one accumulator.
var singleGroup [column.PageSize]int32

// WrapEntityError adds to err the entity that it occurred for, unless the command was interrupted.
func (env *Env) WrapEntityError(err error, e schema.Entity) error {
	if err == nil || e == 0 || env.Ctx.Err() != nil {
		return err
	}
	return syntax.Annotate(err, "for "+env.Tx.Label(e))
}
