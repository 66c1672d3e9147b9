package query

import "math"

// register holds a value as the VM passes it between instructions. A number or a bool needs no
// interface value there, and so no allocation.
type register struct {
	kind  registerKind
	bits  uint64 // an int64, a float64, or 1 for true
	boxed any    // the value; for a number or a bool, it may be left nil
}

type registerKind uint8

const (
	holdsOther registerKind = iota // nil, or any value that is not listed here
	holdsBool
	holdsInt
	holdsFloat
)

func registerOf(v any) register {
	switch typed := v.(type) {
	case bool:
		return boolRegister(typed)
	case int64:
		return register{holdsInt, uint64(typed), v}
	case float64:
		return register{holdsFloat, math.Float64bits(typed), v}
	}
	return register{boxed: v}
}

func boolRegister(b bool) register {
	if b {
		return register{kind: holdsBool, bits: 1}
	}
	return register{kind: holdsBool}
}

func intRegister(n int64) register { return register{kind: holdsInt, bits: uint64(n)} }

func floatRegister(f float64) register { return register{kind: holdsFloat, bits: math.Float64bits(f)} }

// value returns r as a schema value.
func (r register) value() any {
	switch {
	case r.kind == holdsOther || r.boxed != nil:
		return r.boxed
	case r.kind == holdsBool:
		return r.bits == 1
	case r.kind == holdsInt:
		return int64(r.bits)
	}
	return math.Float64frombits(r.bits)
}

func (r register) isNil() bool { return r.kind == holdsOther && r.boxed == nil }

func (r register) isTrue() bool { return r.kind == holdsBool && r.bits == 1 }

// exactFloat returns r as a float, if it is a float or an integer that a float holds exactly.
func (r register) exactFloat() (f float64, ok bool) {
	const limit = 1 << 53
	if r.kind == holdsFloat {
		return math.Float64frombits(r.bits), true
	}
	n := int64(r.bits)
	return float64(n), r.kind == holdsInt && -limit < n && n < limit
}
