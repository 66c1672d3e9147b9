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

// sharedPointers has, by component, the pointers that a batch may write through.
type sharedPointers map[int]map[unsafe.Pointer]*sharedValue

// sharedValue is one value, and the entities that point to it.
type sharedValue struct {
	holders int
	writes  int
	first   external.Write
}

// findSharedPointers counts the holders in one pass for each component.
func (s *source) findSharedPointers(writes []external.Write) sharedPointers {
	held := func(id uint64, c int) unsafe.Pointer {
		if v := reflect.ValueOf(s.game.Get(id, c)); v.IsValid() && v.Type().Elem().Size() > 0 {
			return v.UnsafePointer()
		}
		return nil
	}
	found := sharedPointers{}
	for _, w := range writes {
		c := w.Component - len(s.resources)
		if w.IsDespawn() || c < 0 || !s.traits(c).pointer || !w.New.Has(w.Slot) || !s.game.Alive(w.ID) {
			continue
		}
		if p := held(w.ID, c); p != nil {
			if found[c] == nil {
				found[c] = map[unsafe.Pointer]*sharedValue{}
			}
			found[c][p] = &sharedValue{}
		}
	}
	for c, shares := range found {
		for id := range s.ids.All {
			if !s.game.Alive(id) {
				continue
			}
			if share := shares[held(id, c)]; share != nil {
				share.holders++
			}
		}
	}
	return found
}

// writePointer gives a value to a component that the entity holds, or will hold, by a pointer.
//
// It goes through the pointer if it was read from there, as the game's own code would
// write it. A value from elsewhere, such as one from before a system swapped two
// sprites, must not land in what others use: the entity is pointed to a copy.
func (s writer) writePointer(w external.Write, c int, now reflect.Value) error {
	l, origin := w.New.Layout, w.New.Origin(w.Slot)
	if !now.IsValid() && !w.Revert {
		return s.game.Set(w.ID, c, valueToWrite(w, s.defaultValue(c, l.Go)).Interface())
	}
	v := valueToWrite(w, now)
	if now.IsValid() {
		share := s.shared[c][now.UnsafePointer()]
		shared, preset := share != nil && share.holders > 1, origin == nil || s.spawned[w.ID]
		switch same := l.Equal(now.Elem(), v.Elem()); {
		case shared && preset && same:
			return nil
		case preset && !shared, !preset && origin == now.UnsafePointer():
			if err := s.recordSharedWrite(share, w); err != nil {
				return err
			}
			return s.game.Set(w.ID, c, v.Interface())
		}
	}
	if w.Revert && origin != nil {
		v = reflect.NewAt(l.Go, origin) // nothing has run since it was taken off
	}
	return s.game.(adapter).setPointer(w.ID, c, v)
}

// recordSharedWrite refuses a write that would undo that of another holder.
func (s writer) recordSharedWrite(share *sharedValue, w external.Write) error {
	if share == nil || w.Revert {
		return nil
	}
	share.writes++
	if share.writes == 1 {
		share.first = w
	} else if first := share.first; !w.New.Layout.Equal(first.New.Value(first.Slot), w.New.Value(w.Slot)) {
		return external.RefusedError{Reason: fmt.Errorf("it points to the same value as %s, so the two cannot differ", s.ids.Format(s.ids.Handle(first.ID)))}
	}
	return nil
}

// warnOfSideEffects tells of the entities that changed without being asked to.
func (s sharedPointers) warnOfSideEffects(tell func(string)) {
	for _, c := range slices.Sorted(maps.Keys(s)) {
		others, name := 0, ""
		for _, share := range s[c] {
			if share.writes > 0 {
				others, name = others+share.holders-share.writes, share.first.New.Layout.Name
			}
		}
		if others > 0 {
			tell(fmt.Sprintf("the game shares this %s by pointer, so %s changed with it", names.Quote(name), names.Count(others, "other entity")))
		}
	}
}
