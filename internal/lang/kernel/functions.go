package kernel

import (
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// functions holds the kernels for built-in functions, by name.
var functions = map[string]operation{
	"sqrt":  onFloat(floatFunc{math.Sqrt, simd.Sqrt}),
	"sin":   onFloat(floatFunc{scalar: math.Sin}),
	"cos":   onFloat(floatFunc{scalar: math.Cos}),
	"tan":   onFloat(floatFunc{scalar: math.Tan}),
	"asin":  onFloat(floatFunc{scalar: math.Asin}),
	"acos":  onFloat(floatFunc{scalar: math.Acos}),
	"atan":  onFloat(floatFunc{scalar: math.Atan}),
	"exp":   onFloat(floatFunc{scalar: math.Exp}),
	"log":   onFloat(floatFunc{scalar: math.Log}),
	"log2":  onFloat(floatFunc{scalar: math.Log2}),
	"atan2": floatFunction(math.Atan2),
	"floor": rounding(floorFunc),
	"ceil":  rounding(floatFunc{math.Ceil, simd.Ceil}),
	"round": rounding(floatFunc{scalar: math.Round}),
	"float": toFloat,
	"int":   toInt,
	"abs":   abs,
	"min":   minOrMax(false),
	"max":   minOrMax(true),
	"clamp": clamp,
}

// signature identifies a function together with its number of arguments.
type signature struct {
	name string
	args int
}

// textFunctions holds the kernels for built-in functions of strings.
var textFunctions = map[signature]operation{
	{"upper", 1}:      changeCase(strings.ToUpper),
	{"lower", 1}:      changeCase(strings.ToLower),
	{"len", 1}:        textLength,
	{"trim", 1}:       trimSpace,
	{"trimPrefix", 2}: trimAffix(strings.TrimPrefix),
	{"trimSuffix", 2}: trimAffix(strings.TrimSuffix),
	{"hasPrefix", 2}:  textTest(strings.HasPrefix),
	{"hasSuffix", 2}:  textTest(strings.HasSuffix),
}

var floorFunc = floatFunc{math.Floor, simd.Floor}

func onFloat(fn floatFunc) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector { return m.mapFloats(fn, args[0], rows) }
}

func rounding(fn floatFunc) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		return m.mapKeepingIntegers(fn, args[0], rows)
	}
}

func toFloat(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind == String {
		return parseNumbers(m, Float, args[0], rows, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
	}
	return m.mapFloats(floatFunc{scalar: func(f float64) float64 { return f }}, args[0], rows)
}

func abs(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v := args[0]
	negative := m.masks.get()
	if v.Kind != Int {
		return m.mapKeepingIntegers(floatFunc{math.Abs, simd.Abs}, v, rows)
	}
	m.compare(less, v, zero, rows, negative)
	if negated := negate(m, args, negative); negated != nil {
		return m.merge(negated, negative, v, rows)
	}
	return nil
}

func toInt(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind == String {
		return parseNumbers(m, Int, args[0], rows, func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
	}
	return m.truncate(args[0], rows)
}

// truncate converts numbers to integers. It declines any other value, and a number that is too large.
func (m *Machine) truncate(v *Vector, rows *column.Mask) *Vector {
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
