package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Migrate converts v, a value of type from, to f's type. Fields with the same name are kept or
// converted exactly, and new fields take their defaults. A part that cannot be kept falls back to
// its default, and loss describes the first such part.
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
		fits := to.Kind == KindList || (to.Kind == KindArray && to.Len == len(v))
		if from.Elem != nil && fits {
			return migrateItems(from.Elem, to.Elem, v, func(i int) any { return int64(i) })
		}
	}
	out, err := f.Type.Coerce(v)
	switch {
	case err != nil && v != nil && from.String() == to.String():
		// Go code stored a value that is out of range. The type is unchanged, so keep the value.
		return v, nil
	case err != nil:
		return f.Initial(), err
	case !preserves(out, v):
		return out, fmt.Errorf("%s would become %s", Brief(v), Brief(out))
	}
	return out, nil
}

// preserves reports whether out, the result of coercing v, has lost none of v's data.
func preserves(out, v any) bool {
	switch v := v.(type) {
	case []any:
		items, _ := out.([]any)
		return slices.EqualFunc(items, v, preserves)
	case *Object:
		o, ok := out.(*Object)
		if !ok || o == v {
			return ok
		}
		o = o.Sorted()
		for i, key := range v.Keys {
			if at, found := slices.BinarySearchFunc(o.Keys, key, Compare); !found || !preserves(o.Values[at], v.Values[i]) {
				return false
			}
		}
		return true
	}
	return Compare(out, v) == 0
}

func migrateStruct(from, to *Type, v *Object) (any, error) {
	var firstLoss error
	out := to.newStruct()
	for i, f := range to.Fields {
		j := from.exactField(f.Name)
		if j < 0 {
			out.Values[i] = f.Initial()
			continue
		}
		var loss error
		out.Values[i], loss = f.Migrate(from.Fields[j].Type, v.Values[j])
		firstLoss = cmp.Or(firstLoss, At(names.Member(f.Name), loss))
	}
	for _, f := range from.Fields {
		if firstLoss == nil && to.exactField(f.Name) < 0 {
			firstLoss = At(names.Member(f.Name), errors.New("the field would be dropped"))
		}
	}
	return out, firstLoss
}

func migrateItems(from, to *Type, items []any, key func(int) any) ([]any, error) {
	var firstLoss error
	out := make([]any, len(items))
	for i, item := range items {
		var loss error
		out[i], loss = (Field{Type: to}).Migrate(from, item)
		if loss != nil && firstLoss == nil {
			firstLoss = atKey(key(i), loss)
		}
	}
	return out, firstLoss
}
