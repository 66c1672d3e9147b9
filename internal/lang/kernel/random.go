package kernel

import (
	"math/rand/v2"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Kernels must draw random numbers in the order that the VM would: entity by entity, and for each
// entity call by call. With one call in a program, that is the order in which its kernel draws them
// anyway. With several, the first call that a page reaches draws the numbers of them all, on the
// assumption that every call will be evaluated for the same rows. If that proves wrong, the page is
// declined, and the caller must put the generator back as it was.

// pageDraws holds the random numbers of the current page.
type pageDraws struct {
	rows    column.Mask
	vectors []*Vector // for each call in Program.draws; empty until one is evaluated
	used    int       // how many of the calls have been evaluated
}

// isDraw reports whether n is a call of rand or randInt.
func isDraw(n *plan.Node) bool {
	return n.Op == plan.Call && n.Rand != nil && (n.Name == "rand" || n.Name == "randInt")
}

// Repeatable reports whether p can draw the same random numbers as the VM. Only then may it be run.
func (p *Program) Repeatable() bool {
	hasVaryingBounds := func(n *node) bool {
		return slices.ContainsFunc(n.Args, func(arg *plan.Node) bool { return arg.Op != plan.Const })
	}
	return !p.drawsOnVM && (len(p.draws) <= 1 || !slices.ContainsFunc(p.draws, hasVaryingBounds))
}

// DrewLikeVM reports whether the VM would have drawn the random numbers that m has drawn for the
// current page. It must be called after the last expression is evaluated, and if it is false the
// page must be declined.
func (m *Machine) DrewLikeVM() bool { return m.draws.used == len(m.draws.vectors) }

// draw is the kernel for rand and randInt.
func draw(m *Machine, n *node, rows *column.Mask) *Vector {
	d := &m.draws
	if len(d.vectors) == 0 && !m.drawAll(rows) {
		return nil
	}
	if d.rows != *rows {
		return nil
	}
	d.used++
	return d.vectors[slices.Index(m.program.draws, n)]
}

// drawCall is one call of rand or randInt for a page.
type drawCall struct {
	out    *Vector
	lo, hi *Vector // nil for rand
}

// drawAll draws the numbers of every call for the given rows. It returns false to decline.
func (m *Machine) drawAll(rows *column.Mask) bool {
	var buffer [8]drawCall // avoids an allocation for each page
	calls := buffer[:0]
	for _, n := range m.program.draws {
		call, ok := m.prepareDraw(n, rows)
		if !ok {
			return false
		}
		calls = append(calls, call)
		m.draws.vectors = append(m.draws.vectors, call.out)
	}
	m.draws.rows = *rows

	generator := m.program.draws[0].Rand()
	for _, slot := range m.List(rows) {
		for i := range calls {
			if call := &calls[i]; call.lo == nil {
				*column.At[float64](call.out.Strided, slot) = generator.Float64()
			} else {
				lo, hi := *column.At[int64](call.lo.Strided, slot), *column.At[int64](call.hi.Strided, slot)
				*column.At[int64](call.out.Strided, slot) = RandInt(generator, lo, hi)
			}
		}
	}
	return true
}

// prepareDraw evaluates the bounds of a call, if it has any. It declines unless they are integers
// in the right order in all the rows.
func (m *Machine) prepareDraw(n *node, rows *column.Mask) (call drawCall, ok bool) {
	if len(n.args) == 0 {
		return drawCall{out: m.newVector(Float, rows)}, true
	}
	call = drawCall{m.newVector(Int, rows), m.eval(n.args[0], rows), m.eval(n.args[1], rows)}
	for _, bound := range []*Vector{call.lo, call.hi} {
		if bound == nil || bound.Kind != Int || intersect(&bound.Known, rows) != *rows {
			return call, false
		}
	}
	return call, m.holdsForAll(lessEq, call.lo, call.hi, rows)
}

// RandInt draws an integer from lo to hi, both included. lo must not be greater than hi. Saved
// worlds rely on this using the generator exactly as it does.
func RandInt(generator *rand.Rand, lo, hi int64) int64 {
	span := uint64(hi-lo) + 1
	if span == 0 { // the range is all 2^64 integers
		return int64(generator.Uint64())
	}
	return lo + int64(generator.Uint64N(span))
}
