package column

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Refs converts a game's own entity references, of any Go type but [schema.Entity].
type Refs interface {
	// Entity returns the entity that ref holds, which may be nil.
	Entity(ref reflect.Value) schema.Entity
	// Refer stores e, which is not nil, in ref.
	Refer(ref reflect.Value, e schema.Entity)
}

// converter converts between Go values and schema values.
type converter struct {
	refs Refs
	// most, if set, is where fromGo cuts a list or map short, as [value.Cut] does.
	most int
}

var entityType = reflect.TypeFor[schema.Entity]()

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
func (c converter) fromGo(t *schema.Type, v reflect.Value) any {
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
		if e := c.entity(v); e != 0 {
			return e
		}
		return nil
	case schema.KindAny:
		return anyFromGo(v.Interface(), 0)
	case schema.KindEnum:
		return enumFromGo(t, v)
	case schema.KindOptional:
		if v.IsNil() {
			return nil
		}
		return c.fromGo(t.Elem, v.Elem())
	case schema.KindList, schema.KindArray:
		items := make([]any, min(v.Len(), cmp.Or(c.most, v.Len())))
		for i := range items {
			items[i] = c.fromGo(t.Elem, v.Index(i))
		}
		if len(items) < v.Len() {
			return append(items, value.More(v.Len()-len(items)))
		}
		return items
	case schema.KindMap:
		if c.most > 0 && v.Len() > sortedKeys {
			return value.More(v.Len())
		}
		o := &schema.Object{}
		for it := v.MapRange(); it.Next(); {
			o.Keys = append(o.Keys, c.fromGo(t.Key, addressable(it.Key())))
			o.Values = append(o.Values, c.fromGo(t.Elem, addressable(it.Value())))
		}
		return distinctKeys(o.Sorted())
	case schema.KindStruct:
		o := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
		for i := range t.Fields {
			f := &t.Fields[i]
			o.Keys[i], o.Values[i] = f.Name, c.fromGo(f.Type, field(v, f))
		}
		return o
	}
	return opaqueFromGo(t, v)
}

// distinctKeys keeps the least value where Go has keys that look alike, such as
// NaNs or nil references, since a file could not hold both. o is sorted.
func distinctKeys(o *schema.Object) *schema.Object {
	n := 0
	for i, key := range o.Keys {
		if n == 0 || schema.Compare(o.Keys[n-1], key) != 0 {
			o.Keys[n], o.Values[n] = key, o.Values[i]
			n++
		} else if schema.Compare(o.Values[i], o.Values[n-1]) < 0 {
			o.Values[n-1] = o.Values[i]
		}
	}
	o.Keys, o.Values = o.Keys[:n], o.Values[:n]
	return o
}

func (c converter) entity(v reflect.Value) schema.Entity {
	if v.Type() == entityType {
		return schema.Entity(v.Uint())
	}
	return c.refs.Entity(v)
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
	} else if v.Kind() == reflect.Interface {
		o.Text = "nil"
	}
	return o
}

// toGo stores value, which has the form of t, in the addressable v. It makes new
// slices, maps and pointers where anything in them changes, and leaves alone the
// others, and the fields that t does not list.
func (c converter) toGo(t *schema.Type, v reflect.Value, value any) {
	switch t.Kind {
	case schema.KindOptional, schema.KindList, schema.KindMap, schema.KindEntity:
		if sameGo(value, c.fromGo(t, v)) {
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
			c.toGo(t.Fields[i].Type, field(v, &t.Fields[i]), member)
		}
	case schema.KindOpaque:
		opaqueToGo(v, value.(schema.Opaque))
	default:
		v.Set(reflect.ValueOf(value).Convert(v.Type()))
	}
}

// resized returns a new slice as long as items, filled from old. Where items were
// inserted or removed, the others move along whole, with their pointers and hidden fields.
func (c converter) resized(elem *schema.Type, old reflect.Value, items []any) reflect.Value {
	fresh := reflect.MakeSlice(old.Type(), len(items), len(items))
	for i, j := 0, 0; i < len(items) && j < old.Len(); {
		switch surplus := (old.Len() - j) - (len(items) - i); {
		case surplus == 0 || sameGo(items[i], c.fromGo(elem, old.Index(j))):
			fresh.Index(i).Set(old.Index(j))
			i, j = i+1, j+1
		case surplus > 0:
			j++
		default:
			i++
		}
	}
	return fresh
}

// opaqueToGo leaves v alone if o came from a file, unless its text says it all.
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
	// A key that stays is copied, not made again: it may hide a field, or refer to a dead entity.
	old := make(map[string][2]reflect.Value, v.Len())
	for it := v.MapRange(); it.Next(); {
		old[schema.Format(c.fromGo(t.Key, addressable(it.Key())))] = [2]reflect.Value{it.Key(), it.Value()}
	}
	for i := range o.Keys {
		key, member := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if entry, stays := old[schema.Format(o.Keys[i])]; stays {
			key.Set(entry[0])
			member.Set(entry[1])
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
	c, v := l.lanes[0].converter, reflect.New(l.Go).Elem()
	c.toGo(l.Type, v, value)
	return sameData(value, c.fromGo(l.Type, v))
}

// sameData compares two values of one type, apart from their opaque parts.
func sameData(a, b any) bool { return same(a, b, func(a, b any) bool { return true }) }

// sameGo takes opaque parts to be the same only if they surely are.
func sameGo(a, b any) bool {
	return same(a, b, func(a, b any) bool {
		x, y := reflect.ValueOf(a), reflect.ValueOf(b)
		return x.IsValid() == y.IsValid() && (!x.IsValid() || (x.Type() == y.Type() && bytes.Equal(memory(addressable(x), 1), memory(addressable(y), 1))))
	})
}

func same(a, b any, opaque func(a, b any) bool) bool {
	parts := func(a, b []any) bool {
		return slices.EqualFunc(a, b, func(a, b any) bool { return same(a, b, opaque) })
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
