// Package value walks schema values.
package value

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// Limits on one value that a command builds or a file holds.
const (
	MaxDepth = 100
	MaxParts = 1 << 24
	MaxText  = 1 << 26
)

// Map returns v with each part that is not a list or object replaced by what leaf makes of it.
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

// Entities calls visit for each entity in v, with the path to it.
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
	return t != nil && (t.Kind == schema.KindEntity || t.Kind == schema.KindAny || MayRefer(t.Key) || MayRefer(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return MayRefer(f.Type) }))
}

// Step spells one step of a path: .name, ["odd name"] or [3].
func Step(key any) string {
	if name, ok := key.(string); ok {
		return names.Member(name)
	}
	return "[" + schema.Format(key) + "]"
}

// Root spells the start of a path through a component, on self if the name needs quotes.
func Root(component string) string {
	if names.Bare(component) {
		return component
	}
	return "self[" + strconv.Quote(component) + "]"
}

// Bound refuses a value beyond the limits. Parts can be shared, so a few steps
// can build a value that would take for ever to print or compare.
func Bound(v any) error {
	parts, text := 0, 0
	var fits func(v any, depth int) bool
	all := func(items []any, depth int) bool {
		return depth < MaxDepth && !slices.ContainsFunc(items, func(item any) bool { return !fits(item, depth+1) })
	}
	fits = func(v any, depth int) bool {
		parts++
		if parts > MaxParts {
			return false
		}
		switch v := v.(type) {
		case string:
			text += len(v)
			return text <= MaxText
		case []any:
			return all(v, depth)
		case *schema.Object:
			return all(v.Keys, depth) && all(v.Values, depth)
		}
		return true
	}
	if !fits(v, 0) {
		return ErrTooLarge
	}
	return nil
}

// ErrTooLarge is the error for a value beyond the limits.
var ErrTooLarge = fmt.Errorf("the value is too large: the limits are %d parts, %d levels and %d MiB of text",
	MaxParts, MaxDepth, MaxText>>20)

// Diff calls visit for each smallest part in which two values differ. It looks
// into objects that have the same keys, and into lists of the same length.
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

// Size estimates the bytes that v takes if nothing in it is shared. It stops counting soon after limit.
func Size(v any, limit int) int {
	const perPart = 24
	size := perPart
	all := func(items []any) {
		for i := 0; i < len(items) && size <= limit; i++ {
			size += Size(items[i], limit-size)
		}
	}
	switch v := v.(type) {
	case string:
		size += len(v)
	case schema.Opaque:
		size += len(v.Text)
	case schema.Ref:
		size += len(v.ID) + len(v.Name)
	case []any:
		all(v)
	case *schema.Object:
		all(v.Keys)
		all(v.Values)
	}
	return size
}
