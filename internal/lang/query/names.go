package query

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// builtinValue is a name that means something when no variable or component has it.
type builtinValue struct {
	typ  *schema.Type
	read func(*Env) any
}

var builtinValues = map[string]builtinValue{
	"dt":      {numberType, func(env *Env) any { return env.Tx.DT }},
	"tick":    {IntType, func(env *Env) any { return env.Tx.Meta.Tick }},
	"spawned": {EntityType, func(env *Env) any { return env.Read(env.Spawned) }},
	"pi":      {numberType, func(*Env) any { return math.Pi }},
	"NaN":     {numberType, func(*Env) any { return math.NaN() }},
	"Inf":     {numberType, func(*Env) any { return math.Inf(1) }},
}

// ValueNames returns the built-in names of values.
func ValueNames() []string { return append(slices.Sorted(maps.Keys(builtinValues)), "outer", "self") }

// identifier resolves a name. The order of the cases is the order in which names hide one another.
func (c *Compiler) identifier(n *ast.IdentifierNode) term {
	env, name := c.Env, n.Value
	if literal, ok := c.expr.Literal(n); ok {
		return c.literal(n, literal)
	}
	if name == "self" {
		return c.self(n, len(c.levels)-1)
	}
	if c.binderOf(name) >= 0 {
		return c.bound(n, name)
	}
	if t, ok := c.alias(name); ok {
		return t
	}
	if v, ok := env.Scope.Lookup(name); ok {
		c.Vars[name] = v.Type
		return c.apply(n, v.Type, func(...any) (any, error) {
			v, _ := env.Scope.Lookup(name)
			return env.Read(v), nil
		})
	}
	if t := c.Fields; t != nil && len(c.levels) == 1 && env.Tx.Table(name) == nil {
		if i, err := t.Type.Field(name); err == nil && t.Type.Kind == schema.KindStruct {
			return c.field(n, c.component(n, t), i)
		}
	}
	builtin, isBuiltin := builtinValues[name]
	if len(names.Matches(name, env.Tx.TableNames())) > 0 {
		t, err := env.Tx.Resolve(name)
		c.check(c.expr.At(n), err)
		return c.component(n, t)
	}
	switch {
	case isBuiltin:
		return c.apply(n, builtin.typ, func(...any) (any, error) { return builtin.read(env), nil })
	case name == "outer" && len(c.levels) > 1:
		return c.self(n, len(c.levels)-2)
	case name == "outer":
		c.fail(n, "outer has a meaning only inside an aggregate or entities()")
	}
	c.fail(n, "%w", c.unknownName(name))
	return term{}
}

// ErrUnknownName is in the chain of the error for a name that is like none that exists.
var ErrUnknownName = errors.New("unknown name")

func (c *Compiler) unknownName(name string) error {
	hint := func(format string, args ...any) error {
		return fmt.Errorf("unknown name %s; %s", name, fmt.Sprintf(format, args...))
	}
	tx := c.Env.Tx
	if path := c.Env.fieldCalled(name); path != "" {
		return hint("did you mean %s?", path)
	}
	for _, t := range tx.Tables() {
		for _, f := range append(slices.Clip(t.Type.Fields), schema.Field{Type: t.Type}) {
			if enum := f.Type; enum != nil && enum.Required().Kind == schema.KindEnum {
				if _, err := enum.Required().Field(name); err == nil {
					return hint("an enum value is written in quotes: %q", name)
				}
			}
		}
	}
	if tx.Named(name) != 0 {
		return hint("did you mean @%s?", name)
	}
	if advice := names.SyntaxHint(name); advice != "" {
		return hint("%s", advice)
	}
	if name == "name" || name == "id" {
		return hint("write %s(self)", name)
	}
	if slices.Contains(FunctionNames(), name) {
		return hint("to call the function, write %s(…)", name)
	}
	all := slices.Concat(tx.TableNames(), slices.Sorted(maps.Keys(c.Env.Scope.Visible())), ValueNames())
	if near, ok := names.Nearest(name, all); ok && (len(name) > 1 || builtinValues[near].read == nil) {
		return hint("did you mean %s?", value.Root(near))
	}
	return fmt.Errorf("%w %s", ErrUnknownName, name)
}

// fieldCalled returns the path of the first field with the name in any component, or "".
func (env *Env) fieldCalled(name string) string {
	for _, t := range env.Tx.Tables() {
		if i, err := t.Type.Field(name); err == nil && t.Type.Kind == schema.KindStruct {
			return value.Root(t.Name) + names.Member(t.Type.Fields[i].Name)
		}
	}
	return ""
}

// mistaken returns what else the user may have meant by n, which has the wrong type, as the end of a message.
// It may go through all of a game's entities.
func (c *Compiler) mistaken(nodes ...ast.Node) string {
	for _, n := range nodes {
		var name string
		switch n := n.(type) {
		case *ast.IdentifierNode:
			name = n.Value
			if c.Env.Tx.Table(name) != nil {
				if _, hidden := c.Env.Scope.Lookup(name); hidden {
					return fmt.Sprintf("; a variable hides the component, until you drop variable %s", name)
				}
			}
		case *ast.StringNode:
			name = n.Value
		}
		if name != "" && c.Env.Tx.Named(name) != 0 {
			return fmt.Sprintf("; did you mean @%s?", names.Quote(name))
		}
	}
	return ""
}

func (c *Compiler) literal(n ast.Node, literal syntax.Literal) term {
	env := c.Env
	switch {
	case literal.Big > math.MaxInt64:
		return constant(literal.Big, IntType)
	case literal.Big > 0:
		return constant(int64(literal.Big), IntType)
	case literal.Name != "":
		if e := env.Tx.Named(literal.Name); e != 0 {
			c.mentioned = append(c.mentioned, e)
		}
		c.entities = append(c.entities, syntax.Name{Value: literal.Name, Span: c.expr.At(n)})
		return c.apply(n, EntityType, func(...any) (any, error) { return env.named(literal.Name) })
	}
	e, err := env.Entity(literal.ID)
	c.check(c.expr.At(n), err)
	if env.Exists(e) == nil {
		c.mentioned = append(c.mentioned, e)
	}
	return c.apply(n, EntityType, func(...any) (any, error) { return env.Entity(literal.ID) })
}

// Entity returns the entity with an id such as "@12". One that is yet to be
// spawned comes back marked, so that it never turns into whoever gets that id.
func (env *Env) Entity(id string) (schema.Entity, error) {
	if env.Tx.External() {
		env.Tx.Page(env.Tx.Entities(), 0) // whom an id stands for is known once the game's entities are listed
	}
	e, err := codec.ParseID(env.Tx.IDs(), id)
	if e >= env.Tx.Meta.NextID && !env.Tx.Alive(e) {
		e |= backend.Rewound
	}
	return e, err
}

// Exists refuses v if it is an entity that was never spawned, or whose spawning was taken back.
func (env *Env) Exists(v any) error {
	if e, ok := v.(schema.Entity); ok && e&backend.Rewound != 0 {
		return fmt.Errorf("there is no entity %s", env.Tx.IDs().Format(e&^backend.Rewound))
	}
	return nil
}

// self returns the current entity of a level.
func (c *Compiler) self(n ast.Node, level int) term {
	if !c.levels[level].present {
		text := c.text(n)
		if text == "self" || text == "outer" {
			c.fail(n, "there is no current entity here for %s to be; name one, such as @hero", text)
		}
		c.fail(n, "there is no current entity here to read %s from; name one, as in @hero.%s, or go through them with where, select or for e in find", text, text)
	}
	current := &c.Env.selves[level]
	t := c.apply(n, EntityType, func(...any) (any, error) { return *current, nil })
	t.selves, t.level = 1<<level, c.levels[level]
	return t
}

// component returns a resource, or a component of the current entity.
func (c *Compiler) component(n ast.Node, t *journal.Table) term {
	if t.Resource {
		return c.componentOf(n, t, nil)
	}
	self := c.self(n, len(c.levels)-1)
	return c.componentOf(n, t, &self)
}

// binder is a let or a closure: the names that it binds, and where their values are.
type binder map[string]local

type local struct {
	*cell
	typ *schema.Type
}

func (c *Compiler) binderOf(name string) int {
	for i, b := range slices.Backward(c.binders) {
		if _, ok := b[name]; ok {
			return i
		}
	}
	return -1
}

func (c *Compiler) bound(n ast.Node, name string) term {
	i := c.binderOf(name)
	if i < 0 {
		c.fail(n, "%s has no meaning here", name)
	}
	l := c.binders[i][name]
	return term{node: c.load(n, l.cell), typ: l.typ, depends: depends{binders: 1 << i}}
}

// within checks a body that can read what b binds.
func (c *Compiler) within(n ast.Node, b binder, body func() term) term {
	depth := len(c.binders)
	if depth == 64 {
		c.fail(n, "this expression is too complex")
	}
	c.binders = append(c.binders, b)
	t := body()
	c.binders = c.binders[:depth]
	t.binders &^= 1 << depth
	return term{node: t.node, typ: t.typ, depends: t.depends}
}

func (c *Compiler) let(n *ast.VariableDeclaratorNode) term {
	bound := c.value(n.Value)
	l := local{new(cell), bound.typ}
	t := c.within(n, binder{n.Name: l}, func() term { return c.value(n.Expr) })
	t.add(bound)
	t.node = &ast.SequenceNode{Nodes: []ast.Node{
		c.call(n, func(args ...any) (any, error) { l.value = args[0]; return nil, nil }, bound.node),
		t.node,
	}}
	return t
}
