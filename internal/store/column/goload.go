package column

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Refs converts a game's own entity references, which may have any Go type except [schema.Entity].
type Refs interface {
	// Entity returns the entity that ref refers to, which may be the nil entity.
	Entity(ref reflect.Value) schema.Entity
	// Refer makes ref refer to e, which is not the nil entity.
	Refer(ref reflect.Value, e schema.Entity)
}

// converter converts between Go values and schema values.
type converter struct {
	refs Refs
	// maxItems, if it is not zero, makes fromGo truncate long lists and maps, as [value.Cut] does.
	maxItems int
}

var entityType = reflect.TypeFor[schema.Entity]()

// settableField returns the field f of the addressable struct v. The result can be set even if the
// field is unexported.
func settableField(v reflect.Value, f *schema.Field) reflect.Value {
	v = v.FieldByIndex(f.GoIndex)
	if v.CanSet() {
		return v
	}
	return reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
}

// addressableCopy returns an addressable, shallow copy of v.
func addressableCopy(v reflect.Value) reflect.Value {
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
		if t.Held != nil {
			return c.interfaceFromGo(t, v)
		}
		return anyFromGo(v.Interface(), 0)
	case schema.KindEnum:
		return enumFromGo(t, v)
	case schema.KindOptional:
		if v.IsNil() {
			return nil
		}
		return c.fromGo(t.Elem, v.Elem())
	case schema.KindList, schema.KindArray:
		items := make([]any, min(v.Len(), cmp.Or(c.maxItems, v.Len())))
		for i := range items {
			items[i] = c.fromGo(t.Elem, v.Index(i))
		}
		if len(items) < v.Len() {
			return append(items, value.More(v.Len()-len(items)))
		}
		return items
	case schema.KindMap:
		if c.maxItems > 0 && v.Len() > maxSortedKeys {
			return value.More(v.Len())
		}
		o := &schema.Object{}
		for it := v.MapRange(); it.Next(); {
			o.Keys = append(o.Keys, c.fromGo(t.Key, addressableCopy(it.Key())))
			o.Values = append(o.Values, c.fromGo(t.Elem, addressableCopy(it.Value())))
		}
		return distinctKeys(o.Sorted())
	case schema.KindStruct:
		o := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
		for i := range t.Fields {
			f := &t.Fields[i]
			o.Keys[i] = f.Name
			o.Values[i] = c.fromGo(f.Type, settableField(v, f))
		}
		return o
	}
	return opaqueFromGo(t, v)
}

// distinctKeys removes the duplicate keys from the sorted object o, keeping the least value for
// each. Distinct Go keys, such as NaNs or nil references, can convert to the same schema value, and
// a file could not hold both.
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

// enumFromGo returns the name of an enum value. An integer that has no name is returned as its
// digits.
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

// opaqueFromGo wraps a Go value that has no schema. It calls none of the game's methods, which
// might block or panic.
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
