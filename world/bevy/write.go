package bevy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// A component is written by inserting it whole. Mutating one panics the game if
// its entity has just died or its type is immutable, and so does reparenting;
// an insert fails with an error.

// Spawn implements [external.Distant].
func (s *source) Spawn(ctx context.Context, n int) (ids []uint64, err error) {
	for _, r := range s.volley(ctx, slices.Repeat([]request{ask("world.spawn_entity", members{"components": members{}})}, n)) {
		var got row
		if bad := r.into(&got); bad != nil {
			err = bad
			continue
		}
		ids = append(ids, flip(got.Entity))
		s.listings[flip(got.Entity)] = listing{during: s.view}
	}
	return ids, err
}

// Validate implements [external.Distant].
func (s *source) Validate(ctx context.Context, writes []external.Write) ([]error, error) {
	var doomed []uint64
	moves := map[uint64]uint64{} // to new parents
	for _, w := range writes {
		if w.IsDespawn() {
			doomed = append(doomed, w.ID)
		} else if parent, _ := w.New.Get(w.Slot, column.Whole).(schema.Entity); w.Component == s.number(childOfPath) && parent != 0 {
			moves[w.ID], _ = s.ids.ID(parent)
		}
	}
	err := s.list(ctx, doomed)
	c := []int{s.number(childOfPath)}
	if len(moves) > 0 && err == nil {
		_, _, err = s.Select(ctx, c, c)
	}
	faults := make([]error, len(writes))
	for i, w := range writes {
		faults[i] = s.vet(w, moves)
	}
	return faults, err
}

func (s *source) vet(w external.Write, moves map[uint64]uint64) error {
	if w.IsDespawn() {
		if s.listings[w.ID].machinery {
			return errors.New("it is one of the engine's systems or observers")
		}
		return nil
	}
	c := s.components[w.Component]
	v := w.New.Get(w.Slot, column.Whole)
	switch {
	case c.derived():
		return external.UnwritableError{Reason: errors.New("the engine keeps it in step with a relationship such as ChildOf; change that"), Derived: true}
	case c.info == nil:
		return external.UnwritableError{Reason: errors.New("it is not reflected, so Bevy's protocol cannot touch it")}
	case c.resource && c.info.Crate == "bevy_ecs":
		return errors.New("it is a part of the engine's own bookkeeping")
	case w.New.Has(w.Slot) && !c.info.constructible():
		return external.UnwritableError{Reason: errors.New("reflection hides its fields and it has no default, so the game would panic making one")}
	case c.path == childOfPath && w.New.Has(w.Slot):
		return s.vetParent(w.ID, v, moves)
	}
	_, err := s.requests(w)
	if errors.Is(err, errUnreadable) {
		return external.UnwritableError{Reason: err}
	}
	return err
}

// vetParent refuses a loop, in which the engine would recurse without end. The
// writes land in any order, so that goes for a loop of old and new links too.
func (s *source) vetParent(child uint64, v any, moves map[uint64]uint64) error {
	parent, _ := v.(schema.Entity)
	if _, alive := s.ids.ID(parent); !alive {
		return errors.New("a parent must be a living entity; to have none, remove ChildOf")
	}
	seen := map[uint64]bool{}
	for above := []uint64{moves[child]}; len(above) > 0; above = above[1:] {
		id := above[0]
		if id == child {
			return errors.New("it would be its own ancestor")
		} else if seen[id] {
			continue
		}
		seen[id] = true
		if next, ok := moves[id]; ok {
			above = append(above, next)
		}
		if next, ok := entityOf(s.cell(s.number(childOfPath), id).raw); ok {
			above = append(above, flip(next))
		}
	}
	return nil
}

// requests returns what makes a write.
func (s *source) requests(w external.Write) ([]request, error) {
	if w.IsDespawn() {
		return []request{ask("world.despawn_entity", members{"entity": flip(w.ID)})}, nil
	}
	c := s.components[w.Component]
	switch has := w.New.Has(w.Slot); {
	case !has && c.resource:
		return []request{ask("world.remove_resources", members{"resource": c.path})}, nil
	case !has:
		return []request{ask("world.remove_components", members{"entity": flip(w.ID), "components": []string{c.path}})}, nil
	}
	v := w.New.Get(w.Slot, column.Whole)
	if c.resource && w.Old.Has(w.Slot) && (c.info.Component == nil || c.info.Component.Mutable) {
		if some, ok := s.mutations(c, c.shape, "", w.Old.Get(w.Slot, column.Whole), v); ok {
			return some, nil
		}
	}
	raw, err := s.encode(c.shape, v)
	if err != nil {
		return nil, err
	} else if c.resource {
		return []request{ask("world.insert_resources", members{"resource": c.path, "value": raw})}, nil
	}
	return []request{ask("world.insert_components", members{"entity": flip(w.ID), "components": members{c.path: raw}})}, nil
}

// mutations sets just the scalars of a resource that differ, which leaves the game
// the rest. It reports false if more differs: a mutation merges lists and maps.
func (s *source) mutations(c *component, sh *shape, path string, old, now any) (all []request, ok bool) {
	path += sh.steps
	switch {
	case schema.Equal(old, now):
		return nil, true
	case sh.form <= entityForm && !sh.own:
		raw, err := s.encode(sh, now)
		return []request{ask("world.mutate_resources", members{"resource": c.path, "path": path, "value": raw})}, err == nil
	case sh.form != flatForm && (sh.form != structForm || sh.own):
		return nil, false
	}
	for i, part := range sh.parts {
		some, ok := s.mutations(c, part, path+"."+sh.Fields[i].Name, old.(*schema.Object).Values[i], now.(*schema.Object).Values[i])
		all = append(all, some...)
		if !ok {
			return nil, false
		}
	}
	return all, true
}

// Apply implements [external.Distant]. What one entity gains goes in one request, so that the game sees all of it or,
// unless it refuses a part, none.
func (s *source) Apply(ctx context.Context, writes []external.Write) []error {
	var requests []request
	faults, parts, inserts := make([]error, len(writes)), make([][]int, len(writes)), map[uint64]int{}
	for i, w := range writes {
		var some []request
		some, faults[i] = s.requests(w)
		for _, r := range some {
			at := len(requests)
			if gained, isInsert := r.Params["components"].(members); !isInsert {
				requests = append(requests, r)
			} else if first, ok := inserts[w.ID]; ok {
				path := s.components[w.Component].path
				at, requests[first].Params["components"].(members)[path] = first, gained[path]
			} else {
				inserts[w.ID], requests = at, append(requests, r)
			}
			parts[i] = append(parts[i], at)
		}
	}
	replies := s.volley(ctx, requests)
	var again []request // the parts of a refused insert, to learn which is at fault
	var whose []int
	for i, w := range writes {
		for _, at := range parts[i] {
			faults[i] = cmp.Or(faults[i], outcome(replies[at], len(parts[i]) == 1))
			if gained, _ := requests[at].Params["components"].(members); len(gained) > 1 && replies[at].Refusal != nil && !replies[at].refused(codeNoEntity) {
				alone, _ := s.requests(w) // it was made once already
				again, whose = append(again, alone[0]), append(whose, i)
			}
		}
	}
	for j, r := range s.volley(ctx, again) {
		faults[whose[j]] = outcome(r, true)
	}
	return faults
}

// outcome returns the fault of a write, given the reply to the whole of it or to a part.
func outcome(r reply, whole bool) error {
	switch {
	case r.refused(codeNoEntity):
		return external.ErrDead
	case r.Refusal != nil && whole:
		return external.RefusedError{Reason: r.Refusal}
	case r.failure != nil:
		return external.UnconfirmedError{Reason: r.failure}
	}
	return r.err()
}
