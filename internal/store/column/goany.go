package column

import (
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// anyFromGo converts the contents of a Go field of type any to a schema value. depth is the current
// level of nesting.
func anyFromGo(held any, depth int) any {
	each := func(n int, item func(int) any) []any {
		items := make([]any, n)
		for i := range items {
			items[i] = anyFromGo(item(i), depth+1)
		}
		return items
	}
	o, isObject := held.(*schema.Object)
	switch v := reflect.ValueOf(held); {
	case held == nil, isObject && o == nil, held == schema.Entity(0):
		return nil
	case v.Type() == entityType, v.Type() == reflect.TypeFor[schema.Opaque]():
		return held
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt() || v.CanUint():
		return integerFromGo(v)
	case v.CanFloat():
		return v.Float()
	case v.Kind() == reflect.String:
		return v.String()
	case depth >= value.MaxDepth:
		// The value may be cyclic, so the rest is opaque.
	case isObject && len(o.Keys) == len(o.Values):
		return &schema.Object{
			Keys:   each(len(o.Keys), func(i int) any { return o.Keys[i] }),
			Values: each(len(o.Keys), func(i int) any { return o.Values[i] }),
		}
	case v.Kind() == reflect.Slice:
		return each(v.Len(), func(i int) any { return v.Index(i).Interface() })
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		keys := v.MapKeys()
		return (&schema.Object{
			Keys:   each(len(keys), func(i int) any { return keys[i].String() }),
			Values: each(len(keys), func(i int) any { return v.MapIndex(keys[i]).Interface() }),
		}).Sorted()
	}
	return schema.Opaque{Text: fmt.Sprintf("%T", held)}
}
