package query

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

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

// merge combines objects into one. Where a key repeats, the last value wins.
func merge(env *Env, objects []any) (any, error) {
	out := &schema.Object{}
	var seen keyIndex
	for _, v := range objects {
		o, err := as[*schema.Object](v, anObject)
		if err != nil {
			return nil, err
		}
		for i, key := range o.Keys {
			if at, isNew := seen.add(env, key); isNew {
				out.Keys = append(out.Keys, key)
				out.Values = append(out.Values, o.Values[i])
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
		_, isNew := seen.add(env, item)
		return !isNew
	}), err
}

// formattedKey is the map key for a value that cannot be a Go map key itself. It is the value's
// text.
type formattedKey string

// mapKey returns a Go map key that equal values share, such as 1 and 1.0, or 0 and -0.0.
func (env *Env) mapKey(v any) any {
	env.checkCanceled()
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
	return formattedKey(schema.Format(v))
}

// keyIndex numbers distinct values in the order that they are first seen.
type keyIndex map[any]int

// add returns the index of v, and reports whether v is new.
func (k *keyIndex) add(env *Env, v any) (index int, isNew bool) {
	if *k == nil {
		*k = keyIndex{}
	}
	key := env.mapKey(v)
	if index, ok := (*k)[key]; ok {
		return index, false
	}
	(*k)[key] = len(*k)
	return len(*k) - 1, true
}

// removeKeys returns items without some of them. The key of items[i] is keys[i], and each value in
// unwanted removes the first remaining item that has it as its key.
func removeKeys(env *Env, items, keys, unwanted []any) []any {
	toRemove := map[any]int{}
	for _, v := range unwanted {
		toRemove[env.mapKey(v)]++
	}
	kept := []any{}
	for i, item := range items {
		if key := env.mapKey(keys[i]); toRemove[key] > 0 {
			toRemove[key]--
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}

func length(_ *Env, args []any) (any, error) {
	switch v := args[0].(type) {
	case string:
		return int64(utf8.RuneCountInString(v)), nil
	case *schema.Object:
		return int64(len(v.Keys)), nil
	}
	items, err := as[[]any](args[0], "a list, map or string")
	return int64(len(items)), err
}

func getMember(env *Env, args []any) (any, error) { return env.member(args[0], args[1]) }

func firstItem(env *Env, args []any) (any, error) { return env.member(args[0], int64(0)) }

func lastItem(env *Env, args []any) (any, error) { return env.member(args[0], int64(-1)) }

func sortItems(env *Env, args []any) (any, error) { return sortBy(env, args[0], args[0], args[1:]) }

// sortBy returns the items of list, stably sorted by the keys at the same indexes. The slice
// direction is empty, or holds "asc" or "desc".
func sortBy(env *Env, list, keys any, direction []any) (any, error) {
	items, err := as[[]any](list, aList)
	if err != nil {
		return nil, err
	}
	descending := len(direction) > 0 && direction[0] == "desc"
	if len(direction) > 0 && !descending && direction[0] != "asc" {
		return nil, fmt.Errorf(`want "asc" or "desc", got %s`, schema.Brief(direction[0]))
	}

	order := make([]int, len(items))
	by := keys.([]any)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		env.checkCanceled()
		return compareKeys(by[a], by[b], descending)
	})
	sorted := make([]any, len(items))
	for i, from := range order {
		sorted[i] = items[from]
	}
	return sorted, nil
}

// compareKeys orders two sort keys. Nil is last in both directions.
func compareKeys(a, b any, descending bool) int {
	if descending && a != nil && b != nil {
		a, b = b, a
	}
	return schema.Compare(a, b)
}

// groupBy takes a list and the key of each item, and returns a map from each key to its items.
func (env *Env) groupBy(args ...any) (any, error) {
	groups := &schema.Object{}
	var seen keyIndex
	for i, key := range args[1].([]any) {
		at, isNew := seen.add(env, key)
		if isNew {
			groups.Keys = append(groups.Keys, key)
			groups.Values = append(groups.Values, []any{})
		}
		groups.Values[at] = append(groups.Values[at].([]any), args[0].([]any)[i])
	}
	return groups.Sorted(), nil
}
