package kernel

import (
	"math"
	"math/bits"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// operations holds the kernels for the operators that give nil if an operand is nil.
var operations = map[plan.Op]operation{
	plan.Not:     not,
	plan.Eq:      comparison(equal, 0, 1),
	plan.Ne:      unequal,
	plan.InRange: inRange,
	plan.Lt:      comparison(less, 0, 1),
	plan.Le:      comparison(lessEq, 0, 1),
	plan.Gt:      comparison(less, 1, 0),
	plan.Ge:      comparison(lessEq, 1, 0),

	plan.Contains:   contains,
	plan.StartsWith: textTest(strings.HasPrefix),
	plan.EndsWith:   textTest(strings.HasSuffix),

	plan.Neg: negate,
	plan.Add: addOrConcatenate,
	plan.Sub: arithmetic(subtractInts, floatsEitherWay(floatLoop[[subtract]byte], simd.SubtractFloats)),
	plan.Mul: arithmetic(scalarOnly(intLoop[[multiply]byte]), floatsEitherWay(floatLoop[[multiply]byte], simd.MultiplyFloats)),
	plan.Div: arithmetic(nil, floatsEitherWay(floatLoop[[divide]byte], simd.DivideFloats)),
	plan.Mod: arithmetic(scalarOnly(intLoop[[divide]byte]), scalarOnly(floatRemainder)),
	plan.Pow: floatFunction(math.Pow),
}

var (
	addInts      = intsEitherWay(intLoop[[add]byte], simd.AddInts)
	subtractInts = intsEitherWay(intLoop[[subtract]byte], simd.SubtractInts)
	addNumbers   = arithmetic(addInts, floatsEitherWay(floatLoop[[add]byte], simd.AddFloats))
)

func addOrConcatenate(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind == String {
		return concatenate(m, args, rows)
	}
	return addNumbers(m, args, rows)
}

// These constants select the operator of floatLoop and intLoop. See [variant].
const (
	add = iota
	subtract
	multiply
	divide // for integers, the remainder
)

// binaryLoop computes a binary operation for the given slots. It returns false to decline.
type binaryLoop func(out, a, b column.Strided, slots []uint16) bool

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

// addsProduct reports whether n is a + b*c, which is the most common computation in systems.
func (n *node) addsProduct() bool {
	return n.Op == plan.Add && n.args[1].Op == plan.Mul && n.args[1].run == nil
}

// addProduct computes a + b*c, in one pass if all three are floats.
func addProduct(m *Machine, n *node, rows *column.Mask) *Vector {
	a, b, c := m.evalProductOperands(n, rows)
	if a == nil {
		return nil
	}
	return m.applyProduct(n, a, b, c, rows)
}

// evalProductOperands evaluates the three operands of a + b*c. To decline, it returns nil for all.
func (m *Machine) evalProductOperands(n *node, rows *column.Mask) (a, b, c *Vector) {
	a = m.eval(n.args[0], rows)
	b = m.eval(n.args[1].args[0], rows)
	c = m.eval(n.args[1].args[1], rows)
	if a == nil || b == nil || c == nil {
		return nil, nil, nil
	}
	return a, b, c
}

// applyProduct computes the node a + b*c from its operands.
func (m *Machine) applyProduct(n *node, a, b, c *Vector, rows *column.Mask) *Vector {
	if a.Kind == Float && b.Kind == Float && c.Kind == Float {
		return m.addFloatProduct(a, b, c, rows)
	}
	return m.apply(n.strict, rows, a, m.apply(n.args[1].strict, rows, b, c))
}

func (m *Machine) addFloatProduct(a, b, c *Vector, rows *column.Mask) *Vector {
	out := m.newVector(Float, rows)
	out.Known.And(&a.Known)
	out.Known.And(&b.Known)
	out.Known.And(&c.Known)
	if suitsSIMD(&out.Known, a, b, c) {
		simd.AddProduct(out.Base, m.operand(a), m.operand(b), m.operand(c))
		return out
	}

	// Take 64 rows at a time, and prefetch the same rows of the next page unless few are in use.
	slots := m.List(&out.Known)
	for i, word := range &out.Known {
		count := bits.OnesCount64(word)
		if count >= 8 {
			a.nextPage.Prefetch(i*64, 64)
			b.nextPage.Prefetch(i*64, 64)
		}
		addProductLoop((*[column.PageSize]float64)(out.Base), a.Strided, b.Strided, c.Strided, slots[:count])
		slots = slots[count:]
	}
	return out
}

// addProductLoop is the inner loop of addFloatProduct. Converting each product to float64 rounds it as
// the VM does, and so stops the compiler from using a fused multiply-add.
func addProductLoop(out *[column.PageSize]float64, a, b, c column.Strided, slots []uint16) {
	if a.Stride == 8 && b.Stride == 8 && c.Stride == 0 { // two columns and a constant
		x := (*[column.PageSize]float64)(a.Base)
		y := (*[column.PageSize]float64)(b.Base)
		z := *column.At[float64](c, 0)
		for _, slot := range slots {
			slot %= column.PageSize
			out[slot] = x[slot] + float64(y[slot]*z)
		}
		return
	}
	for _, slot := range slots {
		y, z := *column.At[float64](b, slot), *column.At[float64](c, slot)
		out[slot%column.PageSize] = *column.At[float64](a, slot) + float64(y*z)
	}
}

// intLoop is the binaryLoop for integers. It declines on overflow, and on a zero divisor.
func intLoop[V variant](out, a, b column.Strided, slots []uint16) bool {
	var v V
	var overflow int64 // negative once any row has overflowed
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
			// The product fits if the high word of the signed product only extends the sign of z.
			signedHigh := int64(high) - (x >> 63 & y) - (y >> 63 & x)
			overflow |= -int64(bit(signedHigh != z>>63))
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
	return floatFuncLoop(math.Mod)(out, a, b, slots)
}

// floatFuncLoop returns the binaryLoop that calls fn for each slot.
func floatFuncLoop(fn func(x, y float64) float64) binaryLoop {
	return func(out, a, b column.Strided, slots []uint16) bool {
		for _, slot := range slots {
			*column.At[float64](out, slot) = fn(*column.At[float64](a, slot), *column.At[float64](b, slot))
		}
		return true
	}
}

// floatFunction returns the kernel for a function of two numbers that gives a float.
func floatFunction(fn func(x, y float64) float64) operation {
	return arithmetic(nil, scalarOnly(floatFuncLoop(fn)))
}

// arithmetic returns a binary operation that uses onInts if both operands are integers, and
// otherwise onFloats. If onInts is nil, the result is always a float.
func arithmetic(onInts, onFloats numberLoop) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		a, b := args[0], args[1]
		run, kind := onInts, Int
		if onInts == nil || a.Kind != Int || b.Kind != Int {
			a, b = m.asFloats(a, rows), m.asFloats(b, rows)
			run, kind = onFloats, Float
		}
		out := m.newVector(kind, rows)
		if a == nil || b == nil || !run(m, out, a, b, rows) {
			return nil
		}
		if onInts != nil && a.Kind == Mixed && b.Kind == Mixed {
			return m.keepIntegers(out, intersect(&a.True, &b.True))
		}
		return out
	}
}

// keepIntegers turns v, a new vector of floats, into a Mixed one in which the given rows are
// integers. It declines if one of those is too large to be exact.
func (m *Machine) keepIntegers(v *Vector, rows column.Mask) *Vector {
	v.Kind = Mixed
	v.True = intersect(&rows, &v.Known)
	for _, slot := range m.List(&v.True) {
		f := column.At[float64](v.Strided, slot)
		if math.Abs(*f) >= maxExact {
			return nil
		}
		*f = float64(int64(*f)) // no integer is -0
	}
	return v
}

// mapFloats applies fn to each number in v, and returns the results as floats.
func (m *Machine) mapFloats(fn floatFunc, v *Vector, rows *column.Mask) *Vector {
	v = m.asFloats(v, rows)
	if v == nil {
		return nil
	}
	out := m.newVector(Float, rows)
	if fn.vector != nil && suitsSIMD(rows, v) {
		fn.vector(out.Base, m.operand(v))
		return out
	}
	for _, slot := range m.List(rows) {
		*column.At[float64](out.Strided, slot) = fn.scalar(*column.At[float64](v.Strided, slot))
	}
	return out
}

// mapKeepingIntegers is mapFloats for a function that maps integers to integers, so those rows of a
// Mixed vector stay integers. It returns an Int vector as it is, without calling fn.
func (m *Machine) mapKeepingIntegers(fn floatFunc, v *Vector, rows *column.Mask) *Vector {
	if v.Kind == Int {
		return v
	}
	out := m.mapFloats(fn, v, rows)
	if out != nil && v.Kind == Mixed {
		return m.keepIntegers(out, v.True)
	}
	return out
}

func negate(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind != Int {
		return m.mapKeepingIntegers(floatFunc{scalar: func(f float64) float64 { return -f }}, args[0], rows)
	}
	if out := m.newVector(Int, rows); subtractInts(m, out, zero, args[0], rows) {
		return out
	}
	return nil
}
