package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// target selects the entities that a command applies to. Exactly one of its fields is set.
type target struct {
	entity *syntax.Expr // an entity, or a list of them
	where  *syntax.Expr // a condition
}

// target reads "word ENTITY" or "where COND". If word is empty, the entity stands alone.
func (p *parser) target(word string) target {
	switch {
	case p.Clause("where"):
		return target{where: p.Expr()}
	case word == "" && p.AtEnd():
		p.Want("an entity, or where and a condition")
	case word != "" && !p.Clause(word):
		p.Want(word + " and an entity, or where and a condition")
	}
	return target{entity: p.Expr()}
}

// entityIterator makes each entity of a target the current entity in turn, and calls visit with it.
// The visit function must not change the world.
type entityIterator func(visit func(schema.Entity) error) error

// target compiles a target.
func (c *compiler) target(t target) (entityIterator, error) {
	if t.where != nil {
		cond, err := c.where(t.where)
		return func(visit func(schema.Entity) error) error { return c.env.Each(cond, visit) }, err
	}
	p, err := c.Value(t.entity, query.NoSelf)
	return func(visit func(schema.Entity) error) error { return c.runner.visitEntities(p, visit) }, err
}

// collect returns all the entities of the iterator.
func (each entityIterator) collect() ([]schema.Entity, error) {
	var all []schema.Entity
	err := each(func(e schema.Entity) error {
		all = append(all, e)
		return nil
	})
	return all, err
}

// visitEntities evaluates p to a living entity or a list of them, and visits each.
func (r *runner) visitEntities(p *query.Program, visit func(schema.Entity) error) error {
	v, err := p.Eval()
	if err != nil {
		return err
	}
	list, ok := v.([]any)
	if !ok {
		list = []any{v}
	}
	for _, item := range list {
		e, err := r.livingEntity(p, item)
		if err != nil {
			return err
		}
		r.env.SetSelf(e)
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

// asEntity checks that v, a value of p, is an entity. The entity may be dead.
func (r *runner) asEntity(p *query.Program, v any) (schema.Entity, error) {
	e, ok := v.(schema.Entity)
	switch {
	case !ok && p.Text() == schema.Brief(v):
		return 0, p.Errorf("want an entity, such as @1, not %s", p.Text())
	case v == nil:
		return 0, p.Errorf("%s is nil", p.Text())
	case !ok:
		return 0, p.Errorf("want an entity, such as @1, but %s is %s", p.Text(), schema.Brief(r.env.Export(v)))
	}
	return e, p.Wrap(r.env.Exists(e))
}

// livingEntity checks that v, a value of p, is a living entity.
func (r *runner) livingEntity(p *query.Program, v any) (schema.Entity, error) {
	e, err := r.asEntity(p, v)
	if err == nil && !r.tx().Alive(e) {
		err = p.Errorf("%s is dead", r.tx().Label(e))
	}
	return e, err
}

// evalLiving evaluates p to one living entity.
func (r *runner) evalLiving(p *query.Program) (schema.Entity, error) {
	v, err := p.Eval()
	if err != nil {
		return 0, err
	}
	return r.livingEntity(p, v)
}
