package kernel

import (
	"math"
	"math/bits"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

var operations = map[plan.Op]operation{
	plan.Not: not, plan.Eq: comparison(equal, 0, 1), plan.Ne: unequal, plan.InRange: inRange,
	plan.Lt: comparison(less, 0, 1), plan.Le: comparison(lessEq, 0, 1),
	plan.Gt: comparison(less, 1, 0), plan.Ge: comparison(lessEq, 1, 0),

	plan.Contains: textTest(strings.Contains), plan.StartsWith: textTest(strings.HasPrefix), plan.EndsWith: textTest(strings.HasSuffix),

	plan.Neg: negate,
	plan.Add: arithmetic(intLoop[[add]byte], floatLoop[[add]byte]),
	plan.Sub: arithmetic(intLoop[[subtract]byte], floatLoop[[subtract]byte]),
	plan.Mul: arithmetic(intLoop[[multiply]byte], floatLoop[[multiply]byte]),
	plan.Div: arithmetic(nil, floatLoop[[divide]byte]),
	plan.Mod: arithmetic(intLoop[[divide]byte], floatRemainder),
	plan.Pow: arithmetic(nil, calling(math.Pow)),
}

var functions = map[string]operation{
	"sqrt": onFloat(math.Sqrt), "sin": onFloat(math.Sin), "cos": onFloat(math.Cos), "log2": onFloat(math.Log2),
	"floor": rounding(math.Floor), "ceil": rounding(math.Ceil), "round": rounding(math.Round),
	"float": onFloat(func(f float64) float64 { return f }), "int": toInt,
	"atan2": arithmetic(nil, calling(math.Atan2)),
	"abs":   abs, "min": extreme(false), "max": extreme(true), "clamp": clamp,
}

// The variants of the arithmetic loops.
const (
	add = iota
	subtract
	multiply
	divide // for integers, the remainder
)

// loop works out some slots of a binary operation, and returns false to decline.
type loop func(out, a, b column.Strided, slots []uint16) bool

func floatLoop[V variant](out, a, b column.Strided, slots []uint16) bool {
	var v V
	into := (*[column.PageSize]float64)(out.Base)
	for _, slot := range slots {
		x, y := *column.At[float64](a, slot), *column.At[float64](b, slot)
		switch len(v) {
		case add:
			x += y
		case subtract:
			x -= y
		case multiply:
			x *= y
		default:
			x /= y
		}
		into[slot%column.PageSize] = x
	}
	return true
}

// addsProduct reports whether n is a + b*c, the commonest thing for a system to work out.
func (n *node) addsProduct() bool {
	return n.Op == plan.Add && n.args[1].Op == plan.Mul && n.args[1].run == nil
}

// addProduct is a + b*c, in one pass if they are floats.
func addProduct(m *Machine, n *node, rows *column.Mask) *Vector {
	product := n.args[1]
	a, b, c := m.eval(n.args[0], rows), m.eval(product.args[0], rows), m.eval(product.args[1], rows)
	if a == nil || b == nil || c == nil {
		return nil
	}
	if a.Kind != Float || b.Kind != Float || c.Kind != Float {
		return m.apply(n.strict, rows, a, m.apply(product.strict, rows, b, c))
	}
	out := m.fresh(Float, rows)
	out.Known.And(&a.Known)
	out.Known.And(&b.Known)
	out.Known.And(&c.Known)
	slots := m.List(&out.Known)
	for i, word := range &out.Known {
		count := bits.OnesCount64(word)
		if count >= 8 {
			a.ahead.Prefetch(i*64, 64)
			b.ahead.Prefetch(i*64, 64)
		}
		addProductLoop((*[column.PageSize]float64)(out.Base), a.Strided, b.Strided, c.Strided, slots[:count])
		slots = slots[count:]
	}
	return out
}

func addProductLoop(out *[column.PageSize]float64, a, b, c column.Strided, slots []uint16) {
	if a.Stride == 8 && b.Stride == 8 && c.Stride == 0 { // two columns and a constant
		x, y, z := (*[column.PageSize]float64)(a.Base), (*[column.PageSize]float64)(b.Base), *column.At[float64](c, 0)
		for _, slot := range slots {
			slot %= column.PageSize
			out[slot] = x[slot] + float64(y[slot]*z) // the conversion rounds the product, as the VM does
		}
		return
	}
	for _, slot := range slots {
		out[slot%column.PageSize] = *column.At[float64](a, slot) + float64(*column.At[float64](b, slot)**column.At[float64](c, slot))
	}
}

func intLoop[V variant](out, a, b column.Strided, slots []uint16) bool {
	var v V
	var overflow int64 // negative once there has been one
	for _, slot := range slots {
		x, y := *column.At[int64](a, slot), *column.At[int64](b, slot)
		var z int64
		switch len(v) {
		case add:
			z = x + y
			overflow |= (z ^ x) & (z ^ y)
		case subtract:
			z = x - y
			overflow |= (x ^ y) & (z ^ x)
		case multiply:
			high, low := bits.Mul64(uint64(x), uint64(y))
			z = int64(low)
			overflow |= -int64(bit(int64(high)-x>>63&y-y>>63&x != z>>63))
		default:
			if y == 0 {
				return false
			}
			z = x % y
		}
		*column.At[int64](out, slot) = z
	}
	return overflow >= 0
}

func floatRemainder(out, a, b column.Strided, slots []uint16) bool {
	for _, slot := range slots {
		if *column.At[float64](b, slot) == 0 {
			return false
		}
	}
	return calling(math.Mod)(out, a, b, slots)
}

func calling(fn func(x, y float64) float64) loop {
	return func(out, a, b column.Strided, slots []uint16) bool {
		for _, slot := range slots {
			*column.At[float64](out, slot) = fn(*column.At[float64](a, slot), *column.At[float64](b, slot))
		}
		return true
	}
}

// arithmetic returns a binary operation. Without onInts, it always gives floats.
func arithmetic(onInts, onFloats loop) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		a, b, run, kind := args[0], args[1], onInts, Int
		if onInts == nil || a.Kind != Int || b.Kind != Int {
			a, b, run, kind = m.floats(a, rows), m.floats(b, rows), onFloats, Float
		}
		out := m.fresh(kind, rows)
		if a == nil || b == nil || !run(out.Strided, a.Strided, b.Strided, m.List(rows)) {
			return nil
		}
		if onInts != nil && a.Kind == Mixed && b.Kind == Mixed {
			return m.keepIntegers(out, both(&a.True, &b.True))
		}
		return out
	}
}

// keepIntegers makes some rows of a new vector of floats stand for integers.
func (m *Machine) keepIntegers(v *Vector, rows column.Mask) *Vector {
	v.Kind, v.True = Mixed, both(&rows, &v.Known)
	for _, slot := range m.List(&v.True) {
		f := column.At[float64](v.Strided, slot)
		if math.Abs(*f) >= maxExact {
			return nil
		}
		*f = float64(int64(*f)) // no integer is -0
	}
	return v
}

// each returns fn of each number, as a float.
func (m *Machine) each(fn func(float64) float64, v *Vector, rows *column.Mask) *Vector {
	v = m.floats(v, rows)
	if v == nil {
		return nil
	}
	out := m.fresh(Float, rows)
	for _, slot := range m.List(rows) {
		*column.At[float64](out.Strided, slot) = fn(*column.At[float64](v.Strided, slot))
	}
	return out
}

// round is each for a function that takes integers to integers. It leaves a vector of them as it is.
func (m *Machine) round(fn func(float64) float64, v *Vector, rows *column.Mask) *Vector {
	if v.Kind == Int {
		return v
	}
	out := m.each(fn, v, rows)
	if out != nil && v.Kind == Mixed {
		return m.keepIntegers(out, v.True)
	}
	return out
}

func onFloat(fn func(float64) float64) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector { return m.each(fn, args[0], rows) }
}

func rounding(fn func(float64) float64) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector { return m.round(fn, args[0], rows) }
}

func negate(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind != Int {
		return m.round(func(f float64) float64 { return -f }, args[0], rows)
	}
	if out := m.fresh(Int, rows); intLoop[[subtract]byte](out.Strided, zero.Strided, args[0].Strided, m.List(rows)) {
		return out
	}
	return nil
}

func abs(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v, negative := args[0], m.masks.get()
	if v.Kind != Int {
		return m.round(math.Abs, v, rows)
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
	} else if !v.Kind.number() {
		return nil
	}
	out := m.fresh(Int, rows)
	for _, slot := range m.List(rows) {
		f := *column.At[float64](v.Strided, slot)
		if !(math.Abs(f) < 1<<63) {
			return nil
		}
		*column.At[int64](out.Strided, slot) = int64(f)
	}
	return out
}

// extreme is min or max. Of equals it gives the first, and any NaN wins.
func extreme(greatest bool) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		best, better, number := args[0], m.masks.get(), m.masks.get()
		for _, v := range args[1:] {
			a, b := v, best
			if greatest {
				a, b = b, a
			}
			if !m.compare(less, a, b, rows, better) || !m.compare(equal, v, v, rows, number) {
				return nil
			}
			for i := range better {
				better[i] |= ^number[i]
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
	below, above := m.masks.get(), m.masks.get()
	if !m.all(lessEq, lo, hi, rows) || !m.compare(less, v, lo, rows, below) || !m.compare(less, hi, v, rows, above) {
		return nil
	}
	v = m.merge(lo, below, v, rows)
	if v == nil {
		return nil
	}
	return m.merge(hi, above, v, rows)
}
