package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// aggregate compiles a call of count, sum, avg, min or max over entities. It returns false for any
// other call, which includes those functions applied to a list.
func (c *Compiler) aggregate(n ast.Node, name string, args []ast.Node) (term, bool) {
	switch {
	case name == "count" && len(args) == 0, name != "nearest" && len(args) > 1 && c.expr.HasWhere(n):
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

// splitWhere separates the where clause of a call from its arguments. The clause is nil if there is none.
func (c *Compiler) splitWhere(call ast.Node, args []ast.Node) (rest []ast.Node, where ast.Node) {
	if len(args) < 2 || !c.expr.HasWhere(call) {
		return args, nil
	}
	where = args[len(args)-1]
	if closure, ok := where.(*ast.PredicateNode); ok { // expr takes a second argument of sum for a closure
		where = closure.Node
	}
	return args[:len(args)-1], where
}

// aggregateParts returns the value that an aggregate takes from each entity, and the condition that
// selects those entities. Either may be nil.
func (c *Compiler) aggregateParts(n ast.Node, name string, args []ast.Node) (value, where ast.Node) {
	args, where = c.splitWhere(n, args)
	c.checkArity(n, name, args, 0, 1)
	switch {
	case len(args) == 0:
		return nil, nil
	case name == "count" && where != nil:
		both := &ast.BinaryNode{Operator: "&&", Left: args[0], Right: where}
		both.SetLocation(where.Location())
		return nil, both
	case name == "count" || name == "entities":
		return nil, args[0]
	}
	// An aggregate skips nil, so avg(COND ? E : nil) is the same as avg(E where COND).
	if choice, ok := args[0].(*ast.ConditionalNode); ok && where == nil {
		if _, orNil := choice.Exp2.(*ast.NilNode); orNil {
			return choice.Exp1, choice.Cond
		}
	}
	return args[0], where
}

// entityAggregate compiles an aggregate over entities, or a call of entities().
func (c *Compiler) entityAggregate(n ast.Node, name string, args []ast.Node) term {
	valueNode, where := c.aggregateParts(n, name, args)
	depth := len(c.levels)
	a := &aggregation{kind: name, search: &search{env: c.Env, level: depth}}
	t := term{typ: numberType}
	if name == "entities" {
		t.typ = EntitiesType
	}

	var value term
	cond := constant(true, boolType)
	a.Read = c.inNewLevel(func() {
		if valueNode != nil {
			value, t.typ = c.aggregateValue(name, valueNode)
		}
		if where != nil {
			cond = c.cond(where)
		}
	})
	t.add(value, cond)
	t.levels &^= 1 << depth

	// In a select, an aggregate that depends on nothing outside itself is over the rows of a group.
	selfContained := t.levels == 0 && t.binders == 0
	if c.group != nil && depth == 1 && name != "entities" && selfContained {
		c.levels[0].reads = include(c.levels[0].reads, a.Read...)
		arg, source := c.groupArgument(operand{&value, valueNode}, operand{&cond, where})
		return c.groupAggregate(n, name, c.innerProgram(n, arg, source, a.Read), t.typ)
	}

	a.All = include(include(value.nilWithout, cond.nilWithout...), cond.falseWithout...)
	if valueNode == nil || where != nil {
		a.cond = c.innerProgram(n, cond, where, a.Read)
		a.drawsAlone = !value.volatile
	}
	if where != nil {
		a.join = c.sharedJoin(where, a.cond, depth)
	}
	if valueNode != nil {
		a.value = c.innerProgram(n, value, valueNode, a.Read)
		a.empty = emptyResult(name, value.typ)
		if floats := columnVectorOf(value); floats != nil && floats.holdsFloats() && value.levels == 1<<depth {
			a.floats = floats
		}
	}
	if IsVectorType(t.typ) && t.dependencies == (dependencies{levels: 1 << (depth - 1)}) {
		a.byOuter = &entityCache[any]{}
	}
	c.recordScan(nil, func() []Step { return a.explainAggregate(name, a.value) })
	t.node = c.call(n, a.eval)
	if a.byOuter != nil {
		t.shape.direct = a.eval
	}
	return t
}

// innerProgram compiles a term about the entities that the call n scans. The node source is the
// term's text, and may be nil.
func (c *Compiler) innerProgram(n ast.Node, t term, source ast.Node, reads []*journal.Table) *Program {
	p := c.program(t, c.expr.At(n))
	p.Reads = reads
	p.planner = planner{c, c.expr, len(c.levels)}
	p.source = source
	return p
}

// groupArgument returns the one term that an aggregate takes from each row of a group, and its node.
func (c *Compiler) groupArgument(value, cond operand) (term, ast.Node) {
	switch {
	case value.at == nil:
		return *cond.term, cond.at
	case cond.at == nil:
		return *value.term, value.at
	}
	skipped := constant(nil, value.term.typ)
	return c.choose(value.at, cond, value, operand{&skipped, value.at}), value.at
}

// aggregateValue compiles the argument of sum, avg, min or max. It also returns the type of the result.
func (c *Compiler) aggregateValue(name string, n ast.Node) (value term, result *schema.Type) {
	value = c.value(n)
	switch {
	case name == "min" || name == "max":
		c.expect(n, value, aNumber, aString, anEntity)
		return value, value.typ
	case holdsVectors(value.typ):
		return value, computedType(value.typ)
	case value.mayBeVector():
		return value, nil
	}
	c.expect(n, value, aNumber)
	return value, numberType
}

// WrapEntityError adds to err the entity that it occurred for, unless the command was interrupted.
func (env *Env) WrapEntityError(err error, e schema.Entity) error {
	if err == nil || e == 0 || env.Ctx.Err() != nil {
		return err
	}
	return syntax.Annotate(err, "for "+env.Tx.Label(e))
}
