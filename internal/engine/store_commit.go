package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// stagedEdits is what the current transaction has changed that the engine must be told of.
type stagedEdits struct {
	// pages has the edited pages in order, and before has a copy of each from before its first edit.
	pages  []*column.Page
	before map[pageKey]*column.Page
	// definitions has the Define and Undefine writes.
	definitions []Write
	// spawned has the entities that a [BatchWriter] has made for the transaction, and spare has those
	// that it has made in advance.
	spawned []schema.Entity
	spare   []schema.Entity
}

type pageKey struct {
	layout *column.Layout
	n      uint64
}

func (s *stagedEdits) edit(p *column.Page) {
	key := pageKey{p.Layout, p.N}
	if s.before[key] != nil {
		return
	}
	if s.before == nil {
		s.before = map[pageKey]*column.Page{}
	}
	s.before[key] = p.Clone()
	s.pages = append(s.pages, p)
}

func (s *stagedEdits) define(l *column.Layout) {
	s.forgetDefinition(l.Name)
	s.definitions = append(s.definitions, Write{Op: Define, Component: l})
}

func (s *stagedEdits) undefine(t *table) {
	s.forgetDefinition(t.layout.Name)
	s.definitions = append(s.definitions, Write{Op: Undefine, Component: t.layout})
	s.pages = slices.DeleteFunc(s.pages, func(p *column.Page) bool { return p.Layout == t.layout })
	for key := range s.before {
		if key.layout == t.layout {
			delete(s.before, key)
		}
	}
}

func (s *stagedEdits) forgetDefinition(name string) {
	s.definitions = slices.DeleteFunc(s.definitions, func(w Write) bool { return w.Component.Name == name })
}

// writes returns the transaction's edits in the order of [Op], so that the hardest to revert come last.
func (s *store) writes() []Write {
	writes := slices.Clone(s.staged.definitions)
	for _, page := range s.staged.pages {
		before := s.staged.before[pageKey{page.Layout, page.N}]
		changed := before.Diff(page)
		for slot := range changed.Slots() {
			w := Write{Entity: column.EntityAt(page.N, slot)}
			switch {
			case page.Layout == backend.Alive && page.Has(slot):
				w.Op = Spawn
			case page.Layout == backend.Alive:
				w.Op = Despawn
			case page.Has(slot):
				w.Op = Set
				w.Adds = !before.Has(slot)
				w.isCopy = !page.CreatedBySet(slot)
			case page.Layout.Resource || s.entities.rows.Page(page.N).Has(slot):
				w.Op = Remove
			default:
				continue // The entity's despawn removes the component.
			}
			if page.Layout != backend.Alive {
				w.Component = page.Layout
				w.Old = before.Get(slot, column.Whole)
				w.New = page.Get(slot, column.Whole)
			}
			writes = append(writes, w)
		}
	}
	slices.SortStableFunc(writes, func(a, b Write) int { return cmp.Compare(a.Op, b.Op) })
	return writes
}

// sendEdits sends the transaction's edits to the engine, and tries to revert them all if one
// fails. Once it has begun, cancelling the command does not stop it.
func (s *store) sendEdits() error {
	d := s.driver
	if d.seeker != nil && !s.ingesting {
		return s.traits.Capabilities.Require(capability.Edit) // Even its clock and definitions are fixed.
	}
	writes := s.writes()
	if len(writes) == 0 {
		return nil
	}
	if err := s.traits.Capabilities.Require(capability.Edit); err != nil {
		return err
	}

	if d.batchWriter != nil {
		return s.sendBatches(writes)
	}

	d.snapshot.outdated = true
	ctx := context.WithoutCancel(s.ctx)
	done, err := d.session.Apply(ctx, writes)
	if err == nil {
		return nil
	}
	done = min(done, len(writes)-1)
	return fmt.Errorf("the game refused %s: %w; %s", s.describe(writes[done]), err, s.revert(ctx, writes[:done]))
}

// revert takes back the writes of a failed edit, and returns a description of the outcome.
func (s *store) revert(ctx context.Context, applied []Write) string {
	var inverses, remaining []Write
	for _, w := range slices.Backward(applied) {
		if inverse, ok := w.inverse(); ok {
			inverses = append(inverses, inverse)
		} else {
			remaining = append(remaining, w)
		}
	}
	for len(inverses) > 0 {
		done, err := s.driver.session.Apply(ctx, inverses)
		if err == nil || done >= len(inverses) {
			break
		}
		original, _ := inverses[done].inverse()
		remaining = append(remaining, original)
		inverses = inverses[done+1:]
	}

	switch len(remaining) {
	case 0:
		return "nothing was changed"
	case 1:
		return "all was put back except " + s.describe(remaining[0])
	}
	return fmt.Sprintf("all was put back except %s and %d more", s.describe(remaining[0]), len(remaining)-1)
}

// inverse returns the opposite write, and whether that restores all that w changed.
func (w Write) inverse() (inverse Write, whole bool) {
	inverse = Write{Entity: w.Entity, Component: w.Component, Old: w.New, New: w.Old}
	switch {
	case w.Op == Define:
		inverse.Op = Undefine
	case w.Op == Undefine:
		inverse.Op = Define
	case w.Op == Spawn:
		inverse.Op = Despawn
	case w.Op == Despawn:
		inverse.Op = Spawn
	case w.Adds:
		inverse.Op = Remove
	default:
		inverse.Op = Set
		inverse.Adds = w.Op == Remove
	}
	return inverse, w.Op != Despawn && w.Op != Undefine
}

// describe words a write for an error message, such as "adding health to @3".
func (s *store) describe(w Write) string {
	entity := s.IDs().Format(w.Entity)
	switch w.Op {
	case Spawn:
		return "spawning an entity"
	case Despawn:
		return "despawning " + entity
	}
	component := names.Quote(w.Component.Name)
	switch {
	case w.Op == Define:
		return "defining " + component
	case w.Op == Undefine:
		return "dropping " + component
	case w.Component.Resource:
		return "setting " + component
	case w.Op == Remove:
		return "removing " + component + " from " + entity
	case w.Adds:
		return "adding " + component + " to " + entity
	}
	return "setting " + component + " on " + entity
}
