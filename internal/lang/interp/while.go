package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// maxWhilePasses is the number of passes after which a while loop is taken to be endless.
const maxWhilePasses = 1_000_000

// parseWhile reads "while COND { commands }". The loop is one transaction, so that an endless one
// changes nothing. A loop that moves time cannot be, so there each command is its own.
func parseWhile(p *parser) checker {
	test := whileTest(p.Expr())
	editsBefore := p.editCommands
	controlsBefore := p.controlCommands
	body := p.loopBlock()
	mayEdit := p.editCommands > editsBefore
	controlsTime := p.controlCommands > controlsBefore

	return func(c *compiler) (executor, error) {
		if err := c.analyzeBlock(append([]*statement{test}, body...), "", nil); err != nil {
			return nil, err
		}
		c.edits = mayEdit && !controlsTime
		return func(r *runner) error {
			passes := func() error { return r.runWhile(test, body) }
			if controlsTime {
				return r.runLoop(passes)
			}
			err := passes()
			r.confirmChanged()
			return err
		}, nil
	}
}

// whileTest returns a statement that breaks out of the loop unless cond is true.
func whileTest(cond *syntax.Expr) *statement {
	check := func(c *compiler) (executor, error) {
		program, err := c.Cond(cond, query.NoSelf)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			holds, err := program.Holds()
			if !holds {
				r.jump = jumpBreak
			}
			return err
		}, nil
	}
	return &statement{Span: cond.Span, command: &command{name: "while"}, checker: check}
}

func (r *runner) runWhile(test *statement, body []*statement) error {
	for passes := 0; ; passes++ {
		err := r.run(test)
		if more := r.endPass(); err != nil || !more {
			return err
		}
		if passes == maxWhilePasses {
			return test.Errorf("this is still true after %d passes, so the loop seems endless", maxWhilePasses)
		}
		err = r.runBlock(body, nil)
		if more := r.endPass(); err != nil || !more {
			return err
		}
	}
}
