package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// maxListedFailures is how many entities a failed assertion lists.
const maxListedFailures = 10

// assertion is a compiled assert command.
type assertion struct {
	*compiler
	source  *syntax.Expr // the condition as written
	cond    *query.Program
	message *query.Program // nil if there is none
}

func parseAssert(p *parser) checker {
	source := p.Expr()
	var message *syntax.Expr
	if p.Comma() {
		message = p.Expr()
	}

	return func(c *compiler) (executor, error) {
		cond, err := c.Cond(source, query.WithSelf)
		if err != nil {
			return nil, err
		}
		a := &assertion{compiler: c, source: source, cond: cond}
		if message != nil {
			a.message, err = c.Value(message, query.Self(cond.ReadsSelf()))
			if err != nil {
				return nil, err
			}
		}
		return func(*runner) error { return a.run() }, nil
	}
}

// run tests the condition for each entity that has the components it reads, or just once if it has no
// current entity.
func (a *assertion) run() error {
	var listed []schema.Entity
	failures := 0
	test := func(e schema.Entity) error {
		holds, err := a.cond.Holds()
		if err != nil {
			return a.env.WrapEntityError(err, e)
		}
		if !holds {
			failures++
			if failures <= maxListedFailures {
				listed = append(listed, e)
			}
		}
		return nil
	}

	var err error
	if a.cond.ReadsSelf() {
		err = a.env.EachWith(a.cond.Reads, test)
	} else {
		err = test(0)
	}
	if err != nil || failures == 0 {
		return err
	}
	return a.failureError(listed, failures)
}

// failureError returns the error of a failed assertion, with a line for each listed entity. The
// user's message is evaluated for the first of them.
func (a *assertion) failureError(listed []schema.Entity, failures int) error {
	heading := "assertion failed"
	if a.cond.ReadsSelf() {
		heading += " for " + names.Count(failures, "entity")
	}
	if a.message != nil {
		a.env.SetSelf(listed[0])
		v, err := a.message.Eval()
		if err != nil {
			return err
		}
		heading += ": " + a.env.Text(v)
	}

	lines := []string{heading}
	for _, e := range listed {
		a.env.SetSelf(e)
		operands := a.describeOperands()
		if e != 0 {
			lines = append(lines, a.tx().Label(e)+": "+operands)
		} else if operands != "" {
			lines = append(lines, operands)
		}
	}
	if failures > len(listed) {
		lines = append(lines, fmt.Sprintf("and %d more", failures-len(listed)))
	}
	return a.source.Errorf("%s", strings.Join(lines, "\n  "))
}

// describeOperands gives the values of the condition's operands for the current entity, as in
// "health.hp is 3". It leaves out an operand that fails when evaluated alone, as one that && guards
// may.
func (a *assertion) describeOperands() string {
	var parts []string
	for _, operand := range query.Operands(a.source) {
		program, err := a.Value(operand, query.WithSelf)
		if err != nil {
			continue
		}
		v, err := program.Eval()
		if err != nil {
			continue
		}
		if text := schema.Brief(a.env.Export(v)); text != operand.Text() { // a literal says nothing new
			parts = append(parts, summarize(operand.Text())+" is "+text)
		}
	}
	return strings.Join(parts, ", ")
}
