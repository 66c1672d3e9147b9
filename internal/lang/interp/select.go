package interp

import (
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the commands that query many entities: find, select and count.

// findQuery reads what follows the word find.
func (p *parser) findQuery() *query.Query {
	q := &query.Query{}
	if p.Clause("where") || p.atBareCondition() {
		q.Where = p.filter()
	}
	p.orderAndLimit(q)
	return q
}

// filter reads the condition of find or count. It returns nil for a *, which matches every entity.
func (p *parser) filter() *syntax.Expr {
	if p.Accept("*") {
		return nil
	}
	first := p.Peek()
	if first.Is("(") && p.After(first).Is("*") {
		p.Bracketed("(", ")", func() { p.Expect("*") })
		return nil
	}

	e := p.Filter()
	advice := names.SyntaxHint(first.Text())
	isStrayWord := e.Span == first.Span && p.Peek().Kind == syntax.Word && !p.AtClause(orderAndLimitWords...)
	if isStrayWord && advice != "" { // as in "find without ai"
		p.Fail(first.Span, "unexpected %s; %s", first.Text(), advice)
	}
	return e
}

// atBareCondition reports whether the condition of a find comes next, without the word where. A
// brace starts the body of a for loop.
func (p *parser) atBareCondition() bool {
	return !p.AtEnd() && !p.Peek().Is("{") && !p.AtClause(orderAndLimitWords...)
}

// selectQuery reads what follows the word select.
func (p *parser) selectQuery() *query.Query {
	q := &query.Query{}
	if p.Peek().Is("*") {
		p.Fail(p.Peek().Span, "there is no select *; name the columns, as in select health.hp, or write find health or show @player")
	}
	for more := true; more; more = p.Comma() {
		first := p.Peek()
		column := query.Column{Expr: p.Expr()}
		if first.Is("distinct") && column.Expr.Span == first.Span && p.atValueAfterColumn() {
			p.Fail(first.Span, "there is no select distinct; %s", names.SyntaxHint("distinct"))
		}
		if p.Clause("as") {
			column.Alias = p.Name("a name for the column").Value
		}
		q.Columns = append(q.Columns, column)
	}
	if from := p.Peek(); from.Is("from") {
		p.Fail(from.Span, "unexpected from; %s", names.Commands.Hint("from"))
	}
	q.Where = p.optionalClause("where")
	if p.Clause("group") {
		p.Expect("by")
		for more := true; more; more = p.Comma() {
			q.GroupBy = append(q.GroupBy, p.Expr())
		}
	}
	q.Having = p.optionalClause("having")
	p.orderAndLimit(q)
	return q
}

// atValueAfterColumn reports whether a column of select is followed by another value, and not by a clause.
func (p *parser) atValueAfterColumn() bool {
	startsValue := p.Peek().Kind == syntax.Word || p.Peek().Kind == syntax.Entity
	return startsValue && !p.AtClause("as", "where", "group", "having") && !p.AtClause(orderAndLimitWords...)
}

// orderAndLimitWords lists the words that start the clauses of [parser.orderAndLimit].
var orderAndLimitWords = []string{"order", "limit", "offset"}

// orderAndLimit reads the optional clauses order by, limit and offset into q.
func (p *parser) orderAndLimit(q *query.Query) {
	if p.Clause("order") {
		p.Expect("by")
		for more := true; more; more = p.Comma() {
			key := query.Order{Expr: p.Expr()}
			if !p.Clause("asc") {
				key.Descending = p.Clause("desc")
			}
			q.OrderBy = append(q.OrderBy, key)
		}
	}
	q.Limit = p.optionalClause("limit")
	q.Offset = p.optionalClause("offset")
	if q.Limit == nil { // limit may also come after offset
		q.Limit = p.optionalClause("limit")
	}
}

func parseFind(p *parser) checker {
	q := p.findQuery()
	return func(c *compiler) (executor, error) { return c.find(q) }
}

// find compiles a listing of the entities that match q. Each row has an entity's id and name, and the
// components that q reads. If q reads none, the row lists the names of the entity's components.
func (c *compiler) find(q *query.Query) (executor, error) {
	selection, err := c.Select(q)
	if err != nil {
		return nil, err
	}
	columns := []string{"id", "name"}
	for _, t := range selection.Reads {
		heading := t.Name
		if heading == "id" || heading == "name" {
			heading = "self." + heading
		}
		columns = append(columns, heading)
	}
	if len(selection.Reads) == 0 {
		columns = append(columns, "components")
		c.ReadsAny = true
	}
	return func(r *runner) error {
		return r.emitSelection(selection, columns, func(e schema.Entity, _ []any) []any {
			return r.findRow(e, selection.Reads)
		})
	}, nil
}

// findRow returns the row that find shows for e.
func (r *runner) findRow(e schema.Entity, tables []*journal.Table) []any {
	row := []any{schema.Ref{ID: r.tx().IDs().Format(e)}, r.env.NameOf(e)}
	if len(tables) == 0 {
		return append(row, r.env.ComponentNames(e))
	}
	for _, t := range tables {
		if t.External && !t.IsTag() {
			// The game's own values can be huge, and Peek cuts them short.
			row = append(row, r.env.Export(r.tx().Peek(t, e)))
		} else {
			row = append(row, r.env.Export(r.env.ComponentValue(t, e)))
		}
	}
	return row
}

func parseSelect(p *parser) checker {
	q := p.selectQuery()
	columns := uniqueHeadings(q.Columns)
	return func(c *compiler) (executor, error) {
		selection, err := c.Select(q)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error {
			return r.emitSelection(selection, columns, func(_ schema.Entity, values []any) []any {
				return r.env.Export(values).([]any)
			})
		}, nil
	}
}

// uniqueHeadings returns the name of each column. A repeated name gets a number, as in "hp 2".
func uniqueHeadings(columns []query.Column) []string {
	var headings []string
	for _, column := range columns {
		heading := column.Name()
		for n := 2; slices.Contains(headings, heading); n++ {
			heading = column.Name() + " " + strconv.Itoa(n)
		}
		headings = append(headings, heading)
	}
	return headings
}

// emitSelection runs a selection, and emits the rows that the request asks for. makeRow turns each
// result into the cells of a row.
func (r *runner) emitSelection(selection *query.Selection, columns []string, makeRow func(schema.Entity, []any) []any) error {
	rows := message.Rows{Columns: columns}
	total, err := selection.Run(r.requestedWindow(), func(e schema.Entity, values []any) error {
		row := makeRow(e, values)
		rows.Rows = append(rows.Rows, row)
		return r.charge(row)
	})
	if err != nil {
		return err
	}
	rows.Total = total
	r.emit(rows)
	return nil
}

// requestedWindow returns the range of rows that the request asks for. A session with a time budget
// gets at most maxResults rows.
func (r *runner) requestedWindow() query.Window {
	window := query.Window{Skip: max(r.request.Skip, 0), Most: r.maxRowsOr(0)}
	if r.session != nil && r.session.options.Budget > 0 {
		window.Most = min(r.maxRowsOr(maxResults), maxResults)
	}
	return window
}

// maxRowsOr returns the request's limit on rows, or fallback if it sets none.
func (r *runner) maxRowsOr(fallback int) int {
	if r.request.MaxRows > 0 {
		return r.request.MaxRows
	}
	return fallback
}

func parseCount(p *parser) checker {
	var where *syntax.Expr
	if p.Clause("where") || !p.AtEnd() {
		where = p.filter()
	}
	return func(c *compiler) (executor, error) {
		cond, err := c.where(where)
		if err != nil {
			return nil, err
		}
		count := c.Counter(cond)
		return func(r *runner) error {
			n, err := count()
			if err != nil {
				return err
			}
			r.emit(message.Value{Value: n})
			return nil
		}, nil
	}
}
