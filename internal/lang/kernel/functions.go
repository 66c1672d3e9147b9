package kernel

import (
	"math"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// functions holds the kernels for built-in functions, by name.
var functions = map[string]operation{
	"sqrt":  onFloat(math.Sqrt),
	"sin":   onFloat(math.Sin),
	"cos":   onFloat(math.Cos),
	"log2":  onFloat(math.Log2),
	"atan2": arithmetic(nil, floatFuncLoop(math.Atan2)),
	"floor": rounding(math.Floor),
	"ceil":  rounding(math.Ceil),
	"round": rounding(math.Round),
	"float": onFloat(func(f float64) float64 { return f }),
	"int":   toInt,
	"abs":   abs,
	"min":   minOrMax(false),
	"max":   minOrMax(true),
	"clamp": clamp,
}

func onFloat(fn func(float64) float64) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector { return m.mapFloats(fn, args[0], rows) }
}

func rounding(fn func(float64) float64) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		return m.mapKeepingIntegers(fn, args[0], rows)
	}
}

func abs(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v := args[0]
	negative := m.masks.get()
	if v.Kind != Int {
		return m.mapKeepingIntegers(math.Abs, v, rows)
	}
	m.compare(less, v, zero, rows, negative)
	if negated := negate(m, args, negative); negated != nil {
		return m.merge(negated, negative, v, rows)
	}
	return nil
}

func toInt(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v := args[0]
	if v.Kind == Int {
		return v
	} else if !v.Kind.isNumber() {
		return nil
	}
	out := m.newVector(Int, rows)
	for _, slot := range m.List(rows) {
		f := *column.At[float64](v.Strided, slot)
		if !(math.Abs(f) < 1<<63) { // also true for NaN
			return nil
		}
		*column.At[int64](out.Strided, slot) = int64(f)
	}
	return out
}

// minOrMax returns the kernel for max if greatest is set, and otherwise for min. The first of equal
// values wins, and NaN wins over any number.
func minOrMax(greatest bool) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		best := args[0]
		better := m.masks.get()
		notNaN := m.masks.get()
		for _, v := range args[1:] {
			a, b := v, best
			if greatest {
				a, b = b, a
			}
			if !m.compare(less, a, b, rows, better) || !m.compare(equal, v, v, rows, notNaN) {
				return nil
			}
			for i := range better {
				better[i] |= ^notNaN[i]
			}
			best = m.merge(v, better, best, rows)
			if best == nil {
				return nil
			}
		}
		return best
	}
}

func clamp(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v, lo, hi := args[0], args[1], args[2]
	below := m.masks.get()
	above := m.masks.get()
	if !m.holdsForAll(lessEq, lo, hi, rows) {
		return nil
	}
	if !m.compare(less, v, lo, rows, below) || !m.compare(less, hi, v, rows, above) {
		return nil
	}
	v = m.merge(lo, below, v, rows)
	if v == nil {
		return nil
	}
	return m.merge(hi, above, v, rows)
}
