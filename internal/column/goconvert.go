package column

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// field returns f of the addressable struct v, settable even if unexported.
func field(v reflect.Value, f *schema.Field) reflect.Value {
	v = v.FieldByIndex(f.GoIndex)
	if v.CanSet() {
		return v
	}
	return reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
}

// addressable returns a copy of v that field can work on.
func addressable(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	return out
}

// fromGo returns the schema value for v, which shares no writable memory with it.
func fromGo(t *schema.Type, v reflect.Value) any {
	switch t.Kind {
	case schema.KindBool:
		return v.Bool()
	case schema.KindInt, schema.KindUint:
		return integerFromGo(v)
	case schema.KindFloat:
		if t.Bits == 32 {
			return schema.Float32(float32(v.Float()))
		}
		return v.Float()
	case schema.KindString:
		return v.String()
	case schema.KindEntity:
		if v.Uint() == 0 {
			return nil
		}
		return schema.Entity(v.Uint())
	case schema.KindEnum:
		return enumFromGo(t, v)
	case schema.KindOptional:
		if v.IsNil() {
			return nil
		}
		return fromGo(t.Elem, v.Elem())
	case schema.KindList, schema.KindArray:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = fromGo(t.Elem, v.Index(i))
		}
		return items
	case schema.KindMap:
		o := &schema.Object{}
		for it := v.MapRange(); it.Next(); {
			o.Keys = append(o.Keys, fromGo(t.Key, addressable(it.Key())))
			o.Values = append(o.Values, fromGo(t.Elem, addressable(it.Value())))
		}
		return o.Sorted()
	case schema.KindStruct:
		o := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
		for i := range t.Fields {
			f := &t.Fields[i]
			o.Keys[i], o.Values[i] = f.Name, fromGo(f.Type, field(v, f))
		}
		return o
	}
	return opaqueFromGo(t, v)
}

func integerFromGo(v reflect.Value) any {
	switch {
	case v.CanInt():
		return v.Int()
	case v.Uint() > math.MaxInt64:
		return v.Uint()
	}
	return int64(v.Uint())
}

// enumFromGo spells an integer that has no name as its digits.
func enumFromGo(t *schema.Type, v reflect.Value) string {
	if v.Kind() == reflect.String {
		return v.String()
	}
	n := integerFromGo(v)
	if i, ok := n.(int64); ok && i >= 0 && i < int64(len(t.Fields)) {
		return t.Fields[i].Name
	}
	return fmt.Sprint(n)
}

// opaqueFromGo calls no method of the game's, which might block or panic.
func opaqueFromGo(t *schema.Type, v reflect.Value) schema.Opaque {
	o := schema.Opaque{Text: t.Name, Value: v.Interface()}
	if moment, ok := o.Value.(time.Time); ok {
		o.Text = moment.Format(time.RFC3339Nano)
	} else if v.Kind() == reflect.Interface && !v.IsNil() {
		o.Text = v.Elem().Type().String()
	}
	return o
}

// toGo stores value, which has the form of t, in the addressable v. It makes new
// slices, maps and pointers and leaves alone the fields that t does not list.
func toGo(t *schema.Type, v reflect.Value, value any) {
	if value == nil {
		v.SetZero()
		return
	}
	switch t.Kind {
	case schema.KindOptional:
		pointer := reflect.New(v.Type().Elem())
		if !v.IsNil() {
			pointer.Elem().Set(v.Elem())
		}
		toGo(t.Elem, pointer.Elem(), value)
		v.Set(pointer)
	case schema.KindEnum:
		enumToGo(t, v, value.(string))
	case schema.KindList, schema.KindArray:
		items := value.([]any)
		if t.Kind == schema.KindList {
			fresh := reflect.MakeSlice(v.Type(), len(items), len(items))
			reflect.Copy(fresh, v)
			v.Set(fresh)
		}
		for i, item := range items {
			toGo(t.Elem, v.Index(i), item)
		}
	case schema.KindMap:
		mapToGo(t, v, value.(*schema.Object))
	case schema.KindStruct:
		for i, member := range value.(*schema.Object).Values {
			toGo(t.Fields[i].Type, field(v, &t.Fields[i]), member)
		}
	case schema.KindOpaque:
		opaqueToGo(v, value.(schema.Opaque))
	default:
		v.Set(reflect.ValueOf(value).Convert(v.Type()))
	}
}

// opaqueToGo leaves v alone if o came from a file, unless its text says it all.
func opaqueToGo(v reflect.Value, o schema.Opaque) {
	if o.Value == nil && v.Type() == reflect.TypeFor[time.Time]() {
		if moment, err := time.Parse(time.RFC3339Nano, o.Text); err == nil {
			o.Value = moment
		}
	}
	if held := reflect.ValueOf(o.Value); held.IsValid() && held.Type().AssignableTo(v.Type()) {
		v.Set(held)
	}
}

func mapToGo(t *schema.Type, v reflect.Value, o *schema.Object) {
	fresh := reflect.MakeMapWithSize(v.Type(), len(o.Keys))
	for i := range o.Keys {
		key, member := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		toGo(t.Key, key, o.Keys[i])
		if old := v.MapIndex(key); old.IsValid() {
			member.Set(old)
		}
		toGo(t.Elem, member, o.Values[i])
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
		n, _ = strconv.ParseInt(name, 10, 64) // Layout.Holds has ruled out other names
	}
	v.Set(reflect.ValueOf(n).Convert(v.Type()))
}

// Holds reports whether value, which has the form of l's type, survives being
// stored. It does not if it has an unlisted name for an enum that Go keeps as an integer.
func (l *Layout) Holds(value any) bool {
	if l.Go == nil {
		return true
	}
	v := reflect.New(l.Go).Elem()
	toGo(l.Type, v, value)
	return sameData(value, fromGo(l.Type, v))
}

// sameData compares two values of one type, apart from their opaque parts.
func sameData(a, b any) bool {
	switch a := a.(type) {
	case schema.Opaque:
		return true
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameData)
	case *schema.Object:
		b, ok := b.(*schema.Object)
		return ok && sameData(a.Keys, b.Keys) && sameData(a.Values, b.Values)
	}
	return schema.Equal(a, b)
}
