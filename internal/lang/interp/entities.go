package interp

import (
	"context"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// maxSpawn keeps a slip of the finger from using up the machine's memory.
const maxSpawn = 50_000_000

// spawning is a compiled spawn or ensure.
type spawning struct {
	*compiler
	name  syntax.Name
	parts *parts
	model schema.Entity // to copy, or nil
}

func parseSpawn(p *parser) planner {
	var count *syntax.Expr
	var name syntax.Name
	switch t := p.Peek(); {
	case t.Kind == syntax.Number || t.Is("("):
		count = p.Operand()
	case t.Kind == syntax.Entity:
		name = p.EntityName()
	}
	like, literals := p.optionalClause("like"), p.literals()
	return func(c *compiler) (plan, error) {
		model, err := c.optionalValue(like)
		if err != nil {
			return nil, err
		}
		c.WritesAny = model != nil
		s := &spawning{compiler: c, name: name}
		err = c.indexed(count != nil, func() (err error) {
			s.parts, err = c.parts(literals, model != nil)
			return err
		})
		if err != nil {
			return nil, err
		}
		return c.withCount(count, 1, func(n int64) (err error) {
			if model != nil {
				if s.model, err = c.runner.evalLiving(model); err != nil {
					return err
				}
			}
			return c.indexed(count != nil, func() error { return s.spawnMany(n, count != nil) })
		})
	}
}

// indexed calls fn, if bind is set in a scope that has the variable i.
func (c *compiler) indexed(bind bool, fn func() error) error {
	outer := c.env.Scope
	if bind {
		c.env.Scope = query.NewScope(outer)
		c.env.Scope.Let("i", query.Var{Type: query.IntType})
		outerType, usesOuter := c.Vars["i"]
		defer func() {
			c.env.Scope = outer
			delete(c.Vars, "i")
			if usesOuter { // the plan does not depend on its own i
				c.Vars["i"] = outerType
			}
		}()
	}
	return fn()
}

func (s *spawning) spawnMany(n int64, indexed bool) error {
	if n > maxSpawn {
		return fmt.Errorf("one command spawns at most %d entities", maxSpawn)
	}
	var first, last schema.Entity
	for i := range n {
		if indexed {
			s.env.Scope.Let("i", s.env.NewVar(i, query.IntType))
			s.env.Forget()
		}
		var err error
		if last, err = s.spawn(); err != nil && indexed {
			return syntax.Annotate(err, fmt.Sprintf("when i is %d", i))
		} else if err != nil {
			return err
		}
		if i == 0 {
			first = last
		}
	}
	ids := s.tx().IDs()
	switch {
	case n == 0:
		s.runner.confirm("spawned 0 entities")
	case s.name.Value != "":
		s.runner.confirm("spawned 1 entity: @%s is %s", names.Quote(s.name.Value), ids.Format(last))
	case n == 1:
		s.runner.confirm("spawned 1 entity: %s", ids.Format(last))
	default:
		s.runner.confirm("spawned %d entities: %s to %s", n, ids.Format(first), ids.Format(last))
	}
	return nil
}

func (s *spawning) spawn() (schema.Entity, error) {
	if err := context.Cause(s.runner.ctx); err != nil {
		return 0, err
	}
	tx := s.tx()
	s.env.SetSelf(s.model)
	values, err := s.parts.eval(nil)
	if err != nil {
		return 0, err
	}
	e := tx.Spawn()
	if s.model != 0 {
		for _, t := range tx.Components(s.model) {
			if !tx.Has(t, s.model) { // a game in another process runs on between two reads
				return 0, fmt.Errorf("%s died or lost %s while it was being copied", tx.Label(s.model), names.Quote(t.Name))
			}
			tx.Set(t, e, column.Whole, tx.Get(t, s.model, column.Whole))
		}
	}
	if s.name.Value != "" {
		if err := tx.SetName(e, s.name.Value); err != nil {
			return 0, s.name.Wrap(err)
		}
	}
	s.env.Spawned = s.env.NewVar(e, nil)
	return e, s.parts.apply(tx, e, values)
}

func parseEnsure(p *parser) planner {
	if p.Peek().Kind != syntax.Entity {
		p.Want("a name, such as @hero")
	}
	name, literals := p.EntityName(), p.literals()
	return func(c *compiler) (plan, error) {
		ps, err := c.parts(literals, query.NoSelf)
		s := &spawning{compiler: c, name: name, parts: ps}
		return func(r *runner) error {
			e := r.tx().Named(name.Value)
			if !r.tx().Alive(e) {
				return s.spawnMany(1, false)
			}
			values, err := ps.eval(nil)
			if err != nil {
				return err
			}
			r.env.Spawned = r.env.NewVar(e, nil) // as on the script's first run
			r.confirmChanged()
			return ps.apply(r.tx(), e, values)
		}, err
	}
}

func parseAdd(p *parser) planner {
	literals := p.literals("to", "where")
	if literals == nil {
		p.Want("a component")
	}
	to := p.target("to")
	return func(c *compiler) (plan, error) {
		ps, err := c.parts(literals, query.WithSelf)
		if err != nil {
			return nil, err
		}
		each, err := c.target(to)
		return func(r *runner) error {
			var entities []schema.Entity
			var values []any
			err := each(func(e schema.Entity) (err error) {
				entities = append(entities, e)
				values, err = ps.eval(values)
				return r.env.Blame(err, e)
			})
			for i := 0; i < len(entities) && err == nil; i++ {
				err = r.env.Blame(ps.apply(r.tx(), entities[i], values[i*len(ps.settings):]), entities[i])
			}
			r.confirmChanged()
			return err
		}, err
	}
}

func parseRemove(p *parser) planner {
	components, from := p.nameList("a component"), p.target("from")
	return func(c *compiler) (plan, error) {
		tables := make([]*journal.Table, len(components))
		for i, name := range components {
			var err error
			if tables[i], err = c.component(name); err != nil {
				return nil, err
			}
		}
		each, err := c.target(from)
		return func(r *runner) error {
			entities, err := each.collect()
			for _, e := range entities {
				for _, t := range tables {
					r.tx().Remove(t, e)
				}
			}
			r.confirmChanged()
			return err
		}, err
	}
}

func parseDespawn(p *parser) planner {
	doomed := p.target("")
	return func(c *compiler) (plan, error) {
		each, err := c.target(doomed)
		return func(r *runner) error {
			entities, err := each.collect()
			for _, e := range entities {
				r.tx().Despawn(e)
			}
			r.confirmation = func(e *journal.Entry) string {
				if taken := e.Touched() - len(entities); taken > 0 {
					return fmt.Sprintf("despawned %s, and %s, as a parent takes its children with it", names.Count(len(entities), "entity"), names.Count(taken, "descendant"))
				}
				return "despawned " + names.Count(e.Touched(), "entity")
			}
			return err
		}, err
	}
}

func parseName(p *parser) planner {
	entity, name := p.Expr(), p.EntityName()
	return func(c *compiler) (plan, error) {
		program, err := c.Value(entity, query.NoSelf)
		return func(r *runner) error {
			e, err := r.evalLiving(program)
			if err != nil {
				return err
			}
			r.confirm("%s has no name", r.tx().IDs().Format(e))
			if name.Value != "" {
				r.confirm("@%s is %s", names.Quote(name.Value), r.tx().IDs().Format(e))
			}
			return name.Wrap(r.tx().SetName(e, name.Value))
		}, err
	}
}
