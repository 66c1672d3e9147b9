package kernel

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

func TestEval(t *testing.T) {
	f := newFixture()
	i := f.column(intType, 7, -3, 0, nil)
	x := f.column(floatType, 1.5, -2.5, nil, 4.0)
	s := f.column(stringType, "ab", "b", "", nil)
	nonZero := op(plan.Ne, i, literal(0))

	cases := []struct {
		name string
		node *plan.Node
		want []any
	}{
		{"i + 1", op(plan.Add, i, literal(1)), []any{8, -2, 1, nil}},
		{"i * -2", op(plan.Mul, i, literal(-2)), []any{-14, 6, 0, nil}},
		{"i / 2", op(plan.Div, i, literal(2)), []any{3.5, -1.5, 0.0, nil}},
		{"i % 2", op(plan.Mod, i, literal(2)), []any{1, -1, 0, nil}},
		{"i - x", op(plan.Sub, i, x), []any{5.5, -0.5, nil, nil}},
		{"x + x*2.0", op(plan.Add, x, op(plan.Mul, x, literal(2.0))), []any{4.5, -7.5, nil, 12.0}},
		{"i ?? x", op(plan.Coalesce, i, x), []any{7, -3, 0, 4.0}},
		{"-(i ?? x)", op(plan.Neg, op(plan.Coalesce, i, x)), []any{-7, 3, 0, -4.0}},
		{"i != 0 ? 10 % i : -1", op(plan.If, nonZero, op(plan.Mod, literal(10), i), literal(-1)), []any{3, 1, -1, -1}},
		{"i < x", op(plan.Lt, i, x), []any{false, true, nil, nil}},
		{"i == nil", op(plan.IsNil, i), []any{false, false, false, true}},
		{"i in [0, 7.0]", op(plan.In, i, literal([]any{int64(0), 7.0})), []any{true, false, true, nil}},
		{"x in 1..4", op(plan.InRange, x, literal(1), literal(4)), []any{false, false, nil, true}},
		{`s endsWith "b"`, op(plan.EndsWith, s, literal("b")), []any{true, true, false, nil}},
		{"abs(i)", call("abs", i), []any{7, 3, 0, nil}},
		{"int(x)", call("int", x), []any{1, -2, nil, 4}},
		{"max(i, x)", call("max", i, x), []any{7, -2.5, nil, nil}},
		{"clamp(i, -1, 2.5)", call("clamp", i, literal(-1), literal(2.5)), []any{2.5, -1, 0, nil}},
	}
	for _, layout := range []string{"dense", "packed"} {
		for _, c := range cases {
			if got := f.eval(t, c.node); !sameValues(got, c.want) {
				t.Errorf("%s, in a %s page: got %v, want %v", c.name, layout, got, c.want)
			}
		}
		for _, page := range f.pages {
			page.Pack()
		}
	}
}

func TestThreeValuedLogic(t *testing.T) {
	f := newFixture()
	a := f.column(boolType, true, true, true, false, false, false, nil, nil, nil)
	b := f.column(boolType, true, false, nil, true, false, nil, true, false, nil)
	for operator, want := range map[plan.Op][]any{
		plan.And: {true, false, nil, false, false, false, nil, false, nil},
		plan.Or:  {true, true, true, true, false, nil, true, nil, nil},
	} {
		if got := f.eval(t, op(operator, a, b)); !sameValues(got, want) {
			t.Errorf("a %s b = %v, want %v", operator, got, want)
		}
	}
}

func TestDeclinesWhatWouldBeInexact(t *testing.T) {
	f := newFixture()
	large := f.column(intType, 1, math.MaxInt64)
	small := f.column(intType, 0, math.MinInt64)
	failing := &plan.Node{Op: plan.Const, Eval: func(schema.Entity) (any, error) { return nil, errors.ErrUnsupported }}
	for name, n := range map[string]*plan.Node{
		"a sum that overflows":           op(plan.Add, large, literal(1)),
		"a difference that overflows":    op(plan.Sub, small, literal(1)),
		"a product that overflows":       op(plan.Mul, small, literal(-1)),
		"a negation that overflows":      op(plan.Neg, small),
		"a zero divisor":                 op(plan.Mod, large, small),
		"an integer that a float rounds": op(plan.Lt, large, literal(0.5)),
		"int of NaN":                     call("int", literal(math.NaN())),
		"an order between two kinds":     op(plan.Lt, large, literal("a")),
		"a constant that failed":         op(plan.Add, large, failing),
	} {
		if got := f.eval(t, n); got != nil {
			t.Errorf("%s: got %v, want the page declined", name, got)
		}
	}
}

// A full page takes the unrolled path, which compares 64 rows at a time.
func TestCompareFullPageWithConstant(t *testing.T) {
	const pivot = 3
	values := make([]any, column.PageSize)
	for slot := range values {
		values[slot] = slot % 7
	}
	f := newFixture()
	i := f.column(intType, values...)

	for operator, holds := range map[plan.Op]func(a, b int) bool{
		plan.Lt: func(a, b int) bool { return a < b },
		plan.Le: func(a, b int) bool { return a <= b },
		plan.Gt: func(a, b int) bool { return a > b },
		plan.Ge: func(a, b int) bool { return a >= b },
		plan.Eq: func(a, b int) bool { return a == b },
	} {
		var want []any
		for _, v := range values {
			want = append(want, holds(v.(int), pivot))
		}
		if got := f.eval(t, op(operator, i, literal(pivot))); !sameValues(got, want) {
			t.Errorf("i %s %d = %v, want %v", operator, pivot, got, want)
		}
	}
}

func TestFilter(t *testing.T) {
	f := newFixture()
	a := f.column(boolType, true, true, true, false, nil)
	b := f.column(boolType, true, false, nil, true, true)
	for keepUnknown, want := range map[bool][]int{false: {0}, true: {0, 2, 4}} {
		rows := f.rows()
		ok := f.start(t, a, b).Filter(rows, keepUnknown, nil)
		if got := slices.Collect(rows.Slots()); !ok || !slices.Equal(got, want) {
			t.Errorf("keepUnknown %v: got %v, %v; want %v, true", keepUnknown, got, ok, want)
		}
	}

	rows := f.rows()
	if f.start(t, a, literal(1)).Filter(rows, false, nil) || *rows != *f.rows() {
		t.Error("a condition that is a number must be declined, with the rows left as they were")
	}
}

func TestFunctionWithoutKernelIsCalledOncePerArgument(t *testing.T) {
	f := newFixture()
	upper := call("shout", f.column(stringType, "a", "b", "a", nil, "b"))
	calls := 0
	upper.Apply = func(args ...any) (any, error) {
		calls++
		return strings.ToUpper(args[0].(string)), nil
	}

	want := []any{"A", "B", "A", nil, "B"}
	if got := f.eval(t, upper); !sameValues(got, want) || calls != 2 {
		t.Errorf("got %v in %d calls, want %v in 2", got, calls, want)
	}
	if got := Compile(upper).LeftToVM(); !slices.Equal(got, []*plan.Node{upper}) {
		t.Errorf("LeftToVM() = %v, want only the call", got)
	}
}

func TestPrune(t *testing.T) {
	f := newFixture()
	key := f.column(intType, 1, 2, 3, nil)
	for _, c := range []struct {
		descending bool
		orEqual    bool
		want       []int
	}{
		{false, false, []int{0, 1}},
		{false, true, []int{0}},
		{true, false, []int{1, 2}},
		{true, true, []int{2}},
	} {
		m := f.start(t, key)
		rows := f.rows()
		m.Prune(rows, m.Eval(0, rows), Scalar(int64(2)), c.descending, c.orEqual)
		if got := slices.Collect(rows.Slots()); !slices.Equal(got, c.want) {
			t.Errorf("descending %v, orEqual %v: kept %v, want %v", c.descending, c.orEqual, got, c.want)
		}
	}
}
