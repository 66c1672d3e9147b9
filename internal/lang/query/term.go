package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// term is a type-checked subexpression: the code for it, and what the compiler knows about it.
type term struct {
	node ast.Node     // what the VM runs
	typ  *schema.Type // nil if unknown
	dependencies
	shape shape // what the term does, for its plan

	constant bool // the term is a literal
	value    any  // the value of the literal

	// nilWithout lists components of the current entity whose absence makes the term nil.
	// falseWithout lists those whose absence makes it false or nil. A scan skips the entities
	// that lack them.
	nilWithout   []*journal.Table
	falseWithout []*journal.Table

	// level is set if the term is the current entity of that level.
	level *level
	// component is set if the term is a whole component or resource.
	component *journal.Table
	// owner is the entity that component is read from. It is nil for a resource.
	owner *term
	// rootTable is set if the term is a path. It is the last component that the path goes through.
	rootTable *journal.Table
	// own is set if the term is a component of the command's current entity, or a field of one.
	own ownField

	// asCondition is set if the term has a special meaning as a condition, as a component does: it
	// tests for presence. A bool component is tested for its value too, unless presenceOnly is set.
	asCondition func(presenceOnly bool) term
}

// ownField identifies a component of the command's current entity, or one field of it.
type ownField struct {
	table *journal.Table
	field int // or column.Whole
}

// dependencies records what can make a term's value differ between evaluations within one command.
type dependencies struct {
	levels   uint64 // a bit for each level whose current entity the term reads
	binders  uint64 // a bit for each enclosing let or closure whose value the term reads
	volatile bool   // the term is random, or reads the current group
}

// invariant reports whether the value is the same throughout a command.
func (d *dependencies) invariant() bool { return *d == dependencies{} }

// add includes the dependencies of other terms in d.
func (d *dependencies) add(others ...term) {
	for _, other := range others {
		d.levels |= other.levels
		d.binders |= other.binders
		d.volatile = d.volatile || other.volatile
	}
}

func (t term) isNil() bool { return t.constant && t.value == nil }

func constant(v any, t *schema.Type) term {
	return term{node: &ast.ConstantNode{Value: v}, typ: t, constant: true, value: v}
}

// apply returns the term that calls fn with the values of args.
func (c *Compiler) apply(n ast.Node, result *schema.Type, fn nativeFunc, args ...term) term {
	t := term{typ: result}
	t.add(args...)
	nodes := make([]ast.Node, len(args))
	for i, arg := range args {
		nodes[i] = arg.node
	}
	t.node = c.call(n, fn, nodes...)
	return t
}

// strict is apply for a function that gives nil if any argument is nil.
func (c *Compiler) strict(n ast.Node, result *schema.Type, fn nativeFunc, args ...term) term {
	t := c.apply(n, result, func(args ...any) (any, error) {
		if slices.Contains(args, nil) {
			return nil, nil
		}
		return fn(args...)
	}, args...)
	for _, arg := range args {
		t.nilWithout = include(t.nilWithout, arg.nilWithout...)
	}
	return t
}

// cell holds a value between two steps of one evaluation.
type cell struct {
	value   any
	unboxed register // replaces value while that is nil
}

func (c *cell) get() register {
	if c.value != nil {
		return registerOf(c.value)
	}
	return c.unboxed
}

// load returns a node that reads a cell.
func (c *Compiler) load(n ast.Node, from *cell) ast.Node {
	read := c.call(n, func(...any) (any, error) { return from.get().value(), nil })
	c.noteMeaning(read, meaning{loads: from})
	return read
}

// shortCircuit returns a term that evaluates first, and stops with that value if decides accepts
// it. Otherwise it evaluates the term that rest builds. The argument of rest reads the value of
// first without evaluating it again.
func (c *Compiler) shortCircuit(n ast.Node, first term, decides func(any) bool, rest func(first term) term) term {
	saved := new(cell)
	reload := first
	reload.node = c.load(n, saved)
	reload.constant = false
	second := rest(reload)

	saveAndTest := func(args ...any) (any, error) {
		saved.value = args[0]
		return decides(args[0]), nil
	}
	out := term{typ: second.typ}
	out.add(first, second)
	out.node = &ast.ConditionalNode{
		Cond: c.call(n, saveAndTest, first.node),
		Exp1: reload.node,
		Exp2: second.node,
	}
	return out
}

// cacheInvariant caches the value of t until [Env.InvalidateCache], if that value is the same throughout the
// command and would otherwise be computed for each entity or item.
func (c *Compiler) cacheInvariant(n ast.Node, t term) term {
	inLoop := len(c.binders) > 0 || slices.ContainsFunc(c.levels, func(l *level) bool { return l.hasEntity })
	if t.constant || !t.invariant() || !inLoop {
		return t
	}

	env := c.Env
	cache := new(cell)
	cachedAt := env.generation - 1 // the cache starts out stale
	isCached := func(...any) (any, error) { return cachedAt == env.generation, nil }
	store := func(args ...any) (any, error) {
		cache.value = args[0]
		cachedAt = env.generation
		return args[0], nil
	}
	t.node = &ast.ConditionalNode{
		Cond: c.call(n, isCached),
		Exp1: c.load(n, cache),
		Exp2: c.call(n, store, t.node),
	}
	return t
}

// value compiles n for its value.
func (c *Compiler) value(n ast.Node) term {
	c.termCount++
	if c.termCount > maxTerms {
		c.fail(c.expr.Tree, "this expression is too complex")
	}

	// A group key is recognized by its text or, once it is compiled, by the field that it reads.
	if key, ok := c.groupKey(n, ownField{}); ok {
		return key
	}
	t := c.dispatch(n)
	c.noteShape(t)
	if t.shape.expr == nil {
		t.shape.expr = c.expr
	}
	if key, ok := c.groupKey(n, t.own); ok {
		return key
	}
	return c.cacheInvariant(n, t)
}

// dispatch compiles n according to its type of node.
func (c *Compiler) dispatch(n ast.Node) term {
	switch n := n.(type) {
	case *ast.NilNode:
		return constant(nil, nil)
	case *ast.BoolNode:
		return constant(n.Value, boolType)
	case *ast.IntegerNode:
		return constant(int64(n.Value), IntType)
	case *ast.FloatNode:
		return constant(n.Value, numberType)
	case *ast.StringNode:
		if literal, ok := c.expr.Literal(n); ok {
			return c.literal(n, literal)
		}
		return constant(n.Value, stringType)
	case *ast.IdentifierNode:
		return c.identifier(n)
	case *ast.ChainNode:
		return c.value(n.Node)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.SliceNode:
		return c.slice(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.CallNode:
		return c.function(n, c.callee(n), n.Arguments)
	case *ast.BuiltinNode:
		return c.function(n, n.Name, n.Arguments)
	case *ast.PointerNode:
		return c.boundName(n, "#"+n.Name)
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	case *ast.SequenceNode:
		parts := c.values(n.Nodes)
		last := func(args ...any) (any, error) { return args[len(args)-1], nil }
		return c.apply(n, parts[len(parts)-1].typ, last, parts...)
	case *ast.ArrayNode:
		return c.list(n)
	case *ast.MapNode:
		return c.object(n)
	}
	c.fail(n, "this cannot be used here")
	return term{}
}

func (c *Compiler) values(nodes []ast.Node) []term {
	terms := make([]term, len(nodes))
	for i, n := range nodes {
		terms[i] = c.value(n)
	}
	return terms
}

// cond compiles n as a condition.
func (c *Compiler) cond(n ast.Node) term {
	t := c.value(n)
	switch class := classOf(t.typ); {
	case t.asCondition != nil:
		c.noteCondition(t)
		t = c.cacheInvariant(n, t.asCondition(false))
	case class == unknown:
		t = c.strict(n, boolType, func(args ...any) (any, error) { return as[bool](args[0], aBool) }, t)
	case class == anEntity:
		c.fail(n, "%s is an entity, not a condition; test it with != nil or alive(), or compare it with self", c.text(n))
	case class != aBool:
		c.fail(n, "%s is %s, not a condition", c.text(n), class)
	}
	t.falseWithout = include(t.falseWithout, t.nilWithout...)
	return t
}

// expect fails unless t is of one of the classes, or of an unknown type. The error names the first
// class.
func (c *Compiler) expect(n ast.Node, t term, classes ...class) {
	if got := classOf(t.typ); got != unknown && !slices.Contains(classes, got) {
		c.fail(n, "want %s, but %s is %s", classes[0], c.text(n), got)
	}
}
