package kernel

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

var (
	intType    = &schema.Type{Kind: schema.KindInt, Bits: 64}
	floatType  = &schema.Type{Kind: schema.KindFloat, Bits: 64}
	boolType   = &schema.Type{Kind: schema.KindBool}
	stringType = &schema.Type{Kind: schema.KindString}
)

// fixture is one page of entities, with a component for each column that a test adds.
type fixture struct {
	pages map[*column.Layout]*column.Page
	size  int // how many slots are in use
}

func newFixture() *fixture { return &fixture{pages: map[*column.Layout]*column.Page{}} }

// column adds a component with a value for each slot, and returns the node that reads it. The
// component is absent where the value is nil.
func (f *fixture) column(t *schema.Type, values ...any) *plan.Node {
	layout := column.NewLayout(&schema.Component{Name: "c", Type: t})
	page := column.NewPage(layout, 0)
	page.Expand()
	for slot, v := range values {
		if v != nil {
			page.Set(slot, column.Whole, widen(v))
		}
	}
	f.pages[layout] = page
	f.size = max(f.size, len(values))
	return &plan.Node{Op: plan.Column, Type: t, Component: layout}
}

func (f *fixture) rows() *column.Mask { return new(column.First(f.size)) }

// start returns a machine that runs the given expressions on the fixture's page.
func (f *fixture) start(t *testing.T, roots ...*plan.Node) *Machine {
	program := Compile(roots...)
	program.Bind()
	m := program.Start(func(l *column.Layout) *column.Page { return f.pages[l] })
	t.Cleanup(m.Stop)
	m.SetPage(0)
	return m
}

// eval returns the value of n in each slot, or nil if the kernels decline.
func (f *fixture) eval(t *testing.T, n *plan.Node) []any {
	v := f.start(t, n).Eval(0, f.rows())
	if v == nil {
		return nil
	}
	values := make([]any, f.size)
	for slot := range values {
		values[slot] = v.Value(uint16(slot))
	}
	return values
}

// widen turns an int into the int64 that schema values use, so that tests can write plain numbers.
func widen(v any) any {
	if n, ok := v.(int); ok {
		return int64(n)
	}
	return v
}

func sameValues(got, want []any) bool {
	return slices.EqualFunc(got, want, func(got, want any) bool { return got == widen(want) })
}

func literal(v any) *plan.Node {
	return &plan.Node{Op: plan.Const, Eval: func(schema.Entity) (any, error) { return widen(v), nil }}
}

func op(op plan.Op, args ...*plan.Node) *plan.Node { return &plan.Node{Op: op, Args: args} }

func call(name string, args ...*plan.Node) *plan.Node {
	return &plan.Node{Op: plan.Call, Name: name, Args: args}
}
