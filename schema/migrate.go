package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Migrate carries v, a value of type from, over to f. Fields with the same name
// stay or convert exactly, and new ones take their defaults. What cannot be kept
// falls back to its default, and loss describes the first such part.
func (f Field) Migrate(from *Type, v any) (out any, loss error) {
	to := f.Type.Required()
	from = from.Required()
	switch v := v.(type) {
	case *Object:
		if to.Kind == KindStruct && from.Kind == KindStruct {
			return migrateStruct(from, to, v)
		}
		if to.Kind == KindMap && from.Kind == KindMap && to.Key.String() == from.Key.String() {
			values, loss := migrateItems(from.Elem, to.Elem, v.Values, func(i int) any { return v.Keys[i] })
			return &Object{v.Keys, values}, loss
		}
	case []any:
		if from.Elem != nil && (to.Kind == KindList || (to.Kind == KindArray && to.Len == len(v))) {
			return migrateItems(from.Elem, to.Elem, v, func(i int) any { return int64(i) })
		}
	}
	out, err := f.Type.Coerce(v)
	switch {
	case err != nil && v != nil && from.String() == to.String():
		return v, nil // Go code put it out of range, and the range has not changed
	case err != nil:
		return f.Initial(), err
	case !keeps(out, v):
		return out, fmt.Errorf("%s would become %s", Brief(v), Brief(out))
	}
	return out, nil
}

// keeps reports whether out, the result of coercing v, has all that v has.
func keeps(out, v any) bool {
	switch v := v.(type) {
	case []any:
		items, _ := out.([]any)
		return slices.EqualFunc(items, v, keeps)
	case *Object:
		o, ok := out.(*Object)
		if !ok || o == v {
			return ok
		}
		o = o.Sorted()
		for i, key := range v.Keys {
			if at, found := slices.BinarySearchFunc(o.Keys, key, Compare); !found || !keeps(o.Values[at], v.Values[i]) {
				return false
			}
		}
		return true
	}
	return Compare(out, v) == 0
}

func migrateStruct(from, to *Type, v *Object) (any, error) {
	var first error
	out := to.newStruct()
	for i, f := range to.Fields {
		j := from.exactField(f.Name)
		if j < 0 {
			out.Values[i] = f.Initial()
			continue
		}
		var loss error
		out.Values[i], loss = f.Migrate(from.Fields[j].Type, v.Values[j])
		first = cmp.Or(first, At(names.Member(f.Name), loss))
	}
	for _, f := range from.Fields {
		if first == nil && to.exactField(f.Name) < 0 {
			first = At(names.Member(f.Name), errors.New("the field would be dropped"))
		}
	}
	return out, first
}

func migrateItems(from, to *Type, items []any, key func(int) any) ([]any, error) {
	var first error
	out := make([]any, len(items))
	for i, item := range items {
		var loss error
		out[i], loss = (Field{Type: to}).Migrate(from, item)
		if loss != nil && first == nil {
			first = atKey(key(i), loss)
		}
	}
	return out, first
}
