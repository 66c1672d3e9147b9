package query

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/value"
	"github.com/ecsctl/ecsctl/schema"
)

func pairs(o *schema.Object) []any {
	out := make([]any, len(o.Keys))
	for i := range out {
		out[i] = []any{o.Keys[i], o.Values[i]}
	}
	return out
}

func merge(objects ...any) (any, error) {
	out := &schema.Object{}
	var seen keyIndex
	for _, v := range objects {
		o, err := as[*schema.Object](v, anObject)
		if err != nil {
			return nil, err
		}
		for i, key := range o.Keys {
			if at, fresh := seen.add(key); fresh {
				out.Keys, out.Values = append(out.Keys, key), append(out.Values, o.Values[i])
			} else {
				out.Values[at] = o.Values[i]
			}
		}
	}
	return out, nil
}

func uniq(_ *Env, args []any) (any, error) {
	items, err := as[[]any](args[0], aList)
	var seen keyIndex
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		_, fresh := seen.add(item)
		return !fresh
	}), err
}

// keyOf returns a text that equal values share, such as 1 and 1.0, or 0 and -0.0.
func keyOf(v any) string {
	return schema.Format(value.Map(v, func(leaf any) any {
		if f, ok := leaf.(float64); ok && f == math.Trunc(f) {
			if n, err := IntType.Coerce(f); err == nil {
				return n
			}
		}
		return leaf
	}))
}

// keyIndex numbers distinct values in the order that they are first seen.
type keyIndex map[string]int

func (k *keyIndex) add(v any) (index int, fresh bool) {
	if *k == nil {
		*k = keyIndex{}
	}
	text := keyOf(v)
	if index, ok := (*k)[text]; ok {
		return index, false
	}
	(*k)[text] = len(*k)
	return len(*k) - 1, true
}

// without leaves out of items, for each of unwanted, the first whose key it is.
func without(items, keys, unwanted []any) []any {
	left := map[string]int{}
	for _, v := range unwanted {
		left[keyOf(v)]++
	}
	kept := []any{}
	for i, item := range items {
		if key := keyOf(keys[i]); left[key] > 0 {
			left[key]--
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}
