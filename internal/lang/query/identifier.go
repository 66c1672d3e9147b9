package query

import (
	"maps"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// builtinValue is a predefined name, such as dt. A variable or component with the same name hides
// it.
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

// identifier resolves a name. It tries the meanings in order, so each one hides those below it.
func (c *Compiler) identifier(n *ast.IdentifierNode) term {
	env := c.Env
	name := n.Value
	if literal, ok := c.expr.Literal(n); ok {
		return c.literal(n, literal)
	}
	if name == "self" {
		return c.self(n, len(c.levels)-1)
	}
	if c.binderOf(name) >= 0 {
		return c.boundName(n, name)
	}
	if t, ok := c.functionName(n, name); ok {
		return t
	}
	inFunction := c.inlining != nil
	if t, ok := c.alias(name); ok {
		return t
	}
	if v, ok := env.Scope.Lookup(name); ok && !inFunction {
		c.Vars[name] = v.Type
		return c.apply(n, v.Type, func(...any) (any, error) {
			v, _ := env.Scope.Lookup(name)
			return env.Read(v), nil
		})
	}
	if t := c.Fields; t != nil && !inFunction && len(c.levels) == 1 && env.Tx.Table(name) == nil {
		if i, err := t.Type.Field(name); err == nil && t.Type.Kind == schema.KindStruct {
			return c.field(n, c.component(n, t), i)
		}
	}
	if len(names.Matches(name, env.Tx.TableNames())) > 0 {
		t, err := env.Tx.Resolve(name)
		c.failIf(c.expr.At(n), err)
		return c.component(n, t)
	}

	if t, ok := c.subjectField(n); ok {
		return t
	}

	builtin, isBuiltin := builtinValues[name]
	switch {
	case isBuiltin:
		c.ReadsClock = c.ReadsClock || name == "tick" || name == "dt"
		return c.apply(n, builtin.typ, func(...any) (any, error) { return builtin.read(env), nil })
	case name == "outer" && len(c.levels) > 1:
		return c.self(n, len(c.levels)-2)
	case name == "outer":
		c.fail(n, "outer can be used only inside an aggregate such as count(…), entities(…) or nearest(…)")
	}
	if t := env.Tx.Aliased(name); t != nil {
		return c.component(n, t)
	}
	c.fail(n, "%w", c.unknownName(name))
	return term{}
}

// subjectField resolves a name as a field of the filter's subject, as hp is in "health where hp < 5".
func (c *Compiler) subjectField(n *ast.IdentifierNode) (term, bool) {
	if c.expr.Subject == "" {
		return term{}, false
	}
	t, err := c.Env.Tx.Resolve(c.expr.Subject)
	if err != nil || t.Type.Kind != schema.KindStruct {
		return term{}, false
	}
	i, err := t.Type.Field(n.Value)
	if err != nil {
		return term{}, false
	}
	return c.field(n, c.component(n, t), i), true
}

// literal compiles a token that was masked from expr: a large integer, an @name or an @id.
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
		c.entityNames = append(c.entityNames, syntax.Name{Value: literal.Name, Span: c.expr.At(n)})
		return c.entityLiteral(n, func() (schema.Entity, error) { return env.entityNamed(literal.Name) })
	}
	e, err := env.Entity(literal.ID)
	c.failIf(c.expr.At(n), err)
	if env.Exists(e) == nil {
		c.mentioned = append(c.mentioned, e)
	}
	return c.entityLiteral(n, func() (schema.Entity, error) { return env.Entity(literal.ID) })
}

// self returns the term for the current entity of a level.
func (c *Compiler) self(n ast.Node, level int) term {
	if !c.levels[level].hasEntity {
		text := c.text(n)
		if text == "self" || text == "outer" {
			c.fail(n, "%s means nothing here, outside a query; name an entity, such as @hero", text)
		}
		c.fail(n, "say which entity's %s you mean, as in @hero.%[1]s\n"+
			"to go through many entities, use select, where, or for e in find", text)
	}
	current := &c.Env.current[level]
	t := c.apply(n, EntityType, func(...any) (any, error) { return *current, nil })
	t.levels = 1 << level
	t.level = c.levels[level]
	return t
}

// component returns the term for a resource, or for a component of the current entity.
func (c *Compiler) component(n ast.Node, t *journal.Table) term {
	if t.Resource {
		return c.componentOf(n, t, nil)
	}
	self := c.self(n, len(c.levels)-1)
	return c.componentOf(n, t, &self)
}
