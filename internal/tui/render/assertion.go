package render

import (
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// PrintAssertion prints a failed assertion as one JSON object. It prints nothing in other formats,
// where the error's text serves.
func (p *Printer) PrintAssertion(failure *repl.Error, target string) {
	if p.Format != JSON {
		return
	}
	offenders := []any{}
	for _, e := range failure.Assertion.Offenders {
		offenders = append(offenders, &schema.Object{
			Keys:   []any{"id", "name"},
			Values: []any{e.ID, nilIfZero(e.Name)},
		})
	}
	p.Print(repl.Rows{
		Columns: []string{"assertion", "message", "target", "file", "line", "count", "offenders"},
		Rows: [][]any{{
			failure.Assertion.Condition,
			nilIfZero(failure.Assertion.Message),
			nilIfZero(target),
			nilIfZero(failure.File),
			int64(failure.Line),
			int64(failure.Assertion.Count),
			offenders,
		}},
	})
}
