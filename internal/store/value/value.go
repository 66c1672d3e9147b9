// Package value has helpers for the dynamic values that package schema defines. They walk, compare,
// measure and truncate values, and format the paths to their parts.
package value

import (
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// Map returns a copy of v in which each part that is not a list or object is replaced by the result
// of leaf. Keys are replaced too.
func Map(v any, leaf func(any) any) any {
	each := func(items []any) []any {
		out := make([]any, len(items))
		for i, item := range items {
			out[i] = Map(item, leaf)
		}
		return out
	}
	switch v := v.(type) {
	case []any:
		return each(v)
	case *schema.Object:
		return &schema.Object{Keys: each(v.Keys), Values: each(v.Values)}
	}
	return leaf(v)
}

// Entities calls visit for each entity in v. During that call, path returns the path to the entity.
func Entities(v any, visit func(e schema.Entity, path func() string)) {
	var steps []any
	path := func() (text string) {
		for _, key := range steps {
			text += Step(key)
		}
		return text
	}
	var walk func(v any)
	into := func(key, v any) {
		steps = append(steps, key)
		walk(v)
		steps = steps[:len(steps)-1]
	}
	walk = func(v any) {
		switch v := v.(type) {
		case schema.Entity:
			visit(v, path)
		case []any:
			for i, item := range v {
				into(int64(i), item)
			}
		case *schema.Object:
			for i, key := range v.Keys {
				walk(key)
				into(key, v.Values[i])
			}
		}
	}
	walk(v)
}

// MayRefer reports whether a value of t can hold an entity.
func MayRefer(t *schema.Type) bool {
	switch {
	case t == nil:
		return false
	case t.Kind == schema.KindEntity, t.Kind == schema.KindAny:
		return true
	case MayRefer(t.Key), MayRefer(t.Elem):
		return true
	}
	return slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return MayRefer(f.Type) })
}

// Diff calls visit for each smallest part in which two values differ. It descends into objects that
// have the same keys, and into lists of the same length. path is the path to a and b.
func Diff(path string, a, b any, visit func(path string, a, b any)) {
	if schema.Equal(a, b) {
		return
	}
	switch x := a.(type) {
	case []any:
		if y, ok := b.([]any); ok && len(x) == len(y) {
			for i := range x {
				if !schema.Equal(x[i], y[i]) {
					Diff(path+Step(int64(i)), x[i], y[i], visit)
				}
			}
			return
		}
	case *schema.Object:
		if y, ok := b.(*schema.Object); ok && schema.Equal(x.Keys, y.Keys) {
			for i, key := range x.Keys {
				Diff(path+Step(key), x.Values[i], y.Values[i], visit)
			}
			return
		}
	}
	visit(path, a, b)
}
