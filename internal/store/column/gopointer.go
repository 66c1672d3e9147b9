package column

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// A copy of a game's component has pointers of its own, so that it keeps the values of its time. The
// game, however, may hold the original pointers elsewhere. This file remembers where each copied
// pointer came from, and puts the game's pointers back into a value that is about to be written.

// hasPointers reports whether a Go value of t can contain a pointer that the schema follows.
func hasPointers(t *schema.Type) bool {
	switch {
	case t.Kind == schema.KindOptional, t.Held != nil:
		return true
	case t.Elem != nil:
		return hasPointers(t.Elem)
	case t.Kind == schema.KindStruct:
		return slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return hasPointers(f.Type) })
	}
	return false
}

// HasPointers reports whether l is a game's own component, with pointers that the schema follows.
func (l *Layout) HasPointers() bool { return l.hasPointers }

// EachPointer calls visit with each non-nil pointer that the schema follows in the addressable v,
// and with the type that it points to. It does not look inside maps, whose order is not fixed.
func EachPointer(t *schema.Type, v reflect.Value, visit func(target *schema.Type, pointer reflect.Value)) {
	switch {
	case t.Kind == schema.KindOptional && !v.IsNil():
		visit(t.Elem, v)
		EachPointer(t.Elem, v.Elem(), visit)
	case t.Held != nil && !v.IsNil():
		heldType, held := heldValue(t, v)
		EachPointer(heldType, held, visit)
	case (t.Kind == schema.KindList || t.Kind == schema.KindArray) && hasPointers(t.Elem):
		for i := range v.Len() {
			EachPointer(t.Elem, v.Index(i), visit)
		}
	case t.Kind == schema.KindStruct:
		for i := range t.Fields {
			EachPointer(t.Fields[i].Type, settableField(v, &t.Fields[i]), visit)
		}
	}
}

// ReferencedBytes estimates the memory that a copy of the addressable v would take, besides v itself.
func ReferencedBytes(t *schema.Type, v reflect.Value) int { return referencedBytes(t, v) }

// pointersOf returns the pointers in the value in slot, in the order of [EachPointer].
func (p *Page) pointersOf(slot int) (pointers []unsafe.Pointer) {
	EachPointer(p.Layout.Type, p.Value(slot), func(_ *schema.Type, pointer reflect.Value) {
		pointers = append(pointers, pointer.UnsafePointer())
	})
	return pointers
}

// inheritPointerOrigins notes that the value in slot is a copy of the one that src has in the slot from.
func (p *Page) inheritPointerOrigins(slot int, src *Page, from int, deepCopy bool) {
	origins := src.pointerOrigins[from]
	if origins == nil && deepCopy {
		origins = src.pointersOf(from)
	}
	if origins == nil {
		delete(p.pointerOrigins, slot)
		return
	}
	if p.pointerOrigins == nil {
		p.pointerOrigins = map[int][]unsafe.Pointer{}
	}
	p.pointerOrigins[slot] = origins
}

// PointerPlan puts the game's own pointers into a value that is about to be written.
type PointerPlan struct {
	// Restoring is set if the value comes from history. It is then never written through a pointer
	// other than the one that it was read from.
	Restoring bool
	// MayShare reports whether the value may take back a pointer that it was copied from, and whose
	// target is still equal to the copy.
	MayShare func(origin unsafe.Pointer) bool
	// Writes lists what must be stored through the game's pointers, once the value has been written.
	Writes []PointerWrite

	// origins maps each pointer of the staged row to the game's pointer that it was copied from.
	origins map[unsafe.Pointer]unsafe.Pointer
}

// PointerWrite stores Value in the addressable Target.
type PointerWrite struct{ Target, Value reflect.Value }

// Prepare replaces the pointers in out, which is the Go value to be written for the row that staged
// has in slot. current is the game's present value, or the zero Value. It changes nothing of the game's.
func (plan *PointerPlan) Prepare(out, current reflect.Value, staged *Page, slot int) {
	if origins := staged.pointerOrigins[slot]; origins != nil {
		copies := staged.pointersOf(slot)
		plan.origins = make(map[unsafe.Pointer]unsafe.Pointer, len(copies))
		for i := range min(len(copies), len(origins)) {
			plan.origins[copies[i]] = origins[i]
		}
	}
	plan.visit(staged.Layout.Type, out, current, staged.Value(slot))
}

// visit walks the three values together. out and staged are equal, and current may be the zero Value.
func (plan *PointerPlan) visit(t *schema.Type, out, current, staged reflect.Value) {
	if !hasPointers(t) {
		return
	}
	switch t.Kind {
	case schema.KindOptional:
		plan.visitPointer(t, out, current, staged)
	case schema.KindAny:
		plan.visitInterface(t, out, current, staged)
	case schema.KindStruct:
		for i := range t.Fields {
			f := &t.Fields[i]
			var currentField reflect.Value
			if current.IsValid() {
				currentField = settableField(current, f)
			}
			plan.visit(f.Type, settableField(out, f), currentField, settableField(staged, f))
		}
	case schema.KindList, schema.KindArray:
		plan.visitItems(t, out, current, staged)
	case schema.KindMap:
		plan.visitEntries(t, out, current, staged)
	}
}

func (plan *PointerPlan) visitPointer(t *schema.Type, out, current, staged reflect.Value) {
	if out.IsNil() || staged.IsNil() {
		return
	}
	var held unsafe.Pointer
	if current.IsValid() {
		held = current.UnsafePointer()
	}
	origin := plan.origins[staged.UnsafePointer()]
	if origin != nil && origin != held {
		// The game has pointed elsewhere since, and that target must be left alone.
		original := reflect.NewAt(out.Type().Elem(), origin)
		if equalGo(t.Elem, original.Elem(), out.Elem()) && plan.MayShare(origin) {
			out.Set(original)
		} else if out.UnsafePointer() != held {
			plan.visit(t.Elem, out.Elem(), reflect.Value{}, staged.Elem())
		}
		return
	}
	if held == nil || (plan.Restoring && origin == nil) {
		return
	}
	if out.UnsafePointer() != held {
		plan.visit(t.Elem, out.Elem(), current.Elem(), staged.Elem())
		plan.Writes = append(plan.Writes, PointerWrite{Target: current.Elem(), Value: out.Elem()})
		out.Set(current)
	}
}

func (plan *PointerPlan) visitInterface(t *schema.Type, out, current, staged reflect.Value) {
	if out.IsNil() || staged.IsNil() {
		return
	}
	if out.Elem().Type() != staged.Elem().Type() {
		out.Set(staged) // A plain number or string does not say which Go type it had.
	}
	heldType, held := heldValue(t, out)
	var currentHeld reflect.Value
	if current.IsValid() && !current.IsNil() && current.Elem().Type() == held.Type() {
		currentHeld = addressableCopy(current.Elem())
	}
	plan.visit(heldType, held, currentHeld, addressableCopy(staged.Elem()))
	out.Set(held)
}

func (plan *PointerPlan) visitItems(t *schema.Type, out, current, staged reflect.Value) {
	if t.Kind == schema.KindList && current.IsValid() && out.UnsafePointer() == current.UnsafePointer() {
		return // The list is the game's own, and has not changed.
	}
	// If items have come or gone, a position no longer says which item is which.
	paired := current.IsValid() && current.Len() == out.Len()
	for i := range min(out.Len(), staged.Len()) {
		var currentItem reflect.Value
		if paired {
			currentItem = current.Index(i)
		}
		plan.visit(t.Elem, out.Index(i), currentItem, staged.Index(i))
	}
}

func (plan *PointerPlan) visitEntries(t *schema.Type, out, current, staged reflect.Value) {
	if !current.IsValid() || out.UnsafePointer() == current.UnsafePointer() {
		return
	}
	for _, key := range out.MapKeys() {
		currentEntry, stagedEntry := current.MapIndex(key), staged.MapIndex(key)
		if currentEntry.IsValid() && stagedEntry.IsValid() {
			entry := addressableCopy(out.MapIndex(key))
			plan.visit(t.Elem, entry, addressableCopy(currentEntry), addressableCopy(stagedEntry))
			out.SetMapIndex(key, entry)
		}
	}
}

// Unshare replaces the slices, maps and pointers in the addressable Go value v by copies.
func (l *Layout) Unshare(v reflect.Value) { unshare(l.Type, v) }
