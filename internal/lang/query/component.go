package query

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// componentOf returns the term for the component t of the entity owner. For a resource, owner is
// nil.
func (c *Compiler) componentOf(n ast.Node, t *journal.Table, owner *term) term {
	c.Reads = include(c.Reads, t)
	c.readsOthers = c.readsOthers || !c.isEntityLiteral(owner)
	c.Footprint.readWhole(t)
	if t == c.Fields {
		c.wholeReads++
	}
	if owner != nil && owner.level != nil {
		owner.level.reads = include(owner.level.reads, t)
		owner.level.uses.values = append(owner.level.uses.values, t)
	}

	env := c.Env
	out := c.readFromOwner(n, t, owner, t.Type, func(e schema.Entity) any { return env.ComponentValue(t, e) })
	out = c.withReadShape(n, out, owner, plan.Column, t)
	out.component = t
	out.owner = owner
	if owner == nil {
		return out
	}

	if owner.level == c.levels[0] {
		out.own = ownField{t, column.Whole}
	}
	required := out.nilWithout
	if t.IsTag() { // an absent tag is false, and not nil
		out = c.withReadShape(n, out, owner, plan.Has, t)
		out.typ = boolType
		out.nilWithout = owner.nilWithout
	}

	narrowed := false
	out.asCondition = func(presenceOnly bool) term {
		if !narrowed && t.Type.Kind != schema.KindBool {
			c.Footprint.narrow(t) // A condition reads none of the fields.
			narrowed = true
		}
		test := c.readFromOwner(n, t, owner, boolType, func(e schema.Entity) any {
			return env.testComponent(t, e, presenceOnly)
		})
		test.nilWithout = owner.nilWithout
		test.falseWithout = required
		if presenceOnly || t.Type.Kind != schema.KindBool {
			return c.withReadShape(n, test, owner, plan.Has, t)
		}
		held := out
		if owner.level == nil {
			// The entity may be nil or dead, and the test is then nil, as `has(component) && component` is.
			present := out.asCondition(true)
			return test.withShape(plan.And, operand{&present, n}, operand{&held, n})
		}
		// The plan for a bool component is `component ?? false`.
		no := constant(false, boolType)
		return test.withShape(plan.Coalesce, operand{&held, n}, operand{&no, n})
	}
	return out
}

// readFromOwner returns a term that calls read with the entity owner, to get some part of the
// component t. For a resource, owner is nil.
func (c *Compiler) readFromOwner(
	n ast.Node, t *journal.Table, owner *term, result *schema.Type, read func(schema.Entity) any,
) (out term) {
	switch {
	case owner == nil:
		out = c.apply(n, knownType(result), func(...any) (any, error) { return read(0), nil })
	case owner.level != nil:
		current := &c.Env.current[slices.Index(c.levels, owner.level)]
		out = c.apply(n, knownType(result), func(...any) (any, error) { return read(*current), nil })
		out.add(*owner)
		if owner.level == c.levels[len(c.levels)-1] {
			out.nilWithout = []*journal.Table{t}
		}
	default:
		out = c.strict(n, knownType(result), func(args ...any) (any, error) {
			e, err := as[schema.Entity](args[0], anEntity)
			return read(e), err
		}, *owner)
	}
	out.rootTable = t
	return out
}

// field returns the term for field i of a whole component, which does not read the other fields.
func (c *Compiler) field(n ast.Node, whole term, i int) term {
	env := c.Env
	t := whole.component
	c.Footprint.narrow(t, i)
	if t == c.Fields {
		c.wholeReads-- // componentOf counted this as a read of the whole
		c.fieldsRead = append(c.fieldsRead, i)
	}
	out := c.readFromOwner(n, t, whole.owner, t.Type.Fields[i].Type, func(e schema.Entity) any {
		return env.Tx.Get(t, e, i)
	})
	if whole.own.table != nil {
		out.own = ownField{t, i}
	}
	return c.withReadShape(n, out, whole.owner, plan.Column, t, i)
}

// Component resolves the name of a component. It fails if the name is that of a resource.
func (env *Env) Component(name string) (*journal.Table, error) {
	t, err := env.Tx.Resolve(name)
	if err != nil && len(names.Matches(name, env.Tx.TableNames())) == 0 {
		if path := env.findFieldPath(name); path != "" {
			return nil, fmt.Errorf("unknown component %s; did you mean %s?", names.Quote(name), path)
		}
	}
	if err == nil && t.Resource {
		return nil, fmt.Errorf("%s is a resource, which belongs to the world and not to an entity", names.Quote(t.Name))
	}
	return t, err
}

// ComponentValue returns e's value of the component t. The value of a tag is whether e has it, or
// nil if e is dead.
func (env *Env) ComponentValue(t *journal.Table, e schema.Entity) any {
	if t.IsTag() && !t.Resource {
		return env.testComponent(t, e, true)
	}
	return env.Tx.Get(t, e, column.Whole)
}

// testComponent evaluates the component t of e as a condition. It is true if e has t, but a bool
// component must also be true unless presenceOnly is set. It is nil if e is dead.
func (env *Env) testComponent(t *journal.Table, e schema.Entity, presenceOnly bool) any {
	switch {
	case env.Tx.Has(t, e):
		return presenceOnly || t.Type.Kind != schema.KindBool || env.Tx.Get(t, e, column.Whole) == true
	case env.Tx.Alive(e):
		return false
	}
	return nil
}
