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

// maxSpawn caps the count of one spawn, so that a typo cannot use up the machine's memory.
const maxSpawn = 50_000_000

// spawner is a compiled spawn or ensure command.
type spawner struct {
	*compiler
	name       syntax.Name // its Value is empty if the entity gets no name
	components *componentValues
	// hasIndex is set if the command has a count, so that its expressions can use the variable i.
	hasIndex bool
	// template is the entity that "like" copies, or 0 if there is none.
	template schema.Entity
}

func parseSpawn(p *parser) checker {
	var count *syntax.Expr
	var name syntax.Name
	var computedName *syntax.Expr
	switch t := p.Peek(); {
	case t.Kind == syntax.Number || t.Is("("):
		count = p.Operand()
	case t.Kind == syntax.Entity:
		name, computedName = p.newName()
	}
	var like *syntax.Expr
	if p.Clause("like") {
		like = p.ExprBeforeName()
	}
	literals := p.componentLiterals()

	return func(c *compiler) (executor, error) {
		prefab, err := c.prefabNamedBy(like)
		if err != nil {
			return nil, err
		}
		var template *query.Program
		if prefab == nil {
			template, err = c.optionalValue(like)
		}
		if err != nil {
			return nil, err
		}
		hasTemplate := template != nil
		c.WritesAny = hasTemplate

		s := &spawner{compiler: c, name: name, hasIndex: count != nil}
		err = s.inIndexScope(func() (err error) {
			// The template is the current entity of the expressions.
			s.components, err = c.compileComponents(literals, query.Self(hasTemplate))
			return err
		})
		if err == nil && prefab != nil {
			err = like.Wrap(s.components.inheritFrom(c, prefab))
		}
		if err != nil {
			return nil, err
		}

		if s.hasIndex {
			c.explainSpawn = func() (text string) {
				_ = s.inIndexScope(func() error { // This function returns no error.
					text = s.explain()
					return nil
				})
				return text
			}
		}

		run, err := c.withCount(count, 1, func(n int64) (err error) {
			if hasTemplate {
				s.template, err = c.runner.evalLiving(template)
				if err != nil {
					return err
				}
			}
			return s.inIndexScope(func() error { return s.spawnMany(n) })
		})
		if err != nil {
			return nil, err
		}
		return c.withComputedName(computedName, &s.name, run)
	}
}

// inIndexScope calls fn. If the command has a count, fn runs in a new scope with the variable i.
func (s *spawner) inIndexScope(fn func() error) error {
	if !s.hasIndex {
		return fn()
	}
	outer := s.env.Scope
	s.env.Scope = query.NewScope(outer)
	s.env.Scope.Let("i", query.Var{Type: query.IntType})

	// Vars lists the outer variables that the executor depends on, so this i must not stay in it.
	outerType, usesOuter := s.Vars["i"]
	defer func() {
		s.env.Scope = outer
		delete(s.Vars, "i")
		if usesOuter {
			s.Vars["i"] = outerType
		}
	}()
	return fn()
}

func (s *spawner) spawnMany(n int64) error {
	if n > maxSpawn {
		return fmt.Errorf("one command spawns at most %d entities", maxSpawn)
	}
	first, last, err := s.spawnAll(n)
	if err == nil {
		s.confirmSpawned(n, first, last)
	}
	return err
}

// minBulkSpawn is the count from which spawning a page at a time is worth setting up.
const minBulkSpawn = 16

func (s *spawner) spawnAll(n int64) (first, last schema.Entity, err error) {
	for i := range n {
		s.setIndex(i)
		if last, err = s.spawnOne(); err != nil {
			return 0, 0, s.annotate(err, i)
		}
		if i > 0 {
			continue
		}
		first = last
		if n < minBulkSpawn {
			continue
		}
		if bulk := s.inBulk(first); bulk != nil {
			last, err = bulk.spawnRest(n)
			break
		}
	}
	return first, last, err
}

// setIndex gives the variable i its value, if the command has that variable.
func (s *spawner) setIndex(i int64) {
	if s.hasIndex {
		s.env.Scope.Let("i", s.env.NewVar(i, query.IntType))
		s.env.InvalidateCache()
	}
}

// annotate adds to err the value of i, if the command has that variable.
func (s *spawner) annotate(err error, i int64) error {
	if !s.hasIndex {
		return err
	}
	return syntax.Annotate(err, fmt.Sprintf("when i is %d", i))
}

func (s *spawner) confirmSpawned(n int64, first, last schema.Entity) {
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
}

func (s *spawner) spawnOne() (schema.Entity, error) {
	if err := context.Cause(s.runner.ctx); err != nil {
		return 0, err
	}
	s.env.SetSelf(s.template)
	values, err := s.components.appendValues(nil)
	if err != nil {
		return 0, err
	}

	tx := s.tx()
	e := tx.Spawn()
	if s.template != 0 {
		if err := copyComponents(tx, s.template, e); err != nil {
			return 0, err
		}
	}
	if s.name.Value != "" {
		if err := tx.SetName(e, s.name.Value); err != nil {
			return 0, s.name.Wrap(err)
		}
	}
	s.env.Spawned = s.env.NewVar(e, nil)
	return e, s.components.apply(tx, e, values)
}

func copyComponents(tx *journal.Tx, from, to schema.Entity) error {
	for _, t := range tx.Components(from) {
		// A game in another process keeps running between two reads, and may remove the component.
		if !tx.Has(t, from) {
			return fmt.Errorf("%s died or lost %s while it was being copied", tx.Label(from), names.Quote(t.Name))
		}
		if !t.HasPointers() {
			tx.Set(t, to, column.Whole, tx.Get(t, from, column.Whole))
			continue
		}
		// A copied row remembers the game's pointers, so the clone can share what its original shares.
		page, slot := tx.Add(t, to)
		original, originalSlot := tx.Row(t, from)
		page.CopyRow(slot, original, originalSlot)
	}
	return nil
}

func parseEnsure(p *parser) checker {
	if p.Peek().Kind != syntax.Entity {
		p.Want("a name, such as @hero")
	}
	name, computedName := p.newName()
	literals := p.componentLiterals()

	return func(c *compiler) (executor, error) {
		components, err := c.compileComponents(literals, query.NoSelf)
		if err != nil {
			return nil, err
		}
		s := &spawner{compiler: c, name: name, components: components}
		return c.withComputedName(computedName, &s.name, func(*runner) error { return s.ensure() })
	}
}

// ensure spawns the named entity, or updates it if it exists.
func (s *spawner) ensure() error {
	e := s.tx().Named(s.name.Value)
	if !s.tx().Alive(e) {
		return s.spawnMany(1)
	}
	values, err := s.components.appendValues(nil)
	if err != nil {
		return err
	}
	// Later commands must see the same last spawned entity as when the script first ran.
	s.env.Spawned = s.env.NewVar(e, nil)
	s.runner.confirmChanged()
	return s.components.apply(s.tx(), e, values)
}
