package interp

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands that change existing entities: add, remove, despawn and name.

func parseAdd(p *parser) checker {
	literals := p.componentLiterals("to", "where")
	if literals == nil {
		p.Want("a component")
	}
	to := p.target("to")

	return func(c *compiler) (executor, error) {
		components, err := c.compileComponents(literals, query.WithSelf)
		if err != nil {
			return nil, err
		}
		targets, err := c.addTargets(to, components)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error { return r.addComponents(components, targets) }, nil
	}
}

// addTargets compiles the target of an add command. With a condition, the iterator itself adds the
// components wherever kernels can compute their values, and yields only the other entities.
func (c *compiler) addTargets(to target, components *componentValues) (entityIterator, error) {
	if to.where == nil {
		return c.target(to)
	}
	cond, err := c.where(to.where)
	if err != nil {
		return nil, err
	}
	var added []query.AddedComponent
	for i, t := range components.tables {
		added = append(added, query.AddedComponent{Table: t, Default: components.defaults[i]})
	}
	var fields []query.FieldValue
	for _, in := range components.initializers {
		fields = append(fields, query.FieldValue{Table: in.table, Field: in.field, Value: in.program})
	}
	return c.Addition(added, fields, cond).Run, nil
}

// addComponents evaluates the values for all the targets before it writes any, so that every
// expression sees the world as it was before the command.
func (r *runner) addComponents(components *componentValues, targets entityIterator) error {
	r.confirmChanged()

	var entities []schema.Entity
	var values []any // the values of each entity in turn
	err := targets(func(e schema.Entity) (err error) {
		entities = append(entities, e)
		values, err = components.appendValues(values)
		return r.env.WrapEntityError(err, e)
	})
	if err != nil {
		return err
	}

	perEntity := len(components.initializers)
	for i, e := range entities {
		if err := components.apply(r.tx(), e, values[i*perEntity:]); err != nil {
			return r.env.WrapEntityError(err, e)
		}
	}
	return nil
}

func parseRemove(p *parser) checker {
	components := p.nameList("a component")
	from := p.target("from")

	return func(c *compiler) (executor, error) {
		var tables []*journal.Table
		for _, name := range components {
			t, err := c.component(name)
			if err != nil {
				return nil, err
			}
			tables = append(tables, t)
		}
		targets, err := c.target(from)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error { return r.removeComponents(tables, targets) }, nil
	}
}

func (r *runner) removeComponents(tables []*journal.Table, targets entityIterator) error {
	entities, err := targets.collect()
	if err != nil {
		return err
	}
	for _, e := range entities {
		for _, t := range tables {
			r.tx().Remove(t, e)
		}
	}
	r.confirmChanged()
	return nil
}

func parseDespawn(p *parser) checker {
	which := p.target("")
	return func(c *compiler) (executor, error) {
		targets, err := c.target(which)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error { return r.despawn(targets) }, nil
	}
}

func (r *runner) despawn(targets entityIterator) error {
	entities, err := targets.collect()
	if err != nil {
		return err
	}
	for _, e := range entities {
		r.tx().Despawn(e)
	}
	r.confirmation = func(entry *journal.Entry) string {
		_, despawned := entry.SpawnsAndDespawns()
		if descendants := despawned - len(entities); descendants > 0 {
			return fmt.Sprintf("despawned %s, and %s, as a parent takes its children with it",
				names.Count(len(entities), "entity"), names.Count(descendants, "descendant"))
		}
		return "despawned " + names.Count(despawned, "entity")
	}
	return nil
}

func parseName(p *parser) checker {
	entity := p.ExprBeforeName()
	name, computedName := p.newName()

	return func(c *compiler) (executor, error) {
		program, err := c.Value(entity, query.NoSelf)
		if err != nil {
			return nil, err
		}
		return c.withComputedName(computedName, &name, func(r *runner) error { return r.nameEntity(program, name) })
	}
}

// nameEntity names an entity. An empty name removes the name that it has.
func (r *runner) nameEntity(entity *query.Program, name syntax.Name) error {
	e, err := r.evalLiving(entity)
	if err != nil {
		return err
	}
	id := r.tx().IDs().Format(e)
	if name.Value == "" {
		r.confirm("%s has no name", id)
	} else {
		r.confirm("@%s is %s", names.Quote(name.Value), id)
	}
	return name.Wrap(r.tx().SetName(e, name.Value))
}
