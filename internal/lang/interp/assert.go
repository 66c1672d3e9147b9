package interp

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

const maxOffenders = 10

func parseAssert(p *parser) planner {
	test := p.Expr()
	var message *syntax.Expr
	if p.Comma() {
		message = p.Expr()
	}
	return func(c *compiler) (plan, error) {
		cond, err := c.Cond(test, query.WithSelf)
		if err != nil {
			return nil, err
		}
		var remark *query.Program
		if message != nil {
			remark, err = c.Value(message, query.Self(cond.ReadsSelf()))
		}
		return func(r *runner) error { return c.assert(test, cond, remark) }, err
	}
}

func (c *compiler) assert(test *syntax.Expr, cond, remark *query.Program) error {
	var offenders []schema.Entity
	failures := 0
	check := func(e schema.Entity) error {
		ok, err := cond.Holds()
		if !ok && err == nil {
			failures++
			if failures <= maxOffenders {
				offenders = append(offenders, e)
			}
		}
		return c.env.Blame(err, e)
	}
	var err error
	if cond.ReadsSelf() {
		err = c.env.EachWith(cond.Reads, check)
	} else {
		err = check(0)
	}
	if err != nil || failures == 0 {
		return err
	}

	report := "assertion failed"
	if cond.ReadsSelf() {
		report += " for " + names.Count(failures, "entity")
	}
	c.env.SetSelf(offenders[0])
	if remark != nil {
		v, err := remark.Eval()
		if err != nil {
			return err
		}
		report += ": " + c.env.Text(v)
	}
	lines := []string{report}
	for _, e := range offenders {
		c.env.SetSelf(e)
		line := c.operandValues(test)
		if e != 0 {
			lines = append(lines, c.tx().Label(e)+": "+line)
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	if failures > maxOffenders {
		lines = append(lines, fmt.Sprintf("and %d more", failures-maxOffenders))
	}
	return test.Errorf("%s", strings.Join(lines, "\n  "))
}

// operandValues says what the parts of a condition are for the current entity.
// It leaves out a part that fails alone, as one behind a guard may.
func (c *compiler) operandValues(test *syntax.Expr) string {
	var parts []string
	for _, operand := range query.Operands(test) {
		if p, err := c.Value(operand, query.WithSelf); err == nil {
			if v, err := p.Eval(); err == nil {
				if text := schema.Brief(c.env.Export(v)); text != operand.Text() {
					parts = append(parts, summarize(operand.Text())+" is "+text)
				}
			}
		}
	}
	return strings.Join(parts, ", ")
}
