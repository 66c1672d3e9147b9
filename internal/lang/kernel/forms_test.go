package kernel

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

// vmNode returns a node that has no kernel, and that the VM evaluates by calling eval.
func vmNode(eval func(schema.Entity) (any, error)) *plan.Node {
	return &plan.Node{Op: plan.Call, Name: "unknown", Eval: eval}
}

func TestGuardsKeepRowsFromTheOtherOperand(t *testing.T) {
	f := newFixture()
	i := f.column(intType, 0, 2, 3)
	isZero := op(plan.Eq, i, literal(0))
	divides := op(plan.Eq, op(plan.Mod, literal(10), i), literal(0)) // declines where i is 0

	for name, c := range map[string]struct {
		node *plan.Node
		want []any
	}{
		"no guard": {divides, nil},
		"&&":       {op(plan.And, op(plan.Not, isZero), divides), []any{false, true, false}},
		"||":       {op(plan.Or, isZero, divides), []any{true, true, false}},
		"??":       {op(plan.Coalesce, f.column(boolType, false, nil, nil), divides), []any{false, true, false}},
		"?:":       {op(plan.If, isZero, literal(nil), divides), []any{nil, true, false}},
	} {
		if got := f.eval(t, c.node); !sameValues(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTextKernels(t *testing.T) {
	var lefts, rights []any
	for _, pair := range tuples([]any{"", "a", "ab", "ba", "é"}, 2) {
		lefts = append(lefts, pair[0])
		rights = append(rights, pair[1])
	}
	f := newFixture()
	left := f.column(stringType, lefts...)
	right := f.column(stringType, rights...)

	for operator, reference := range map[plan.Op]func(a, b string) bool{
		plan.Contains:   strings.Contains,
		plan.StartsWith: strings.HasPrefix,
		plan.EndsWith:   strings.HasSuffix,
		plan.Lt:         func(a, b string) bool { return a < b },
		plan.Ge:         func(a, b string) bool { return a >= b },
		plan.Ne:         func(a, b string) bool { return a != b },
	} {
		var want []any
		for slot := range lefts {
			want = append(want, reference(lefts[slot].(string), rights[slot].(string)))
		}
		if got := f.eval(t, op(operator, left, right)); !sameValues(got, want) {
			t.Errorf("%s: got %v, want %v", operator, got, want)
		}
	}
}

func TestPresenceAndSelf(t *testing.T) {
	f := newFixture()
	present := &plan.Node{Op: plan.Has, Component: f.column(intType, 0, nil).Component}
	if got := f.eval(t, present); !sameValues(got, []any{true, false}) {
		t.Errorf("the component is present in %v, want only the first slot", got)
	}

	const page, slot = 3, 1
	m := f.start(t, op(plan.Self))
	m.SetPage(page)
	if got, want := m.Eval(0, f.rows()).Value(slot), column.EntityAt(page, slot); got != want {
		t.Errorf("self is %v, want %v", got, want)
	}
}

func TestVMSeesOnlyTheRowsInTheMask(t *testing.T) {
	var seen []schema.Entity
	m := newFixture().start(t, vmNode(func(e schema.Entity) (any, error) {
		seen = append(seen, e)
		return true, nil
	}))
	var rows column.Mask
	rows.Add(2)
	rows.Add(700)

	m.Eval(0, &rows)
	if want := []schema.Entity{column.EntityAt(0, 2), column.EntityAt(0, 700)}; !slices.Equal(seen, want) {
		t.Errorf("the VM ran for %v, want %v", seen, want)
	}
}

func TestDeclinesWhatNoVectorHolds(t *testing.T) {
	always := func(v any, err error) *plan.Node {
		return vmNode(func(schema.Entity) (any, error) { return v, err })
	}
	f := newFixture()
	i := f.column(intType, 1, nil)
	for name, n := range map[string]*plan.Node{
		"an error in the VM":     always(nil, errors.ErrUnsupported),
		"a list":                 always([]any{}, nil),
		"too much text":          always(strings.Repeat("x", maxText), nil),
		"numbers among strings":  op(plan.Coalesce, i, literal("none")),
		"a list that is too big": op(plan.In, i, literal(make([]any, maxItems+1))),
		"a uint64 above int64":   f.column(&schema.Type{Kind: schema.KindUint, Bits: 64}, uint64(1<<63)),
	} {
		if got := f.eval(t, n); got != nil {
			t.Errorf("%s: the page was not declined", name)
		}
	}
}
