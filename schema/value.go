package schema

import (
	"cmp"
	"math"
	"slices"
)

// Entity is a handle to an entity of one world. The zero Entity is nil.
type Entity uint64

// Ref is an entity as a client sees it, away from its world.
type Ref struct {
	ID   string `json:"id"` // as its world spells it, such as "@12"
	Name string `json:"name,omitzero"`
	Dead bool   `json:"dead,omitzero"`
}

// Object is a struct or a map: members in a fixed order, with distinct keys.
type Object struct {
	Keys   []any
	Values []any
}

// Opaque stands for a Go value that has no schema, such as a func or a texture.
type Opaque struct {
	Text string
	// Value is the Go value itself. It does not survive a file or the wire.
	Value any
}

// Index returns the position of key, or -1.
func (o *Object) Index(key any) int {
	if name, ok := key.(string); ok {
		return slices.IndexFunc(o.Keys, func(k any) bool { s, ok := k.(string); return ok && s == name })
	}
	return slices.IndexFunc(o.Keys, func(k any) bool { return Compare(k, key) == 0 })
}

// Get returns the member at key, or nil.
func (o *Object) Get(key any) any {
	if i := o.Index(key); i >= 0 {
		return o.Values[i]
	}
	return nil
}

// With returns a copy of o in which key has the given value.
func (o *Object) With(key, value any) *Object {
	i := o.Index(key)
	if i < 0 {
		return &Object{append(slices.Clip(o.Keys), key), append(slices.Clip(o.Values), value)}
	}
	values := slices.Clone(o.Values)
	values[i] = value
	return &Object{o.Keys, values}
}

// Sorted returns o with its members in the order of their keys.
func (o *Object) Sorted() *Object {
	if slices.IsSortedFunc(o.Keys, Compare) {
		return o
	}
	order := make([]int, len(o.Keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return Compare(o.Keys[a], o.Keys[b]) })
	sorted := &Object{make([]any, len(order)), make([]any, len(order))}
	for i, from := range order {
		sorted.Keys[i], sorted.Values[i] = o.Keys[from], o.Values[from]
	}
	return sorted
}

// Equal reports whether a and b would be stored alike. Unlike in [Compare],
// 1 differs from 1.0, 0.0 from -0.0, and the order of members counts.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && (math.Float64bits(a) == math.Float64bits(b) || (math.IsNaN(a) && math.IsNaN(b)))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Object:
		b, ok := b.(*Object)
		return ok && slices.EqualFunc(a.Keys, b.Keys, Equal) && slices.EqualFunc(a.Values, b.Values, Equal)
	case Opaque:
		b, ok := b.(Opaque)
		return ok && a.Text == b.Text
	}
	return a == b
}

// Compare orders all values. Numbers compare exactly whatever their Go types,
// NaN follows every other number, and nil comes last.
func Compare(a, b any) int {
	if order := cmp.Compare(rank(a), rank(b)); order != 0 {
		return order
	}
	switch a := a.(type) {
	case bool:
		return cmp.Compare(bit(a), bit(b.(bool)))
	case int64, uint64, float64:
		return compareNumbers(a, b)
	case string:
		return cmp.Compare(a, b.(string))
	case Entity:
		return cmp.Compare(a, b.(Entity))
	case Ref:
		return cmp.Compare(a.ID, b.(Ref).ID)
	case []any:
		return slices.CompareFunc(a, b.([]any), Compare)
	case *Object:
		x, y := a.Sorted(), b.(*Object).Sorted()
		if order := slices.CompareFunc(x.Keys, y.Keys, Compare); order != 0 {
			return order
		}
		return slices.CompareFunc(x.Values, y.Values, Compare)
	case Opaque:
		return cmp.Compare(a.Text, b.(Opaque).Text)
	}
	return 0
}

func rank(v any) int {
	switch v.(type) {
	case bool:
		return 0
	case int64, uint64, float64:
		return 1
	case string:
		return 2
	case Entity:
		return 3
	case Ref:
		return 4
	case []any:
		return 5
	case *Object:
		return 6
	case Opaque:
		return 7
	}
	return 8
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func compareNumbers(a, b any) int {
	x, xFloat := a.(float64)
	y, yFloat := b.(float64)
	switch {
	case xFloat && yFloat:
		return cmp.Compare(-y, -x) // cmp puts NaN first
	case xFloat:
		return compareFloatToInteger(x, b)
	case yFloat:
		return -compareFloatToInteger(y, a)
	}
	i, iSigned := a.(int64)
	j, jSigned := b.(int64)
	switch {
	case iSigned && jSigned:
		return cmp.Compare(i, j)
	case !iSigned && !jSigned:
		return cmp.Compare(a.(uint64), b.(uint64))
	}
	return bit(jSigned) - bit(iSigned)
}

func compareFloatToInteger(f float64, n any) int {
	whole, ok := integerOf(math.Trunc(f))
	if !ok {
		return 1 - 2*bit(f < 0)
	}
	return cmp.Or(compareNumbers(whole, n), cmp.Compare(f, math.Trunc(f)))
}

// integerOf returns f as an integer value, if it is whole and fits one.
func integerOf(f float64) (any, bool) {
	switch {
	case f != math.Trunc(f) || f < -(1<<63) || f >= 1<<64:
		return nil, false
	case f < 1<<63:
		return int64(f), true
	}
	return uint64(f), true
}
