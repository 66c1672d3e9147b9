package interp

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// This file turns the rows of why, changes and trace into a table, or into a value for let and for.

// historyRows is the answer to a question about history. Its values have not been exported.
type historyRows struct {
	columns []string
	rows    [][]any
}

// historyQuery compiles a parsed why, changes or trace into a function that returns its rows.
type historyQuery func(c *compiler) (func() (historyRows, error), error)

// emitHistoryRows returns the checker of a command that shows the rows of q.
func emitHistoryRows(q historyQuery) checker {
	return func(c *compiler) (executor, error) {
		eval, err := q(c)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			rows, err := eval()
			if err != nil {
				return err
			}
			return r.emitRows(rows)
		}, nil
	}
}

func (r *runner) emitRows(rows historyRows) error {
	out := message.Rows{Columns: rows.columns, Total: len(rows.rows)}
	for _, row := range rows.rows {
		exported := r.env.Export(row).([]any)
		if err := r.charge(exported); err != nil {
			return err
		}
		out.Rows = append(out.Rows, exported)
	}
	r.emit(out)
	return nil
}

// asValue returns the rows as a list of maps.
func (h historyRows) asValue() []any {
	keys := stringValues(h.columns)
	list := make([]any, len(h.rows))
	for i, row := range h.rows {
		list[i] = &schema.Object{Keys: keys, Values: row}
	}
	return list
}

// historyOperandReader returns the function that reads the history query that word starts, or nil.
func (p *parser) historyOperandReader(word syntax.Token) func() historyQuery {
	if word.Kind != syntax.Word || p.After(word).Is(".") {
		return nil
	}
	switch strings.ToLower(word.Text()) {
	case "why":
		return func() historyQuery { return p.changeQuery(true).rows }
	case "changes":
		return func() historyQuery { return p.changeQuery(false).rows }
	case "trace":
		return p.traceQuery
	}
	return nil
}

// historyOperand reads an operand that starts with why, changes or trace. Those words may also name a
// component or a variable, so it keeps each reading that is valid, and the compiler chooses.
func (p *parser) historyOperand(read func() historyQuery) (o operand) {
	o.word = p.Peek()
	requireEnd := func() {
		if !p.Peek().Is("{") {
			p.End()
		}
	}
	readQuery := func() {
		p.Next()
		if p.inside != "" || p.pastBlocks > 0 {
			p.Fail(o.word.Span, "the rows of %s cannot be used inside at, or inside a block that is one transaction", o.word.Text())
		}
		o.history = read()
	}

	isExpression := p.Lookahead(func() {
		p.Expr()
		requireEnd()
	}) == nil
	if !isExpression {
		readQuery()
		return o
	}
	isQuery := p.Lookahead(func() {
		readQuery()
		requireEnd()
	}) == nil
	if !isQuery {
		o.history = nil
	}
	o.expr = p.Expr()
	return o
}

// historyOperand compiles an operand that is a history query.
func (c *compiler) historyOperand(q historyQuery) (func() (any, error), *schema.Type, error) {
	eval, err := q(c)
	return func() (any, error) {
		rows, err := eval()
		return rows.asValue(), err
	}, nil, err
}
