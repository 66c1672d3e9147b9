package brp

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/schema"
)

// Validate implements [engine.BatchWriter]. It rejects the writes that could crash the game.
func (s *Session) Validate(ctx context.Context, writes []engine.Write) ([]error, error) {
	childOf := s.numberOf(childOfPath)
	var despawned []uint64
	newParents := map[uint64]uint64{} // by child
	for _, w := range writes {
		if w.Op == engine.Despawn {
			despawned = append(despawned, s.idOf(w.Entity))
		} else if s.layoutNumbers[w.Component] == childOf {
			if parent, _ := w.New.(schema.Entity); parent != 0 {
				newParents[s.idOf(w.Entity)], _ = s.codec.ids.ID(parent)
			}
		}
	}

	// The checks need to know which entities are internal, and the current hierarchy.
	err := s.listComponents(ctx, despawned)
	if err == nil && len(newParents) > 0 {
		_, _, err = s.selectEntities(ctx, []int{childOf}, []int{childOf})
	}
	errs := make([]error, len(writes))
	for i, w := range writes {
		errs[i] = s.validateWrite(w, newParents)
	}
	return errs, err
}

func (s *Session) validateWrite(w engine.Write, newParents map[uint64]uint64) error {
	if w.Op == engine.Despawn {
		if s.listings[s.idOf(w.Entity)].internal {
			return errors.New("it is one of the engine's systems or observers")
		}
		return nil
	}
	c := s.components[s.layoutNumbers[w.Component]]
	setsValue := w.Op == engine.Set
	switch {
	case c.isDerived():
		return engine.UnwritableError{
			Reason:  errors.New("the engine keeps it in step with a relationship such as ChildOf; change that"),
			Derived: true,
		}
	case !c.isReflected():
		return engine.UnwritableError{Reason: errors.New("it is not reflected, so Bevy's protocol cannot touch it")}
	case c.resource && c.info.Crate == "bevy_ecs":
		return errors.New("it is a part of the engine's own bookkeeping")
	case setsValue && !c.info.isConstructible():
		return engine.UnwritableError{Reason: errors.New("reflection hides its fields and it has no default, so the game would panic making one")}
	case setsValue && c.path == childOfPath:
		parent, _ := w.New.(schema.Entity)
		return s.validateParent(s.idOf(w.Entity), parent, newParents)
	}
	_, err := s.requestsFor(w)
	if errors.Is(err, errUnreadable) {
		return engine.UnwritableError{Reason: err}
	}
	return err
}

// validateParent rejects a dead parent, and a cycle, on which Bevy would recurse forever. Writes
// are applied in any order, so a cycle that mixes old and new links is rejected too.
func (s *Session) validateParent(child uint64, parent schema.Entity, newParents map[uint64]uint64) error {
	if _, alive := s.codec.ids.ID(parent); !alive {
		return errors.New("a parent must be a living entity; to have none, remove ChildOf")
	}
	childOf := s.numberOf(childOfPath)
	visited := map[uint64]bool{}
	queue := []uint64{newParents[child]}
	for len(queue) > 0 {
		ancestor := queue[0]
		queue = queue[1:]
		if ancestor == child {
			return errors.New("it would be its own ancestor")
		}
		if visited[ancestor] {
			continue
		}
		visited[ancestor] = true
		if newParent, ok := newParents[ancestor]; ok {
			queue = append(queue, newParent)
		}
		if oldParent, ok := parseWireID(s.cellOf(childOf, ancestor).raw); ok {
			queue = append(queue, fromWireID(oldParent))
		}
	}
	return nil
}
