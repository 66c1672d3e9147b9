package query

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

func pairs(o *schema.Object) []any {
	out := make([]any, len(o.Keys))
	for i := range out {
		out[i] = []any{o.Keys[i], o.Values[i]}
	}
	return out
}

func merge(env *Env, objects []any) (any, error) {
	out := &schema.Object{}
	var seen keyIndex
	for _, v := range objects {
		o, err := as[*schema.Object](v, anObject)
		if err != nil {
			return nil, err
		}
		for i, key := range o.Keys {
			if at, fresh := seen.add(env, key); fresh {
				out.Keys, out.Values = append(out.Keys, key), append(out.Values, o.Values[i])
			} else {
				out.Values[at] = o.Values[i]
			}
		}
	}
	return out, nil
}

func uniq(env *Env, args []any) (any, error) {
	items, err := as[[]any](args[0], aList)
	var seen keyIndex
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		_, fresh := seen.add(env, item)
		return !fresh
	}), err
}

// spelled is the key of a value that cannot be one itself.
type spelled string

// keyOf returns a map key that equal values share, such as 1 and 1.0, or 0 and -0.0.
func (env *Env) keyOf(v any) any {
	env.pace()
	v = value.Map(v, func(leaf any) any {
		if f, ok := leaf.(float64); ok && f == math.Trunc(f) {
			if n, err := IntType.Coerce(f); err == nil {
				return n
			}
		}
		return leaf
	})
	switch v.(type) {
	case nil, bool, int64, string, schema.Entity:
		return v
	}
	return spelled(schema.Format(v))
}

// keyIndex numbers distinct values in the order that they are first seen.
type keyIndex map[any]int

func (k *keyIndex) add(env *Env, v any) (index int, fresh bool) {
	if *k == nil {
		*k = keyIndex{}
	}
	key := env.keyOf(v)
	if index, ok := (*k)[key]; ok {
		return index, false
	}
	(*k)[key] = len(*k)
	return len(*k) - 1, true
}

// without leaves out of items, for each of unwanted, the first whose key it is.
func without(env *Env, items, keys, unwanted []any) []any {
	left := map[any]int{}
	for _, v := range unwanted {
		left[env.keyOf(v)]++
	}
	kept := []any{}
	for i, item := range items {
		if key := env.keyOf(keys[i]); left[key] > 0 {
			left[key]--
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}
