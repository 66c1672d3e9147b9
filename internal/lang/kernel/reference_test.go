package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// noResult is what a reference returns where no vector can hold the answer, as after an overflow.
// A kernel must decline there.
type noResult struct{}

// numericKernel pairs a kernel with a plain version of it, which takes one row of numbers.
type numericKernel struct {
	op        plan.Op
	function  string // the name of the function, if op is plan.Call
	arity     int
	reference func(args []any) any
}

func (k numericKernel) String() string { return fmt.Sprint(k.op, " ", k.function) }

func (k numericKernel) node(args ...*plan.Node) *plan.Node {
	return &plan.Node{Op: k.op, Name: k.function, Args: args}
}

// want returns the expected result for one row, which is nil if any argument is.
func (k numericKernel) want(args []any) any {
	if slices.Contains(args, nil) {
		return nil
	}
	return k.reference(args)
}

var numericKernels = []numericKernel{
	{plan.Add, "", 2, exactOrFloat((*big.Int).Add, func(x, y float64) float64 { return x + y })},
	{plan.Sub, "", 2, exactOrFloat((*big.Int).Sub, func(x, y float64) float64 { return x - y })},
	{plan.Mul, "", 2, exactOrFloat((*big.Int).Mul, func(x, y float64) float64 { return x * y })},
	{plan.Div, "", 2, onTwoFloats(func(x, y float64) float64 { return x / y })},
	{plan.Pow, "", 2, onTwoFloats(math.Pow)},
	{plan.Mod, "", 2, remainder},
	{plan.Neg, "", 1, unaryExactOrFloat((*big.Int).Neg, func(x float64) float64 { return -x })},

	{plan.Lt, "", 2, func(a []any) any { return isLess(a[0], a[1]) }},
	{plan.Le, "", 2, func(a []any) any { return isAtMost(a[0], a[1]) }},
	{plan.Gt, "", 2, func(a []any) any { return isLess(a[1], a[0]) }},
	{plan.Ge, "", 2, func(a []any) any { return isAtMost(a[1], a[0]) }},
	{plan.Eq, "", 2, func(a []any) any { return isEqual(a[0], a[1]) }},
	{plan.Ne, "", 2, func(a []any) any { return !isEqual(a[0], a[1]) }},

	{plan.Call, "sqrt", 1, onOneFloat(math.Sqrt)},
	{plan.Call, "sin", 1, onOneFloat(math.Sin)},
	{plan.Call, "cos", 1, onOneFloat(math.Cos)},
	{plan.Call, "tan", 1, onOneFloat(math.Tan)},
	{plan.Call, "asin", 1, onOneFloat(math.Asin)},
	{plan.Call, "acos", 1, onOneFloat(math.Acos)},
	{plan.Call, "atan", 1, onOneFloat(math.Atan)},
	{plan.Call, "exp", 1, onOneFloat(math.Exp)},
	{plan.Call, "log", 1, onOneFloat(math.Log)},
	{plan.Call, "log2", 1, onOneFloat(math.Log2)},
	{plan.Call, "atan2", 2, onTwoFloats(math.Atan2)},
	{plan.Call, "floor", 1, unaryExactOrFloat((*big.Int).Set, math.Floor)},
	{plan.Call, "ceil", 1, unaryExactOrFloat((*big.Int).Set, math.Ceil)},
	{plan.Call, "round", 1, unaryExactOrFloat((*big.Int).Set, math.Round)},
	{plan.Call, "abs", 1, unaryExactOrFloat((*big.Int).Abs, math.Abs)},
	{plan.Call, "float", 1, func(a []any) any { return floatOf(a[0]) }},
	{plan.Call, "int", 1, truncate},
	{plan.Call, "min", 2, func(a []any) any { return choose(a[0], a[1], isLess(a[1], a[0])) }},
	{plan.Call, "max", 2, func(a []any) any { return choose(a[0], a[1], isLess(a[0], a[1])) }},
	{plan.Call, "clamp", 3, clampOne},
}

func floatOf(v any) float64 {
	if n, ok := v.(int64); ok {
		return float64(n)
	}
	return v.(float64)
}

func isNaN(v any) bool { return math.IsNaN(floatOf(v)) }

// exact returns a number that is not NaN without rounding it.
func exact(v any) *big.Float {
	if n, ok := v.(int64); ok {
		return new(big.Float).SetInt64(n)
	}
	return big.NewFloat(v.(float64))
}

func isLess(a, b any) bool   { return !isNaN(a) && !isNaN(b) && exact(a).Cmp(exact(b)) < 0 }
func isEqual(a, b any) bool  { return !isNaN(a) && !isNaN(b) && exact(a).Cmp(exact(b)) == 0 }
func isAtMost(a, b any) bool { return isLess(a, b) || isEqual(a, b) }

func int64Of(n *big.Int) any {
	if !n.IsInt64() {
		return noResult{}
	}
	return n.Int64()
}

func onOneFloat(fn func(float64) float64) func([]any) any {
	return func(args []any) any { return fn(floatOf(args[0])) }
}

func onTwoFloats(fn func(x, y float64) float64) func([]any) any {
	return func(args []any) any { return fn(floatOf(args[0]), floatOf(args[1])) }
}

// exactOrFloat returns a reference that is exact for two integers, and otherwise uses floats.
func exactOrFloat(onInts func(z, x, y *big.Int) *big.Int, onFloats func(x, y float64) float64) func([]any) any {
	return func(args []any) any {
		x, xIsInt := args[0].(int64)
		y, yIsInt := args[1].(int64)
		if xIsInt && yIsInt {
			return int64Of(onInts(new(big.Int), big.NewInt(x), big.NewInt(y)))
		}
		return onFloats(floatOf(args[0]), floatOf(args[1]))
	}
}

// unaryExactOrFloat is exactOrFloat for one argument.
func unaryExactOrFloat(onInt func(z, x *big.Int) *big.Int, onFloat func(float64) float64) func([]any) any {
	return func(args []any) any {
		if x, ok := args[0].(int64); ok {
			return int64Of(onInt(new(big.Int), big.NewInt(x)))
		}
		return onFloat(floatOf(args[0]))
	}
}

func remainder(args []any) any {
	if floatOf(args[1]) == 0 {
		return noResult{}
	}
	return exactOrFloat((*big.Int).Rem, math.Mod)(args)
}

func truncate(args []any) any {
	if isNaN(args[0]) || exact(args[0]).IsInf() {
		return noResult{}
	}
	whole, _ := exact(args[0]).Int(nil)
	return int64Of(whole)
}

// choose returns second if it is better or is NaN, and otherwise first.
func choose(first, second any, secondIsBetter bool) any {
	if secondIsBetter || isNaN(second) {
		return second
	}
	return first
}

func clampOne(args []any) any {
	v, low, high := args[0], args[1], args[2]
	switch {
	case !isAtMost(low, high):
		return noResult{}
	case isLess(v, low):
		return low
	case isLess(high, v):
		return high
	}
	return v
}

// identical is == under which NaN equals NaN, and 0.0 differs from -0.0.
func identical(a, b any) bool {
	x, xIsFloat := a.(float64)
	y, yIsFloat := b.(float64)
	if !xIsFloat || !yIsFloat {
		return a == b
	}
	return math.Float64bits(x) == math.Float64bits(y) || (math.IsNaN(x) && math.IsNaN(y))
}

func TestEveryFunctionHasAReference(t *testing.T) {
	for name := range functions {
		if !slices.ContainsFunc(numericKernels, func(k numericKernel) bool { return k.function == name }) {
			t.Errorf("the function %s has no reference", name)
		}
	}
}

var (
	// ordinaryNumbers are values that a kernel may decline only if there is no result.
	ordinaryNumbers = []any{
		int64(0), int64(1), int64(-1), int64(7),
		0.0, math.Copysign(0, -1), 2.5, -2.5, 7.0, math.SmallestNonzeroFloat64, math.MaxFloat64,
		math.Inf(1), math.Inf(-1), math.NaN(),
	}
	// hugeNumbers lie at the limits of an int64, or of the integers that a float holds exactly.
	hugeNumbers = []any{
		int64(math.MaxInt64), int64(math.MinInt64), int64(1 << 32), int64(-1 << 31),
		int64(maxExact - 1), int64(maxExact + 1), int64(-maxExact - 1),
		float64(maxExact), float64(1 << 63), float64(-1 << 63),
	}
)

// tuples returns every list of the given length that can be made of the values.
func tuples(values []any, length int) [][]any {
	if length == 0 {
		return [][]any{nil}
	}
	var all [][]any
	for _, prefix := range tuples(values, length-1) {
		for _, v := range values {
			all = append(all, append(slices.Clip(prefix), v))
		}
	}
	return all
}

// evalConstants evaluates a kernel for one row. It returns noResult if the kernel declines.
func evalConstants(k numericKernel, args []any) any {
	n := k.node()
	for _, arg := range args {
		n.Args = append(n.Args, literal(arg))
	}
	program := Compile(n)
	program.Bind()
	m := program.Start(nil)
	defer m.Stop()
	m.SetPage(0)

	v := m.Eval(0, new(column.First(1)))
	if v == nil {
		return noResult{}
	}
	return v.Value(0)
}

func TestKernelsAreExactOrDecline(t *testing.T) {
	isHuge := func(v any) bool { return slices.Contains(hugeNumbers, v) }
	for _, k := range numericKernels {
		for _, args := range tuples(slices.Concat(ordinaryNumbers, hugeNumbers), k.arity) {
			got := evalConstants(k, args)
			if got == (noResult{}) && slices.ContainsFunc(args, isHuge) {
				continue
			}
			if want := k.want(args); !identical(got, want) {
				t.Errorf("%v of %#v = %#v, want %#v", k, args, got, want)
			}
		}
	}
}

// operand is a node together with the value that it has in each slot.
type operand struct {
	name   string
	node   *plan.Node
	values []any
}

// randomColumn adds a full column in which one value in eight is nil.
func randomColumn(f *fixture, random *rand.Rand, t *schema.Type, choices ...any) operand {
	values := make([]any, column.PageSize)
	for slot := range values {
		if random.IntN(8) > 0 {
			values[slot] = widen(choices[random.IntN(len(choices))])
		}
	}
	return operand{t.String() + " column", f.column(t, values...), values}
}

func constantOperand(v any) operand {
	return operand{fmt.Sprint(v), literal(v), slices.Repeat([]any{widen(v)}, column.PageSize)}
}

// numericOperands returns an operand for each way that a vector can hold numbers.
func numericOperands(f *fixture, random *rand.Rand) []operand {
	ints := randomColumn(f, random, intType, -9, -1, 0, 2, 3, 1000)
	floats := randomColumn(f, random, floatType, -2.5, 0.0, 0.1, 3.0, math.Inf(1), math.NaN())

	mixed := operand{"mixed", op(plan.Coalesce, ints.node, floats.node), slices.Clone(ints.values)}
	for slot, v := range mixed.values {
		if v == nil {
			mixed.values[slot] = floats.values[slot]
		}
	}
	return []operand{
		ints,
		floats,
		mixed,
		randomColumn(f, random, &schema.Type{Kind: schema.KindInt, Bits: 8}, -128, 3, 127),
		randomColumn(f, random, &schema.Type{Kind: schema.KindFloat, Bits: 32}, -0.5, 3.0),
		constantOperand(3),
		constantOperand(0.1),
	}
}

// testMasks returns masks that take both the dense and the sparse path of a kernel.
func testMasks(random *rand.Rand) []column.Mask {
	var half, few column.Mask
	for slot := range column.PageSize {
		if random.IntN(2) == 0 {
			half.Add(slot)
		}
	}
	for _, slot := range []int{0, 63, 64, 500, column.PageSize - 1} {
		few.Add(slot)
	}
	return []column.Mask{allRows, half, few}
}

// checkRows compares n with want in the rows of a mask. It first takes the rows that have no result
// out of the mask: they are still in the page, and must not make the kernel decline.
func checkRows(t *testing.T, f *fixture, name string, n *plan.Node, rows column.Mask, want []any) {
	t.Helper()
	var impossible column.Mask
	for slot, v := range want {
		if v == (noResult{}) {
			impossible.Add(slot)
		}
	}
	m := f.start(t, n)
	if selected := intersect(&rows, &impossible); !selected.Empty() && m.Eval(0, &rows) != nil {
		t.Fatalf("%s: the page has rows with no result, and was not declined", name)
	}

	rows.AndNot(&impossible)
	v := m.Eval(0, &rows)
	if v == nil {
		t.Fatalf("%s: the page was declined", name)
	}
	for slot := range rows.Slots() {
		if got := v.Value(uint16(slot)); !identical(got, want[slot]) {
			t.Fatalf("%s, in slot %d: got %#v, want %#v", name, slot, got, want[slot])
		}
	}
}

// checkKernel compares a kernel with its reference under each mask.
func checkKernel(t *testing.T, f *fixture, k numericKernel, masks []column.Mask, operands ...operand) {
	t.Helper()
	name := k.String()
	n := k.node()
	for _, o := range operands {
		name += ", " + o.name
		n.Args = append(n.Args, o.node)
	}
	want := make([]any, column.PageSize)
	for slot := range want {
		var args []any
		for _, o := range operands {
			args = append(args, o.values[slot])
		}
		want[slot] = k.want(args)
	}
	for _, rows := range masks {
		checkRows(t, f, name, n, rows, want)
	}
}

func TestKernelsOnWholePages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f := newFixture()
	lefts := numericOperands(f, random)
	rights := numericOperands(f, random)
	masks := testMasks(random)

	for _, k := range numericKernels {
		t.Run(k.String(), func(t *testing.T) {
			for _, left := range lefts {
				for _, right := range rights {
					operands := []operand{left, right, constantOperand(5)}
					checkKernel(t, f, k, masks, operands[:k.arity]...)
				}
			}
		})
	}
}

// The fused kernel for a + b*c must round the product, as two separate operations would.
func TestAddProductRoundsTheProduct(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	f := newFixture()
	a := randomColumn(f, random, floatType, -1.0, -0.01, 0.3)
	b := randomColumn(f, random, floatType, 10.0, 0.1, 1.0/3)

	for _, c := range []operand{constantOperand(0.1), constantOperand(3), randomColumn(f, random, floatType, 0.1, 3.0)} {
		want := make([]any, column.PageSize)
		for slot := range want {
			x, y, z := a.values[slot], b.values[slot], c.values[slot]
			if x != nil && y != nil && z != nil {
				want[slot] = floatOf(x) + float64(floatOf(y)*floatOf(z))
			}
		}
		n := op(plan.Add, a.node, op(plan.Mul, b.node, c.node))
		for _, rows := range testMasks(random) {
			checkRows(t, f, "a + b * "+c.name, n, rows, want)
		}
	}
}
