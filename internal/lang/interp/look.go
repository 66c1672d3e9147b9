package interp

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// findQuery reads what follows the word find.
func (p *parser) findQuery() *query.Query {
	q := &query.Query{}
	if p.Clause("where") || (!p.AtEnd() && !p.Peek().Is("{") && !p.AtClause("order", "limit", "offset")) {
		q.Where = p.Expr()
	}
	p.ordering(q)
	return q
}

// selectQuery reads what follows the word select.
func (p *parser) selectQuery() *query.Query {
	q := &query.Query{}
	if p.Peek().Is("*") {
		p.Fail(p.Peek().Span, "there is no select *; name the columns, or use find or show")
	}
	for ok := true; ok; ok = p.Comma() {
		column := query.Column{Expr: p.Expr()}
		if p.Clause("as") {
			column.Alias = p.Name("a name for the column").Value
		}
		q.Columns = append(q.Columns, column)
	}
	q.Where = p.optionalClause("where")
	if p.Clause("group") {
		p.Expect("by")
		for ok := true; ok; ok = p.Comma() {
			q.GroupBy = append(q.GroupBy, p.Expr())
		}
	}
	q.Having = p.optionalClause("having")
	p.ordering(q)
	return q
}

func (p *parser) ordering(q *query.Query) {
	if p.Clause("order") {
		p.Expect("by")
		for ok := true; ok; ok = p.Comma() {
			q.OrderBy = append(q.OrderBy, query.Order{Expr: p.Expr(), Descending: !p.Clause("asc") && p.Clause("desc")})
		}
	}
	q.Limit, q.Offset = p.optionalClause("limit"), p.optionalClause("offset")
	if q.Limit == nil {
		q.Limit = p.optionalClause("limit")
	}
}

func parseFind(p *parser) planner {
	q := p.findQuery()
	return func(c *compiler) (plan, error) { return c.find(q) }
}

func (c *compiler) find(q *query.Query) (plan, error) {
	s, err := c.Select(q)
	if err != nil {
		return nil, err
	}
	columns := []string{"id", "name"}
	for _, t := range s.Reads {
		if slices.Contains(columns[:2], t.Name) {
			columns = append(columns, "self."+t.Name)
		} else {
			columns = append(columns, t.Name)
		}
	}
	if len(s.Reads) == 0 {
		columns, c.ReadsAny = append(columns, "components"), true
	}
	return c.runner.rows(s, columns, func(e schema.Entity, _ []any) []any {
		row := []any{schema.Ref{ID: c.tx().IDs().Format(e)}, c.env.NameOf(e)}
		for _, t := range s.Reads {
			if t.External && !t.IsTag() {
				row = append(row, c.env.Export(c.tx().Peek(t, e)))
			} else {
				row = append(row, c.env.Export(c.env.ComponentValue(t, e)))
			}
		}
		if len(s.Reads) == 0 {
			row = append(row, c.env.ComponentNames(e))
		}
		return row
	}), nil
}

func parseSelect(p *parser) planner {
	q := p.selectQuery()
	var columns []string
	for _, column := range q.Columns {
		name := column.Name()
		for n := 2; slices.Contains(columns, name); n++ {
			name = column.Name() + " " + strconv.Itoa(n)
		}
		columns = append(columns, name)
	}
	return func(c *compiler) (plan, error) {
		s, err := c.Select(q)
		return c.runner.rows(s, columns, func(_ schema.Entity, values []any) []any { return c.env.Export(values).([]any) }), err
	}
}

// rows plans to emit the requested window of a selection.
func (r *runner) rows(s *query.Selection, columns []string, row func(schema.Entity, []any) []any) plan {
	return func(r *runner) (err error) {
		rows, window := protocol.Rows{Columns: columns}, query.Window{Skip: max(r.request.Skip, 0), Most: max(r.request.MaxRows, 0)}
		if r.session != nil && r.session.options.Budget > 0 {
			window.Most = min(cmp.Or(window.Most, maxResults), maxResults)
		}
		rows.Total, err = s.Run(window, func(e schema.Entity, values []any) error {
			cells := row(e, values)
			rows.Rows = append(rows.Rows, cells)
			return r.charge(cells)
		})
		if err == nil {
			r.emit(rows)
		}
		return err
	}
}

func parseCount(p *parser) planner {
	var where *syntax.Expr
	if p.Clause("where") || !p.AtEnd() {
		where = p.Expr()
	}
	return func(c *compiler) (plan, error) {
		cond, err := c.where(where)
		count := c.Counter(cond)
		return func(r *runner) error {
			n, err := count()
			if err == nil {
				r.emit(protocol.Value{Value: n})
			}
			return err
		}, err
	}
}

func parsePrint(p *parser) planner {
	e := p.Expr()
	return func(c *compiler) (plan, error) {
		program, err := c.Value(e, query.NoSelf)
		return c.runner.print(program), err
	}
}

func (r *runner) print(p *query.Program) plan {
	return func(r *runner) error {
		v, err := p.Eval()
		if err == nil {
			err = r.charge(v)
		}
		if err == nil {
			r.emit(protocol.Value{Value: r.env.Export(v)})
		}
		return err
	}
}

// bareExpression is a line at the prompt that starts with no command word.
var bareExpression = command{parse: func(p *parser) planner {
	first := p.Peek()
	if next := p.After(first); first.Kind == syntax.Word && names.Bare(first.Text()) && !slices.ContainsFunc([]string{"order", "limit", "offset"}, next.Is) &&
		((next.Kind == syntax.Word && names.Bare(next.Text())) || next.Kind == syntax.Entity || next.Kind == syntax.Number || next.Kind == syntax.String) {
		p.unknownCommand(first)
	}
	q := &query.Query{Where: p.Expr()}
	p.ordering(q)
	return func(c *compiler) (plan, error) {
		program, err := c.Value(q.Where, query.WithSelf)
		if near, ok := names.Nearest(q.Where.Text(), p.commands.names()); ok && errors.Is(err, query.ErrUnknownName) {
			return nil, q.Where.Errorf("unknown command %s; did you mean %s?", q.Where.Text(), near)
		}
		switch {
		case err != nil:
			return nil, err
		case program.ReadsSelf() && !program.IsCondition():
			return nil, q.Where.Errorf("%s is not a condition; to list its values, write select %[1]s", q.Where.Text())
		case program.ReadsSelf() || q.OrderBy != nil || q.Limit != nil || q.Offset != nil:
			return c.find(q)
		}
		return c.runner.print(program), nil
	}
}}

func parseTime(p *parser) planner {
	timed := p.inner()
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			return r.afterTx(func() error {
				start := time.Now()
				err := r.run(timed)
				if err == nil {
					r.note("took %s", time.Since(start).Round(time.Microsecond))
				}
				return err
			})
		}, c.analyzeStatements([]*statement{timed})
	}
}
