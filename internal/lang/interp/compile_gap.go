package interp

import "fmt"

// compileGap is the range of past ticks at which an expression did not compile, because it named
// something that did not exist then. The zero compileGap is empty.
type compileGap struct {
	first, last int64
	// cause is the error at the last of those ticks.
	cause error
}

func (g *compileGap) add(tick int64, cause error) {
	if g.cause == nil {
		*g = compileGap{tick, tick, cause}
	}
	g.first = min(g.first, tick)
	if tick > g.last {
		g.last = tick
		g.cause = cause
	}
}

// noteGap tells the user the effect of a gap and its cause, unless the gap is empty.
func (r *runner) noteGap(effect string, gap compileGap) {
	if gap.cause == nil {
		return
	}
	when := fmt.Sprintf("at tick %d", gap.first)
	if gap.last > gap.first {
		when = fmt.Sprintf("between ticks %d and %d", gap.first, gap.last)
	}
	r.note("%s %s: %s", effect, when, errorMessage(gap.cause))
}
