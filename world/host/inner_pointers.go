package host

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file writes the pointers inside a component. The game may hold such a pointer elsewhere, so a
// write goes through the pointer and does not replace it.

// pointerUse counts the holders of the pointers inside one component, and a batch's writes through them.
type pointerUse struct {
	name    string
	holders map[unsafe.Pointer]int
	writes  map[unsafe.Pointer]int
}

// store writes the Go value that v points to, by calling set. current points to the game's present
// value, or is the zero Value. Nothing is written through a pointer unless set succeeds.
func (b writeBatch) store(w external.Write, v, current reflect.Value, set func() error) error {
	if !w.New.Layout.HasPointers() || w.Revert {
		return set()
	}
	if current.IsValid() {
		// The game may reuse the memory that Get returned, and set overwrites it.
		held := reflect.New(w.New.Layout.Go).Elem()
		held.Set(current.Elem())
		current = held
	}
	plan := column.PointerPlan{Restoring: b.restoring}
	plan.MayShare = func(origin unsafe.Pointer) bool {
		// A clone shares what several entities share already, and copies what is its original's own.
		return !b.spawned[w.ID] || b.pointerUseOf(w).holders[origin] != 1
	}
	plan.Prepare(v.Elem(), current, w.New, w.Slot)
	if err := set(); err != nil {
		return err
	}
	for _, write := range plan.Writes {
		if !b.restoring {
			b.pointerUseOf(w).writes[write.Target.Addr().UnsafePointer()]++
		}
		before := reflect.New(write.Target.Type()).Elem()
		before.Set(write.Target)
		b.overwritten = append(b.overwritten, column.PointerWrite{Target: write.Target, Value: before})
		write.Target.Set(write.Value)
	}
	return nil
}

// revertPointerWrites puts back what a failed commit has written through pointers.
func (s *source) revertPointerWrites() {
	for _, write := range slices.Backward(s.overwritten) {
		write.Target.Set(write.Value)
	}
	s.overwritten = nil
}

// pointerUseOf returns the counts for the component that w writes. Its first call for a component
// makes a pass over the entities.
func (b writeBatch) pointerUseOf(w external.Write) *pointerUse {
	if use := b.pointerUses[w.Component]; use != nil {
		return use
	}
	l := w.New.Layout
	use := &pointerUse{name: l.Name, holders: map[unsafe.Pointer]int{}, writes: map[unsafe.Pointer]int{}}
	b.pointerUses[w.Component] = use
	if l.Resource {
		return use
	}
	for id := range b.ids.All {
		if b.spawned[id] || !b.game.Alive(id) {
			continue
		}
		if v, err := b.get(id, b.bindings[w.Component].c, reflect.PointerTo(l.Go)); err == nil && v.IsValid() {
			column.EachPointer(l.Type, v.Elem(), func(_ *schema.Type, pointer reflect.Value) {
				use.holders[pointer.UnsafePointer()]++
			})
		}
	}
	return use
}

// warnOfSharedTargets warns if a write through a pointer has also changed entities that were not edited.
func (b writeBatch) warnOfSharedTargets() {
	for _, n := range slices.Sorted(maps.Keys(b.pointerUses)) {
		use := b.pointerUses[n]
		others := 0
		for pointer, writes := range use.writes {
			others = max(others, use.holders[pointer]-writes)
		}
		if others > 0 {
			b.warn(fmt.Sprintf("the game shares a part of this %s by pointer, so %s changed with it",
				names.Quote(use.name), names.Count(others, "other entity")))
		}
	}
}
