package schema

import (
	"cmp"
	"math"
	"slices"
)

// Equal reports whether a and b would be stored identically. Unlike in [Compare], 1 differs from
// 1.0, 0.0 differs from -0.0, and the order of members matters.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		if !ok {
			return false
		}
		return math.Float64bits(a) == math.Float64bits(b) || (math.IsNaN(a) && math.IsNaN(b))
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
	if order := cmp.Compare(typeRank(a), typeRank(b)); order != 0 {
		return order
	}
	switch a := a.(type) {
	case bool:
		return cmp.Compare(boolToInt(a), boolToInt(b.(bool)))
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

// typeRank gives the order in which [Compare] puts values of different types.
func typeRank(v any) int {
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

func boolToInt(b bool) int {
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
		return cmp.Compare(-y, -x) // cmp puts NaN first, so negate and swap to put it last.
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
	// A uint64 value is always above math.MaxInt64, so it is the greater.
	return boolToInt(jSigned) - boolToInt(iSigned)
}

func compareFloatToInteger(f float64, n any) int {
	whole, ok := integerOf(math.Trunc(f))
	if !ok {
		// f is NaN or beyond every integer.
		if f < 0 {
			return -1
		}
		return 1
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
