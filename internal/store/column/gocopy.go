package column

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// Copying and comparing follow the schema, not the Go type: they go as deep as
// a user can see, and treat what is opaque as a bare pointer.

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}

func isDeep(t *schema.Type) bool {
	switch t.Kind {
	case schema.KindList, schema.KindMap, schema.KindOptional:
		return true
	case schema.KindArray:
		return isDeep(t.Elem)
	case schema.KindStruct:
		return slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return isDeep(f.Type) })
	}
	return false
}

// unshare replaces the slices, maps and pointers in the addressable v by copies.
func unshare(t *schema.Type, v reflect.Value) {
	switch t.Kind {
	case schema.KindOptional:
		if !v.IsNil() {
			target := addressable(v.Elem())
			unshare(t.Elem, target)
			v.Set(target.Addr())
		}
	case schema.KindList, schema.KindArray:
		if t.Kind == schema.KindList && !v.IsNil() {
			fresh := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			reflect.Copy(fresh, v)
			v.Set(fresh)
		}
		if isDeep(t.Elem) {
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
			member := addressable(it.Value())
			unshare(t.Elem, member)
			fresh.SetMapIndex(it.Key(), member)
		}
		v.Set(fresh)
	case schema.KindStruct:
		for i := range t.Fields {
			unshare(t.Fields[i].Type, field(v, &t.Fields[i]))
		}
	}
}

// restoreGo makes dst a copy of src that shares nothing with it. The slices, maps
// and pointers of dst that are equal already stay, since the game may share them.
func restoreGo(t *schema.Type, dst, src reflect.Value) {
	if isDeep(t) && t.Kind != schema.KindStruct && equalGo(t, dst, src) {
		return
	}
	was := addressable(dst)
	dst.Set(src)
	if t.Kind != schema.KindStruct {
		unshare(t, dst)
		return
	}
	for i := range t.Fields {
		if f := &t.Fields[i]; isDeep(f.Type) {
			field(dst, f).Set(field(was, f))
			restoreGo(f.Type, field(dst, f), field(src, f))
		}
	}
}

// equalGo compares two addressable values.
func equalGo(t *schema.Type, a, b reflect.Value) bool {
	switch {
	case a.Kind() == reflect.String:
		return a.String() == b.String()
	case t.Kind == schema.KindOptional:
		return a.IsNil() == b.IsNil() && (a.IsNil() || equalGo(t.Elem, a.Elem(), b.Elem()))
	case t.Kind == schema.KindList, t.Kind == schema.KindArray:
		return equalItems(t.Elem, a, b)
	case t.Kind == schema.KindMap:
		return equalMaps(t.Elem, a, b)
	case t.Kind == schema.KindStruct:
		for i := range t.Fields {
			if f := &t.Fields[i]; !equalGo(f.Type, field(a, f), field(b, f)) {
				return false
			}
		}
		return true
	}
	return bytes.Equal(memory(a, 1), memory(b, 1))
}

// equalMaps only counts the entries whose keys hold a NaN, since those cannot be looked up.
func equalMaps(elem *schema.Type, a, b reflect.Value) bool {
	if a.Len() != b.Len() {
		return false
	}
	lost := 0
	for it := a.MapRange(); it.Next(); {
		switch other := b.MapIndex(it.Key()); {
		case !other.IsValid() && !a.MapIndex(it.Key()).IsValid():
			lost++
		case !other.IsValid() || !equalGo(elem, addressable(it.Value()), addressable(other)):
			return false
		}
	}
	for it := b.MapRange(); lost > 0 && it.Next(); {
		if !b.MapIndex(it.Key()).IsValid() {
			lost--
		}
	}
	return lost == 0
}

func equalItems(elem *schema.Type, a, b reflect.Value) bool {
	n := a.Len()
	switch {
	case n != b.Len():
		return false
	case n > 0 && isFlat(a.Type().Elem()):
		return bytes.Equal(memory(a.Index(0), n), memory(b.Index(0), n))
	}
	for i := range n {
		if !equalGo(elem, a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}

// memory returns the bytes of n values that start at the addressable v.
func memory(v reflect.Value, n int) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()*uintptr(n))
}

// weighGo estimates the bytes that v refers to.
func weighGo(t *schema.Type, v reflect.Value) (total int) {
	switch t.Kind {
	case schema.KindString:
		return v.Len()
	case schema.KindOptional:
		if !v.IsNil() {
			return int(v.Type().Elem().Size()) + weighGo(t.Elem, v.Elem())
		}
	case schema.KindList, schema.KindArray:
		if t.Kind == schema.KindList {
			total = v.Len() * int(v.Type().Elem().Size())
		}
		if !isFlat(v.Type().Elem()) {
			for i := range v.Len() {
				total += weighGo(t.Elem, v.Index(i))
			}
		}
	case schema.KindMap:
		total = 2 * v.Len() * int(v.Type().Key().Size()+v.Type().Elem().Size())
		for it := v.MapRange(); it.Next(); {
			total += weighGo(t.Elem, it.Value())
		}
	case schema.KindStruct:
		for _, f := range t.Fields {
			total += weighGo(f.Type, v.FieldByIndex(f.GoIndex))
		}
	}
	return total
}
