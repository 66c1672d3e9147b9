package query

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// term is a checked part of an expression.
type term struct {
	node ast.Node // what the VM runs
	typ  *schema.Type
	depends
	shape shape

	constant bool
	value    any

	// nilWithout is components of the current entity whose absence makes the
	// term nil. falseWithout is those whose absence makes it anything but true.
	// A scan skips the entities that lack them.
	nilWithout, falseWithout []*journal.Table

	// level is set if the term is a current entity.
	level *level
	// component is set if the term is a whole component, and owner if that is an entity's.
	component *journal.Table
	owner     *term
	// home is the last component on the way to the term, if it is a path.
	home *journal.Table
	// own is set if the term is a component of the command's current entity, or a field of one.
	own ownField
	// test, if set, gives the term's meaning as a condition.
	test func(presenceOnly bool) term
}

type ownField struct {
	table *journal.Table
	field int // or column.Whole
}

// depends is what makes a term differ from one evaluation to the next within a command.
type depends struct {
	selves  uint64 // a bit for each level whose entity it reads
	binders uint64 // a bit for each enclosing let or closure whose value it reads
	varies  bool   // it is random, or reads the current group
}

func (d *depends) add(others ...term) {
	for _, o := range others {
		d.selves, d.binders, d.varies = d.selves|o.selves, d.binders|o.binders, d.varies || o.varies
	}
}

func (t term) isNil() bool { return t.constant && t.value == nil }

func constant(v any, t *schema.Type) term {
	return term{node: &ast.ConstantNode{Value: v}, typ: t, constant: true, value: v}
}

// apply returns the term that calls fn with the values of args.
func (c *Compiler) apply(n ast.Node, result *schema.Type, fn native, args ...term) term {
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
func (c *Compiler) strict(n ast.Node, result *schema.Type, fn native, args ...term) term {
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
type cell struct{ value any }

func (c *Compiler) load(n ast.Node, from *cell) ast.Node {
	return c.call(n, func(...any) (any, error) { return from.value, nil })
}

// branch evaluates first. If it settles the matter, that is the result;
// otherwise the result is rest's, which may read first's value.
func (c *Compiler) branch(n ast.Node, first term, settles func(any) bool, rest func(first term) term) term {
	kept := new(cell)
	again := first
	again.node, again.constant = c.load(n, kept), false
	t := rest(again)
	out := term{typ: t.typ}
	out.add(first, t)
	out.node = &ast.ConditionalNode{
		Cond: c.call(n, func(args ...any) (any, error) {
			kept.value = args[0]
			return settles(args[0]), nil
		}, first.node),
		Exp1: again.node,
		Exp2: t.node,
	}
	return out
}

// once makes a term that is the same throughout a command evaluate only the first time.
func (c *Compiler) once(n ast.Node, t term) term {
	repeats := len(c.binders) > 0 || slices.ContainsFunc(c.levels, func(l *level) bool { return l.present })
	if t.constant || t.depends != (depends{}) || !repeats {
		return t
	}
	env, kept, generation := c.Env, new(cell), c.Env.generation-1
	t.node = &ast.ConditionalNode{
		Cond: c.call(n, func(...any) (any, error) { return generation == env.generation, nil }),
		Exp1: c.load(n, kept),
		Exp2: c.call(n, func(args ...any) (any, error) {
			kept.value, generation = args[0], env.generation
			return args[0], nil
		}, t.node),
	}
	return t
}

// value checks n.
func (c *Compiler) value(n ast.Node) term {
	c.terms++
	if c.terms > maxTerms {
		c.fail(c.expr.Tree, "this expression is too complex")
	}
	if key, ok := c.groupKey(n, ownField{}); ok {
		return key
	}
	t := c.dispatch(n)
	if key, ok := c.groupKey(n, t.own); ok {
		return key
	}
	return c.once(n, t)
}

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
		return c.bound(n, "#"+n.Name)
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	case *ast.SequenceNode:
		parts := c.values(n.Nodes)
		return c.apply(n, parts[len(parts)-1].typ, func(args ...any) (any, error) { return args[len(args)-1], nil }, parts...)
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

// cond checks n as a condition.
func (c *Compiler) cond(n ast.Node) term { return c.asCond(n, c.value(n)) }

func (c *Compiler) asCond(n ast.Node, t term) term {
	switch class := classOf(t.typ); {
	case t.test != nil:
		t = c.once(n, t.test(false))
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

// expect checks that t may be of one of the classes.
func (c *Compiler) expect(n ast.Node, t term, classes ...class) {
	if got := classOf(t.typ); got != unknown && !slices.Contains(classes, got) {
		c.fail(n, "want %s, but %s is %s", classes[0], c.text(n), got)
	}
}
