package column

import (
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/ecsctl/ecsctl/schema"
)

// toGo stores value, which must already be coerced to t, in the addressable v. A slice, map or
// pointer is replaced by a new one if anything in it changes, and is otherwise left alone. Struct
// fields that t does not list are left alone too.
func (c converter) toGo(t *schema.Type, v reflect.Value, value any) {
	if t.Held != nil {
		c.interfaceToGo(t, v, value)
		return
	}
	switch t.Kind {
	case schema.KindOptional, schema.KindList, schema.KindMap, schema.KindEntity:
		if surelyEqual(value, c.fromGo(t, v)) {
			return
		}
	}
	if value == nil {
		v.SetZero()
		return
	}
	switch t.Kind {
	case schema.KindEntity:
		if v.Type() == entityType {
			v.SetUint(uint64(value.(schema.Entity)))
		} else {
			c.refs.Refer(v, value.(schema.Entity))
		}
	case schema.KindOptional:
		pointer := reflect.New(v.Type().Elem())
		if !v.IsNil() {
			pointer.Elem().Set(v.Elem())
		}
		c.toGo(t.Elem, pointer.Elem(), value)
		v.Set(pointer)
	case schema.KindAny:
		v.Set(reflect.ValueOf(value))
	case schema.KindEnum:
		enumToGo(t, v, value.(string))
	case schema.KindList, schema.KindArray:
		items := value.([]any)
		if t.Kind == schema.KindList {
			v.Set(c.resized(t.Elem, v, items))
		}
		for i, item := range items {
			c.toGo(t.Elem, v.Index(i), item)
		}
	case schema.KindMap:
		c.mapToGo(t, v, value.(*schema.Object))
	case schema.KindStruct:
		for i, member := range value.(*schema.Object).Values {
			c.toGo(t.Fields[i].Type, settableField(v, &t.Fields[i]), member)
		}
	case schema.KindOpaque:
		opaqueToGo(v, value.(schema.Opaque))
	default:
		v.Set(reflect.ValueOf(value).Convert(v.Type()))
	}
}

// resized returns a new slice as long as items, filled with elements of old. If items were inserted
// or removed, the remaining elements are moved whole, so they keep their pointers and hidden
// fields.
func (c converter) resized(elem *schema.Type, old reflect.Value, items []any) reflect.Value {
	fresh := reflect.MakeSlice(old.Type(), len(items), len(items))
	// i indexes items and j indexes old.
	for i, j := 0, 0; i < len(items) && j < old.Len(); {
		switch surplus := (old.Len() - j) - (len(items) - i); {
		case surplus == 0 || surelyEqual(items[i], c.fromGo(elem, old.Index(j))):
			fresh.Index(i).Set(old.Index(j))
			i++
			j++
		case surplus > 0:
			j++ // The old element was removed.
		default:
			i++ // The item was inserted.
		}
	}
	return fresh
}

// opaqueToGo stores the Go value of o in v. An opaque value from a file has only its text, so v is
// left alone unless the text determines the value, as for a time or a nil interface.
func opaqueToGo(v reflect.Value, o schema.Opaque) {
	if o.Value == nil && v.Type() == reflect.TypeFor[time.Time]() {
		if moment, err := time.Parse(time.RFC3339Nano, o.Text); err == nil {
			o.Value = moment
		}
	}
	if o.Value == nil && o.Text == "nil" && v.Kind() == reflect.Interface {
		v.SetZero()
	}
	if held := reflect.ValueOf(o.Value); held.IsValid() && held.Type().AssignableTo(v.Type()) {
		v.Set(held)
	}
}

func (c converter) mapToGo(t *schema.Type, v reflect.Value, o *schema.Object) {
	fresh := reflect.MakeMapWithSize(v.Type(), len(o.Keys))

	// An existing key is copied rather than rebuilt, because it may have a hidden field or refer
	// to a dead entity.
	type mapEntry struct{ key, value reflect.Value }
	old := make(map[string]mapEntry, v.Len())
	for it := v.MapRange(); it.Next(); {
		old[schema.Format(c.fromGo(t.Key, addressableCopy(it.Key())))] = mapEntry{it.Key(), it.Value()}
	}
	for i := range o.Keys {
		key := reflect.New(v.Type().Key()).Elem()
		member := reflect.New(v.Type().Elem()).Elem()
		if entry, stays := old[schema.Format(o.Keys[i])]; stays {
			key.Set(entry.key)
			member.Set(entry.value)
		} else {
			c.toGo(t.Key, key, o.Keys[i])
		}
		c.toGo(t.Elem, member, o.Values[i])
		fresh.SetMapIndex(key, member)
	}
	v.Set(fresh)
}

func enumToGo(t *schema.Type, v reflect.Value, name string) {
	if v.Kind() == reflect.String {
		v.SetString(name)
		return
	}
	n := int64(slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name }))
	if n < 0 {
		n, _ = strconv.ParseInt(name, 10, 64) // Layout.CanStore has ruled out other names
	}
	v.Set(reflect.ValueOf(n).Convert(v.Type()))
}

// CanStore reports whether value, which must already be coerced to l's type, can be stored without
// loss. It cannot if it has an unlisted name for an enum that Go stores as an integer.
func (l *Layout) CanStore(value any) bool {
	if l.Go == nil {
		return true
	}
	c := l.columns[0].converter
	v := reflect.New(l.Go).Elem()
	c.toGo(l.Type, v, value)
	return equalIgnoringOpaque(value, c.fromGo(l.Type, v))
}

// equalIgnoringOpaque compares two schema values of one type, ignoring their opaque parts.
func equalIgnoringOpaque(a, b any) bool { return equalWith(a, b, func(a, b any) bool { return true }) }

// surelyEqual compares two schema values. It treats opaque parts as equal only if their Go values
// are identical, byte for byte.
func surelyEqual(a, b any) bool {
	return equalWith(a, b, func(a, b any) bool {
		x, y := reflect.ValueOf(a), reflect.ValueOf(b)
		if !x.IsValid() || !y.IsValid() {
			return x.IsValid() == y.IsValid()
		}
		return x.Type() == y.Type() && bytes.Equal(rawBytes(addressableCopy(x), 1), rawBytes(addressableCopy(y), 1))
	})
}

// equalWith is like [schema.Equal], but calls opaque to compare the Go values of opaque parts.
func equalWith(a, b any, opaque func(a, b any) bool) bool {
	parts := func(a, b []any) bool {
		return slices.EqualFunc(a, b, func(a, b any) bool { return equalWith(a, b, opaque) })
	}
	switch a := a.(type) {
	case schema.Opaque:
		b, ok := b.(schema.Opaque)
		return ok && opaque(a.Value, b.Value)
	case []any:
		b, ok := b.([]any)
		return ok && parts(a, b)
	case *schema.Object:
		b, ok := b.(*schema.Object)
		return ok && parts(a.Keys, b.Keys) && parts(a.Values, b.Values)
	}
	return schema.Equal(a, b)
}
