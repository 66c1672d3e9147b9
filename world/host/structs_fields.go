package host

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/names"
)

// structField describes a field of an entity's struct that is a component.
type structField struct {
	traits
	name string
	// typ is the component's type. For a component that is held by pointer, it is the type pointed to.
	typ    reflect.Type
	offset uintptr
	// tagged is set if the field has an ecs tag.
	tagged bool
}

// fields returns the fields of T that are components.
func (s Structs[T, E]) fields() (fields []structField) {
	entityType := reflect.TypeFor[T]()
	for f := range entityType.Fields() {
		tag := f.Tag.Get("ecs")
		words := strings.Split(tag, ",")
		if words[0] == "-" || f.Name == "_" || s.holdsID(f) {
			continue
		}

		field := structField{name: words[0], typ: f.Type, offset: f.Offset, tagged: tag != ""}
		if field.name == "" || strings.Contains(field.name, "=") {
			field.name = names.LowerCamel(f.Name)
		}
		field.unexported = !f.IsExported() && !field.tagged
		field.opaque = slices.Contains(words[1:], "shared")
		field.pointer = f.Type.Kind() == reflect.Pointer && f.Type.Elem() != entityType && !field.opaque
		if field.pointer {
			field.typ = f.Type.Elem()
		}
		fields = append(fields, field)
	}
	return fields
}

// holdsID reports whether f is an integer field that s.ID reads. It finds out by changing the field
// in a blank entity, and seeing whether the id changes.
func (s Structs[T, E]) holdsID(f reflect.StructField) (holds bool) {
	defer func() { _ = recover() }() // s.ID may panic on a blank entity.
	probe := new(T)
	before := s.ID(probe)
	switch v := reflect.NewAt(f.Type, unsafe.Add(unsafe.Pointer(probe), f.Offset)).Elem(); {
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	}
	return s.ID(probe) != before
}

// markBackPointers makes opaque each untagged pointer field that leads back to the game. If such a
// field were an ordinary component, the whole game would be copied for each entity.
//
// A back pointer's type leads to a collection of entities, but so may the type of an inventory.
// The field therefore stays an ordinary component if the entities are seen not to share its value.
func markBackPointers[T any](fields []structField, entities []*T) {
	for i := range fields {
		f := &fields[i]
		if !f.pointer || f.tagged {
			continue
		}
		reaches := reachesEntityCollection(f.typ, reflect.TypeFor[T](), false, map[reflect.Type]bool{})
		if reaches && !isUnshared(f, entities) {
			f.pointer = false
			f.opaque = true
			f.typ = reflect.PointerTo(f.typ)
		}
	}
}

// reachesEntityCollection reports whether a value of type t can lead to a slice, array or map of
// entities. inCollection says that t is itself the element or key type of a collection.
func reachesEntityCollection(t, entity reflect.Type, inCollection bool, seen map[reflect.Type]bool) bool {
	if t == entity {
		return inCollection
	}
	if t.Kind() == reflect.Pointer {
		return reachesEntityCollection(t.Elem(), entity, inCollection, seen)
	}
	if seen[t] {
		return false
	}
	seen[t] = true

	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return reachesEntityCollection(t.Elem(), entity, true, seen)
	case reflect.Map:
		return reachesEntityCollection(t.Key(), entity, true, seen) ||
			reachesEntityCollection(t.Elem(), entity, true, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if reachesEntityCollection(f.Type, entity, false, seen) {
				return true
			}
		}
	}
	return false
}

// isUnshared reports whether there are several entities, and no two have the same non-nil pointer in f.
func isUnshared[T any](f *structField, entities []*T) bool {
	seen := map[unsafe.Pointer]bool{}
	for _, e := range entities {
		if e == nil {
			continue
		}
		p := *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(e), f.offset))
		if p == nil {
			continue
		}
		if seen[p] {
			return false
		}
		seen[p] = true
	}
	return len(entities) > 1
}
