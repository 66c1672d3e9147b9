package interp

import "github.com/ecsctl/ecsctl/internal/lang/syntax"

// jump is a break, continue or return that is under way. Blocks stop running their commands until
// the loop or procedure that the jump belongs to has cleared it.
type jump uint8

const (
	noJump jump = iota
	jumpBreak
	jumpContinue
	jumpReturn
)

// loopBreak is a break with nothing after it, inside a loop. Any other break sets a breakpoint.
var loopBreak = command{parse: func(*parser) checker { return jumpChecker(jumpBreak) }}

// atLoopBreak reports whether the word t starts a [loopBreak].
func (p *parser) atLoopBreak(t syntax.Token) bool {
	if p.loops == 0 || !t.Is("break") {
		return false
	}
	next := p.After(t)
	return next.Kind == syntax.EOF || next.Kind == syntax.Newline || next.Is(";") || next.Is("}")
}

// parseJump returns the parse function of continue or return.
func parseJump(kind jump) func(*parser) checker {
	return func(p *parser) checker {
		switch {
		case kind == jumpContinue && p.loops == 0:
			p.Fail(p.word, "continue belongs in a loop; to let time run, write resume")
		case kind == jumpReturn && !p.inStoredBody():
			p.Fail(p.word, "return belongs in a procedure or a system")
		case kind == jumpReturn && !p.AtEnd():
			p.Fail(p.Peek().Span, "a procedure returns no value; to compute one, define a function with fn")
		}
		return jumpChecker(kind)
	}
}

func jumpChecker(kind jump) checker {
	return fixedChecker(func(r *runner) error {
		r.jump = kind
		return nil
	})
}

// loopBlock reads the body of a loop, in which break and continue are allowed.
func (p *parser) loopBlock() []*statement {
	p.loops++
	defer func() { p.loops-- }()
	return p.block()
}

// endPass clears a break or continue after one pass of a loop, and reports whether the loop goes on.
func (r *runner) endPass() (more bool) {
	if r.jump == jumpReturn {
		return false
	}
	more = r.jump != jumpBreak
	r.jump = noJump
	return more
}
