package host

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/names"
)

// structField is a field of an entity, as a component.
type structField struct {
	traits
	name   string
	typ    reflect.Type // what a pointer points to
	offset uintptr
	tagged bool
}

func (s Structs[T, E]) fields() (fields []structField) {
	t := reflect.TypeFor[T]()
	for f := range t.Fields() {
		tag := f.Tag.Get("ecs")
		words := strings.Split(tag, ",")
		if words[0] == "-" || f.Name == "_" || s.holdsID(f) {
			continue
		}
		c := structField{name: words[0], typ: f.Type, offset: f.Offset, tagged: tag != ""}
		if c.name == "" || strings.Contains(c.name, "=") {
			c.name = names.LowerCamel(f.Name)
		}
		c.unexported, c.opaque = !f.IsExported() && !c.tagged, slices.Contains(words[1:], "shared")
		c.pointer = f.Type.Kind() == reflect.Pointer && f.Type.Elem() != t && !c.opaque
		if c.pointer {
			c.typ = f.Type.Elem()
		}
		fields = append(fields, c)
	}
	return fields
}

// holdsID reports whether f is an integer that ID reads.
func (s Structs[T, E]) holdsID(f reflect.StructField) (holds bool) {
	defer func() { _ = recover() }() // ID may need more of an entity than this has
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

// markBackPointers makes opaque the pointers that lead back to the game, which as
// components would be copied whole for each entity. Its type does not tell such a
// one from an inventory, so it takes entities that do not share it to clear it.
func markBackPointers[T any](fields []structField, entities []*T) {
	for i := range fields {
		f := &fields[i]
		if f.pointer && !f.tagged && reachesEntityCollection(f.typ, reflect.TypeFor[T](), false, map[reflect.Type]bool{}) && !isUnshared(f, entities) {
			f.pointer, f.opaque, f.typ = false, true, reflect.PointerTo(f.typ)
		}
	}
}

// reachesEntityCollection reports whether a t, or a collection of them, can lead to a collection of entities.
func reachesEntityCollection(t, entity reflect.Type, collected bool, seen map[reflect.Type]bool) bool {
	switch k := t.Kind(); {
	case t == entity:
		return collected
	case k == reflect.Pointer:
		return reachesEntityCollection(t.Elem(), entity, collected, seen)
	case seen[t]:
	case k == reflect.Slice, k == reflect.Array:
		seen[t] = true
		return reachesEntityCollection(t.Elem(), entity, true, seen)
	case k == reflect.Map:
		seen[t] = true
		return reachesEntityCollection(t.Key(), entity, true, seen) || reachesEntityCollection(t.Elem(), entity, true, seen)
	case k == reflect.Struct:
		seen[t] = true
		for f := range t.Fields() {
			if reachesEntityCollection(f.Type, entity, false, seen) {
				return true
			}
		}
	}
	return false
}

// isUnshared reports whether there are several entities, and no two have the same pointer in f.
func isUnshared[T any](f *structField, entities []*T) bool {
	held := map[unsafe.Pointer]bool{}
	for _, e := range entities {
		if e == nil {
			continue
		}
		p := *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(e), f.offset))
		if held[p] {
			return false
		}
		held[p] = p != nil
	}
	return len(entities) > 1
}
