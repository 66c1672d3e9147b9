package host

import (
	"reflect"
	"slices"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// heldTypes describes what one interface field holds. It implements [schema.HeldTypes].
type heldTypes struct {
	reach reach
	iface reflect.Type

	mu   sync.Mutex
	seen []heldType
}

// heldType is a Go type that an interface can hold, with its description.
type heldType struct {
	goType reflect.Type
	typ    *schema.Type
}

// TypeOf implements [schema.HeldTypes]. The first value of each Go type decides whether the
// type's pointers are small enough to follow.
func (h *heldTypes) TypeOf(held reflect.Value) *schema.Type {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, known := range h.seen {
		if known.goType == held.Type() {
			return known.typ
		}
	}
	r := h.reach
	typ := r.describeHeld(held.Type())
	if large := largePointers(typ, held); large != nil {
		r.tooLarge = slices.Concat(r.tooLarge, large)
		typ = r.describeHeld(held.Type())
	}
	h.seen = append(h.seen, heldType{held.Type(), typ})
	return typ
}

// describeHeld returns the type of a value in an interface.
func (r reach) describeHeld(t reflect.Type) *schema.Type {
	// As the item of a list, t is described by the rules for a field, and not those for a component.
	list, err := r.rules().FromGo(reflect.SliceOf(t))
	list.Name = "list"
	if err != nil || list.Check() != nil || list.Type.Kind != schema.KindList {
		return &schema.Type{Kind: schema.KindOpaque, Name: t.String()}
	}
	return list.Type.Elem
}

// Seen implements [schema.HeldTypes].
func (h *heldTypes) Seen() (types []*schema.Type) {
	for _, known := range h.known() {
		types = append(types, known.typ)
	}
	return types
}

func (h *heldTypes) known() []heldType {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.seen)
}

// Choose implements [schema.HeldTypes]. It fails the transaction if no type fits.
func (h *heldTypes) Choose(current reflect.Value, v any) (reflect.Type, *schema.Type, any) {
	var firstErr error
	for _, candidate := range h.candidates(current, v) {
		coerced, fits, err := h.coerce(candidate, current, v)
		switch {
		case fits && err == nil:
			return candidate.goType, candidate.typ, coerced
		case fits && firstErr == nil:
			firstErr = err
		}
	}
	if firstErr != nil {
		journal.Fail("%w", firstErr)
	}
	journal.Fail("a %s has not been seen to hold anything like %s", h.iface, schema.Brief(v))
	return nil, nil, nil
}

// candidates lists the types that could hold v, best first: the present one, Go's usual one for a
// value such as v, and then the others that the interface has held.
func (h *heldTypes) candidates(current reflect.Value, v any) (candidates []heldType) {
	add := func(t reflect.Type) {
		candidates = append(candidates, heldType{t, h.TypeOf(reflect.New(t).Elem())})
	}
	if current.IsValid() {
		add(current.Type())
	}
	usual := reflect.TypeOf(v)
	switch v.(type) {
	case int64:
		usual = reflect.TypeFor[int]()
	case *schema.Object, schema.Entity:
		usual = nil
	}
	if usual != nil && usual.Implements(h.iface) {
		add(usual)
	}
	return append(candidates, h.known()...)
}

// coerce converts v for a candidate type. fits is false if v is meant for another type.
func (h *heldTypes) coerce(candidate heldType, current reflect.Value, v any) (coerced any, fits bool, err error) {
	if candidate.typ.Required().Kind != schema.KindStruct {
		coerced, err = candidate.typ.Coerce(v)
		return coerced, candidate.typ.Kind != schema.KindOpaque, err
	}
	given, isObject := v.(*schema.Object)
	if !isObject {
		return nil, false, nil
	}
	isCurrent := current.IsValid() && current.Type() == candidate.goType
	i := given.Index(column.TypeKey(candidate.typ))
	if (i < 0 && !isCurrent) || (i >= 0 && given.Values[i] != candidate.goType.String()) {
		return nil, false, nil
	}
	if i >= 0 {
		given = &schema.Object{
			Keys:   slices.Delete(slices.Clone(given.Keys), i, i+1),
			Values: slices.Delete(slices.Clone(given.Values), i, i+1),
		}
	}
	var old any
	if isCurrent {
		old = h.reach.readOnlyBase(candidate.typ, current)
	}
	coerced, err = candidate.typ.Assign(old, given)
	return coerced, true, err
}
