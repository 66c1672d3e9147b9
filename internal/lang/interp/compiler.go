package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// compiler prepares one command for a runner.
type compiler struct {
	*query.Compiler
	runner *runner
	env    *query.Env
	// edits is set if the command needs a transaction that writes.
	edits bool
	// skipsUndo is set if undo passes over the edit.
	skipsUndo bool
	// analysis is set while a system's body is being checked, and not run.
	analysis *accessAnalysis
}

func newCompiler(r *runner) *compiler {
	return &compiler{Compiler: query.NewCompiler(&r.env), runner: r, env: &r.env}
}

// tx returns the open transaction. It differs from one run of a plan to the next.
func (c *compiler) tx() *journal.Tx { return c.env.Tx }

// optionalValue compiles an expression that may be missing and has no current entity.
func (c *compiler) optionalValue(e *syntax.Expr) (*query.Program, error) {
	if e == nil {
		return nil, nil
	}
	return c.Value(e, query.NoSelf)
}

// where compiles a condition that may be missing.
func (c *compiler) where(e *syntax.Expr) (*query.Program, error) {
	if e == nil {
		return nil, nil
	}
	return c.Cond(e, query.WithSelf)
}

// withCount plans a command that takes a number, or else fallback.
func (c *compiler) withCount(e *syntax.Expr, fallback int64, run func(n int64) error) (plan, error) {
	p, err := c.optionalValue(e)
	return func(r *runner) error {
		n, err := query.Count(p, fallback)
		if err != nil {
			return err
		}
		return run(n)
	}, err
}

// component resolves a component that the command writes.
func (c *compiler) component(name syntax.Name) (*journal.Table, error) {
	t, err := c.env.Component(name.Value)
	if err != nil {
		return nil, name.Wrap(err)
	}
	c.Write(t)
	return t, nil
}

func (r *runner) resolveSystem(name syntax.Name) (*journal.System, error) {
	sys, err := r.tx().Meta.Resolve(name.Value)
	return sys, name.Wrap(err)
}

// asEntity returns the entity that v, the value of p, is. It may be dead.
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

// livingEntity is entity for one that must be alive.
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

// entityIterator makes the entities of a target the current one in turn. visit must not change the world.
type entityIterator func(visit func(schema.Entity) error) error

func (c *compiler) target(t target) (entityIterator, error) {
	if t.where != nil {
		cond, err := c.where(t.where)
		return func(visit func(schema.Entity) error) error { return c.env.Each(cond, visit) }, err
	}
	p, err := c.Value(t.entity, query.NoSelf)
	return func(visit func(schema.Entity) error) error {
		v, err := p.Eval()
		list, ok := v.([]any)
		if !ok {
			list = []any{v}
		}
		for i := 0; i < len(list) && err == nil; i++ {
			var e schema.Entity
			if e, err = c.runner.livingEntity(p, list[i]); err == nil {
				c.env.SetSelf(e)
				err = visit(e)
			}
		}
		return err
	}, err
}

func (e entityIterator) collect() (all []schema.Entity, err error) {
	err = e(func(e schema.Entity) error {
		all = append(all, e)
		return nil
	})
	return all, err
}
