package host

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
)

// sharedPointers holds, for each of the game's components, the pointers that a batch may write
// through. Several entities may hold the same pointer, and a write through it changes them all.
type sharedPointers map[int]map[unsafe.Pointer]*sharedValue

// sharedValue tracks the value that one pointer points to.
type sharedValue struct {
	// holders counts the entities that hold the pointer.
	holders int
	// writes counts the batch's writes through the pointer, and first is the earliest of them.
	writes int
	first  external.Write
}

// findSharedPointers finds the pointers that the writes may go through, and counts the holders of
// each. It makes one pass over the entities for each component.
func (s *source) findSharedPointers(writes []external.Write) sharedPointers {
	found := sharedPointers{}
	for _, w := range writes {
		if w.IsDespawn() {
			continue
		}
		c := s.bindings[w.Component].c
		setsComponent := c >= 0 && w.New.Has(w.Slot)
		if !setsComponent || !s.traits(c).pointer || !s.game.Alive(w.ID) {
			continue
		}
		if p := s.heldPointer(w.ID, c); p != nil {
			if found[c] == nil {
				found[c] = map[unsafe.Pointer]*sharedValue{}
			}
			found[c][p] = &sharedValue{}
		}
	}

	for c, values := range found {
		for id := range s.ids.All {
			if !s.game.Alive(id) {
				continue
			}
			if shared := values[s.heldPointer(id, c)]; shared != nil {
				shared.holders++
			}
		}
	}
	return found
}

// heldPointer returns the pointer by which an entity holds component c, or nil. It returns nil for a
// type of size zero, whose values may have the same address without being shared.
func (s *source) heldPointer(id uint64, c int) unsafe.Pointer {
	if v := reflect.ValueOf(s.game.Get(id, c)); v.IsValid() && v.Type().Elem().Size() > 0 {
		return v.UnsafePointer()
	}
	return nil
}

// writePointer sets a component that entities hold by pointer. current is the entity's pointer, or
// the zero Value if it has none.
//
// A value that was read through the current pointer is written back through it, as the game's own
// code would do. A value from elsewhere, such as one from before a system swapped two sprites, must
// not overwrite what other entities use. The entity then gets a new pointer instead.
func (b writeBatch) writePointer(w external.Write, c int, current reflect.Value) error {
	if !current.IsValid() && !w.Revert {
		return b.addComponent(w, c)
	}
	l := w.New.Layout
	origin := w.New.Origin(w.Slot)
	v := valueToWrite(w, current)

	if current.IsValid() {
		shared := b.shared[c][current.UnsafePointer()]
		hasOtherHolders := shared != nil && shared.holders > 1
		writeThrough := origin == current.UnsafePointer()
		if origin == nil || b.spawned[w.ID] {
			// The value was not read from this entity, so its origin does not decide. The entity
			// keeps its pointer unless a write through it would change other entities.
			if hasOtherHolders && l.Equal(current.Elem(), v.Elem()) {
				return nil
			}
			writeThrough = !hasOtherHolders
		}
		if writeThrough {
			if err := b.recordSharedWrite(shared, w); err != nil {
				return err
			}
			return b.store(w, v, current, func() error { return b.game.Set(w.ID, c, v.Interface()) })
		}
	}

	if w.Revert && origin != nil {
		// The game has not run since the failed commit took this pointer away, so it is safe to reuse.
		v = reflect.NewAt(l.Go, origin)
	}
	return b.store(w, v, reflect.Value{}, func() error { return b.game.(adapter).setPointer(w.ID, c, v) })
}

// recordSharedWrite counts a write through a pointer. It refuses the write if the batch has already
// stored a different value through that pointer, for another entity.
func (b writeBatch) recordSharedWrite(shared *sharedValue, w external.Write) error {
	if shared == nil || w.Revert {
		return nil
	}
	shared.writes++
	if shared.writes == 1 {
		shared.first = w
		return nil
	}
	first := shared.first
	if w.New.Layout.Equal(first.New.Value(first.Slot), w.New.Value(w.Slot)) {
		return nil
	}
	other := b.ids.Format(b.ids.Handle(first.ID))
	reason := fmt.Errorf("it points to the same value as %s, so the two cannot differ", other)
	return external.RefusedError{Reason: reason}
}

// warnOfSideEffects warns about the entities that changed only because they share a pointer with
// an entity that was edited.
func (s sharedPointers) warnOfSideEffects(warn func(string)) {
	for _, c := range slices.Sorted(maps.Keys(s)) {
		var others int
		var name string
		for _, shared := range s[c] {
			if shared.writes > 0 {
				others += shared.holders - shared.writes
				name = shared.first.New.Layout.Name
			}
		}
		if others > 0 {
			warn(fmt.Sprintf("the game shares this %s by pointer, so %s changed with it",
				names.Quote(name), names.Count(others, "other entity")))
		}
	}
}
