package kernel

import (
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// This file has the fused form of set, which computes the new values, stores them, keeps the old
// ones and finds the rows that changed, all in one pass over a column.

// Write is the new values of one target in one page.
type Write struct {
	Target *Target
	// Values holds the result of [Machine.Encode], unless Increment is set.
	Values column.Strided
	// Increment, if set, holds the result of [Machine.EvalIncrement].
	Increment *Increment
}

// Increment stands for the new values x + b*c of a column x, which are not yet computed.
type Increment struct {
	x, b, c *Vector
	// Known holds the rows in which the result is not nil.
	Known column.Mask
}

// IsIncrement reports whether expression i has the form x + b*c, where x is the plain float column
// t of the given component, and neither b nor c reads one of the places that are being written.
func (p *Program) IsIncrement(i int, t *Target, places []*plan.Node) bool {
	root := p.roots[i]
	unbounded := len(t.lowerBounds)+len(t.upperBounds) == 0
	if t.Kind != reflect.Float64 || !unbounded || root.run == nil || len(root.args) != 2 || !root.addsProduct() {
		return false
	}
	for n := range root.args[1].All {
		if slices.ContainsFunc(places, n.ReadsSameColumn) {
			return false
		}
	}
	return root.args[0].ReadsSameColumn(places[i])
}

// EvalIncrement is [Machine.Eval] for an expression for which [Program.IsIncrement] holds. Where it
// can, it leaves the last two operations to [Machine.Exchange], and returns an increment in place
// of a vector. Both results are nil to decline.
func (m *Machine) EvalIncrement(i int, rows *column.Mask) (*Vector, *Increment) {
	root := m.program.roots[i]
	x, b, c := m.evalProductOperands(root, rows)
	switch {
	case x == nil:
		return nil, nil
	case !x.borrowed || x.Stride != 8 || b.Kind != Float || c.Kind != Float || !suitsSIMD(rows, b, c):
		return m.applyProduct(root, x, b, c, rows), nil
	}
	out := m.increments.get()
	*out = Increment{x, b, c, intersect(&x.Known, &b.Known)}
	out.Known.And(&c.Known)
	return nil, out
}

// Compute returns the encoded values of an increment, for a caller that will not pass it to
// [Machine.Exchange].
func (m *Machine) Compute(in *Increment, rows *column.Mask) column.Strided {
	return m.addFloatProduct(in.x, in.b, in.c, rows).Strided
}

// Exchange stores the given rows of some writes in a dense page, and returns a snapshot of the rows
// that changed. [column.Layout.CanExchange] must hold for each target.
func (m *Machine) Exchange(page *column.Page, writes []Write, rows *column.Mask) (old *column.Page) {
	var buffer [8]*column.Part // avoids an allocation for each page
	parts := buffer[:0]
	for _, w := range writes {
		parts = append(parts, w.Target.Part)
	}
	old = page.SnapshotExcept(parts)
	old.Present = column.Mask{}

	for _, w := range writes {
		var same simd.Bits
		oldValues := old.Strided(w.Target.Part).Base
		if in := w.Increment; in != nil {
			simd.ExchangeProduct(m.operand(in.x), oldValues, m.operand(in.b), m.operand(in.c), (*simd.Bits)(rows), &same)
		} else {
			values := m.operand(&Vector{Kind: Int, Strided: w.Values})
			simd.Exchange(page.Strided(w.Target.Part).Base, oldValues, values, (*simd.Bits)(rows), &same)
		}
		for i := range same {
			old.Present[i] |= ^same[i]
		}
	}
	simd.Fence()
	return old
}
