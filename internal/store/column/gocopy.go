package column

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// The functions in this file copy, compare and measure Go values. They follow the schema rather
// than the Go type, so they go only as deep as a user can see. An opaque value is copied and
// compared shallowly, like a pointer.

// isPointerFree reports whether t consists only of booleans and numbers.
func isPointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPointerFree(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isPointerFree(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}

// hasReferences reports whether a Go value of t contains a slice, map or pointer that the schema
// describes.
func hasReferences(t *schema.Type) bool {
	switch t.Kind {
	case schema.KindList, schema.KindMap, schema.KindOptional:
		return true
	case schema.KindAny:
		return t.Held != nil
	case schema.KindArray:
		return hasReferences(t.Elem)
	case schema.KindStruct:
		return slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return hasReferences(f.Type) })
	}
	return false
}

// unshare replaces the slices, maps and pointers in the addressable v by copies.
func unshare(t *schema.Type, v reflect.Value) {
	switch t.Kind {
	case schema.KindAny:
		if t.Held != nil {
			unshareInterface(t, v)
		}
	case schema.KindOptional:
		if !v.IsNil() {
			target := addressableCopy(v.Elem())
			unshare(t.Elem, target)
			v.Set(target.Addr())
		}
	case schema.KindList, schema.KindArray:
		if t.Kind == schema.KindList && !v.IsNil() {
			fresh := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			reflect.Copy(fresh, v)
			v.Set(fresh)
		}
		if hasReferences(t.Elem) {
			for i := range v.Len() {
				unshare(t.Elem, v.Index(i))
			}
		}
	case schema.KindMap:
		if v.IsNil() {
			return
		}
		fresh := reflect.MakeMapWithSize(v.Type(), v.Len())
		for it := v.MapRange(); it.Next(); {
			member := addressableCopy(it.Value())
			unshare(t.Elem, member)
			fresh.SetMapIndex(it.Key(), member)
		}
		v.Set(fresh)
	case schema.KindStruct:
		for i := range t.Fields {
			unshare(t.Fields[i].Type, settableField(v, &t.Fields[i]))
		}
	}
}

// restoreGo makes dst a deep copy of src. Slices, maps and pointers of dst that are already equal
// to those of src are kept, because the game may hold other references to them.
func restoreGo(t *schema.Type, dst, src reflect.Value) {
	if hasReferences(t) && t.Kind != schema.KindStruct && equalGo(t, dst, src) {
		return
	}
	was := addressableCopy(dst)
	dst.Set(src)
	if t.Kind != schema.KindStruct {
		unshare(t, dst)
		return
	}
	for i := range t.Fields {
		if f := &t.Fields[i]; hasReferences(f.Type) {
			settableField(dst, f).Set(settableField(was, f))
			restoreGo(f.Type, settableField(dst, f), settableField(src, f))
		}
	}
}

// equalGo reports whether two addressable Go values of type t are equal.
func equalGo(t *schema.Type, a, b reflect.Value) bool {
	switch {
	case a.Kind() == reflect.String:
		return a.String() == b.String()
	case t.Held != nil:
		return equalInterfaces(t, a, b)
	case t.Kind == schema.KindOptional && a.UnsafePointer() == b.UnsafePointer():
		return true
	case t.Kind == schema.KindOptional:
		return !a.IsNil() && !b.IsNil() && equalGo(t.Elem, a.Elem(), b.Elem())
	case t.Kind == schema.KindList, t.Kind == schema.KindArray:
		return equalItems(t.Elem, a, b)
	case t.Kind == schema.KindMap:
		return equalMaps(t.Elem, a, b)
	case t.Kind == schema.KindStruct:
		for i := range t.Fields {
			if f := &t.Fields[i]; !equalGo(f.Type, settableField(a, f), settableField(b, f)) {
				return false
			}
		}
		return true
	}
	return bytes.Equal(rawBytes(a, 1), rawBytes(b, 1))
}

// equalMaps compares two Go maps. An entry whose key contains a NaN cannot be looked up, so such
// entries are only counted.
func equalMaps(elem *schema.Type, a, b reflect.Value) bool {
	if a.Len() != b.Len() {
		return false
	}
	nanKeys := 0
	for it := a.MapRange(); it.Next(); {
		switch other := b.MapIndex(it.Key()); {
		case !other.IsValid() && !a.MapIndex(it.Key()).IsValid():
			nanKeys++
		case !other.IsValid() || !equalGo(elem, addressableCopy(it.Value()), addressableCopy(other)):
			return false
		}
	}
	for it := b.MapRange(); nanKeys > 0 && it.Next(); {
		if !b.MapIndex(it.Key()).IsValid() {
			nanKeys--
		}
	}
	return nanKeys == 0
}

func equalItems(elem *schema.Type, a, b reflect.Value) bool {
	n := a.Len()
	switch {
	case n != b.Len():
		return false
	case n > 0 && isPointerFree(a.Type().Elem()):
		return bytes.Equal(rawBytes(a.Index(0), n), rawBytes(b.Index(0), n))
	}
	for i := range n {
		if !equalGo(elem, a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}

// rawBytes returns the memory of n consecutive values, starting at the addressable v.
func rawBytes(v reflect.Value, n int) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()*uintptr(n))
}

// referencedBytes estimates the bytes that v refers to.
func referencedBytes(t *schema.Type, v reflect.Value) (total int) {
	switch t.Kind {
	case schema.KindString:
		return v.Len()
	case schema.KindAny:
		if t.Held != nil && !v.IsNil() {
			heldType, held := heldValue(t, v)
			return int(held.Type().Size()) + referencedBytes(heldType, held)
		}
	case schema.KindOptional:
		if !v.IsNil() {
			return int(v.Type().Elem().Size()) + referencedBytes(t.Elem, v.Elem())
		}
	case schema.KindList, schema.KindArray:
		if t.Kind == schema.KindList {
			total = v.Len() * int(v.Type().Elem().Size())
		}
		if !isPointerFree(v.Type().Elem()) {
			for i := range v.Len() {
				total += referencedBytes(t.Elem, v.Index(i))
			}
		}
	case schema.KindMap:
		total = 2 * v.Len() * int(v.Type().Key().Size()+v.Type().Elem().Size())
		for it := v.MapRange(); it.Next(); {
			total += referencedBytes(t.Elem, addressableCopy(it.Value()))
		}
	case schema.KindStruct:
		for i := range t.Fields {
			total += referencedBytes(t.Fields[i].Type, settableField(v, &t.Fields[i]))
		}
	}
	return total
}
