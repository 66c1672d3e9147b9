package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxListedFailures is how many entities the message of a failed assertion lists.
	maxListedFailures = 10
	// maxOffenders is how many it gives to a program.
	maxOffenders = 100
)

// assertionError is the error of a failed assertion.
type assertionError struct {
	text    string
	details *message.Assertion
}

func (e *assertionError) Error() string { return e.text }

// assertion is a compiled assert command.
type assertion struct {
	*compiler
	source  *syntax.Expr // the condition as written
	cond    *query.Program
	where   *query.Program // nil if there is none
	message *query.Program // nil if there is none
}

// perEntity reports whether the condition is tested for each of some entities, and not just once.
func (a *assertion) perEntity() bool { return a.cond.ReadsSelf() || a.where != nil }

func parseAssert(p *parser) checker {
	source := p.Expr()
	where := p.optionalClause("where")
	var text *syntax.Expr
	if p.Comma() {
		text = p.Expr()
	}

	return func(c *compiler) (executor, error) {
		cond, err := c.Cond(source, query.WithSelf)
		if err != nil {
			return nil, err
		}
		a := &assertion{compiler: c, source: source, cond: cond}
		a.where, err = c.where(where)
		if err != nil {
			return nil, err
		}
		if text != nil {
			a.message, err = c.Value(text, query.Self(a.perEntity()))
			if err != nil {
				return nil, err
			}
		}
		return func(*runner) error { return a.run() }, nil
	}
}

// run tests the condition for each entity that has the components whose values it reads, or just
// once if it has no current entity.
func (a *assertion) run() error {
	if !a.perEntity() {
		holds, err := a.cond.Holds()
		if holds || err != nil {
			return err
		}
		return a.failureError([]schema.Entity{0}, 1)
	}

	var offenders []schema.Entity
	covered := 0
	failures := 0
	err := a.env.EachVerdict(a.cond, a.where, func(e schema.Entity, holds bool) {
		covered++
		if !holds {
			failures++
			if failures <= maxOffenders {
				offenders = append(offenders, e)
			}
		}
	})
	switch {
	case err != nil:
		return err
	case failures > 0:
		return a.failureError(offenders, failures)
	case covered == 0 && a.where != nil && a.cond.ReadsSelf():
		a.runner.warnOnce("this assertion covers no entity: " + summarize(a.source.Text()))
	}
	return nil
}

// failureError returns the error of a failed assertion, with a line for each listed entity. The
// user's message is evaluated for the first of them.
func (a *assertion) failureError(listed []schema.Entity, failures int) error {
	heading := "assertion failed"
	details := &message.Assertion{Condition: a.source.Text(), Offenders: []schema.Ref{}}
	if a.perEntity() {
		heading += " for " + names.Count(failures, "entity")
		details.Count = failures
		for _, e := range listed {
			details.Offenders = append(details.Offenders, a.tx().Ref(e))
		}
	}
	if a.message != nil {
		a.env.SetSelf(listed[0])
		v, err := a.message.Eval()
		if err != nil {
			return err
		}
		details.Message = a.env.Text(v)
		heading += ": " + details.Message
	}

	lines := []string{heading}
	listed = listed[:min(len(listed), maxListedFailures)]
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
	return a.source.Wrap(&assertionError{strings.Join(lines, "\n  "), details})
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
