package sqldb

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxJoins and maxSelected are well within what both databases take.
	maxJoins    = 32
	maxSelected = 1000
	// maxFetched bounds the values that come with the matches of one search. The rest are read by page.
	maxFetched = 1 << 21
)

var errNotConstant = errors.New("not a constant")

// search is a [backend.Question] in SQL.
type search struct {
	s *store
	// joined has the required tables first. With inOrder, the database should take them in that order.
	joined   []*table
	required int
	inOrder  bool
	where    []*term
	read     []*table
	output   []*plan.Node
	// stale is set if it uses a table with edits that the database does not have yet.
	stale bool
}

// Plan implements [backend.Planner].
func (s *store) Plan(question backend.QuerySpec) *backend.Pushdown {
	q := &search{s: s, output: question.Output}
	q.require(question)
	if some := q.anyOf(question.Any); some != nil {
		q.where = append(q.where, some)
	}
	if question.Below <= math.MaxInt64 {
		q.where = append(q.where, &term{text: "t0.entity < ?", args: []any{int64(question.Below)}})
	}
	taken, exact := q.narrow(question)
	var order *term
	if exact {
		order = q.order(question.Order)
	}
	for _, t := range question.Read {
		q.read = append(q.read, t.(*table))
	}
	if q.stale || len(q.joined) > maxJoins || (!exact && taken == 0) {
		return nil
	}
	answer := &backend.Pushdown{Exact: exact}
	if taken > 0 {
		answer.Scan = q.scan
	}
	if exact {
		answer.Count = q.count
	}
	if order != nil {
		answer.Window = func(first, end int64) ([]schema.Entity, error) { return q.window(order, first, end), nil }
	}
	answer.Explain = func(use backend.Use, first, end int64) []string {
		switch use {
		case backend.UseCount:
			return q.explain(q.counting())
		case backend.UseWindow:
			return q.explain(q.selecting(q.fetched(q.output), order, first, end))
		}
		return q.explain(q.selecting(q.fetched(nil), q.order(nil), 0, math.MaxInt64))
	}
	return answer
}

func (q *search) add(t *table) int {
	i := slices.Index(q.joined, t)
	if i < 0 {
		i, q.joined, q.stale = len(q.joined), append(q.joined, t), q.stale || t.edited()
	}
	return i
}

// join returns the alias and table of a component, or nothing.
func (q *search) join(l *column.Layout) (string, *table) {
	i := slices.IndexFunc(q.s.tables, func(t *table) bool { return t.layout == l })
	if i < 0 || l.Resource {
		return "", nil
	}
	return alias(q.add(q.s.tables[i])), q.s.tables[i]
}

func (q *search) requires(t *table) bool { return slices.Contains(q.joined[:q.required], t) }

func (q *search) anyOf(tables []backend.Table) *term {
	var tests []string
	for _, t := range tables {
		tests = append(tests, alias(q.add(t.(*table)))+".entity IS NOT NULL")
	}
	if tests == nil {
		return nil
	}
	return combine(strings.Join(tests, " OR ")).grouped()
}

// narrow adds the conditions that it can to the search, and returns how many.
func (q *search) narrow(question backend.QuerySpec) (taken int, exact bool) {
	var conditions []*term
	exact = true
	for _, n := range question.Where {
		joined := len(q.joined)
		if t := q.condition(n); t != nil {
			conditions = append(conditions, t)
			continue
		}
		q.joined, exact = q.joined[:joined], false
		if mayFail(n) {
			// The VM must meet the error of every entity that no earlier condition is false for.
			for i, t := range conditions {
				if t.nilable {
					conditions[i] = combine("coalesce(", t, ", 1 = 1)")
				}
			}
			break
		}
	}
	q.where = append(q.where, conditions...)
	return len(conditions), exact
}

// from returns the FROM and WHERE clauses, for the search and some more tables.
func (q *search) from(joined []*table) *term {
	parts := []any{" FROM " + joined[0].sqlName() + " t0"}
	for i := 1; i < len(joined); i++ {
		if i >= q.required {
			parts = append(parts, " LEFT")
		} else if q.inOrder {
			parts = append(parts, q.s.inOrder)
		}
		parts = append(parts, " JOIN "+joined[i].sqlName()+" "+alias(i)+" ON "+alias(i)+".entity = t0.entity")
	}
	word := " WHERE "
	for _, t := range q.where {
		parts, word = append(parts, word, t), " AND "
	}
	return combine(parts...)
}

func (q *search) counting() *term { return combine("SELECT count(*)", q.from(q.joined)) }

func (q *search) count() (int64, error) {
	if len(q.joined) == 1 && q.where == nil {
		return int64(q.joined[0].Len()), nil
	}
	query := q.counting()
	n, _ := q.s.number(query.text, query.args...)
	return n, nil
}

// fetched returns the values that come with the matches, for some expressions or else for any. Edits need whole pages.
func (q *search) fetched(output []*plan.Node) (portions []portion) {
	width := 0
	for _, t := range q.read {
		p, read := t.portionFor(output)
		width += 1 + len(p.columns)
		if read && q.s.state == reading && width <= maxSelected && len(q.joined)+len(portions) < maxJoins {
			portions = append(portions, p)
		}
	}
	return portions
}

// selecting returns the query for the matches from first up to end. A table that is not required gives its key too.
func (q *search) selecting(fetched []portion, order *term, first, end int64) *term {
	joined, list := slices.Clone(q.joined), []string{"t0.entity"}
	for _, p := range fetched {
		t := p.table
		if !slices.Contains(joined, t) {
			joined = append(joined, t)
		}
		prefix := alias(slices.Index(joined, t)) + "."
		if !q.requires(t) {
			list = append(list, prefix+"entity")
		}
		for _, f := range p.columns {
			list = append(list, prefix+quote(f.name))
		}
	}
	query := combine("SELECT "+strings.Join(list, ", "), q.from(joined), " ORDER BY ", order)
	if first == 0 && end >= math.MaxInt32 {
		return query
	}
	return combine(query, &term{text: " LIMIT ? OFFSET ?", args: []any{max(end-first, 0), first}})
}

// run calls found with each match, and leaves them as the store's latest.
func (q *search) run(fetched []portion, order *term, first, end int64, found func(schema.Entity)) *matches {
	m := &matches{pages: map[uint64]*pageMatches{}, at: map[*table]span{}}
	for _, p := range fetched {
		at := span{portion: p, key: -1}
		if !q.requires(p.table) {
			at.key, m.width = m.width, m.width+1
		}
		at.first, m.width = m.width, m.width+len(p.columns)
		m.at[p.table] = at
	}
	var e int64
	row, into := make([]any, m.width), []any{&e}
	for i := range row {
		into = append(into, &row[i])
	}
	query := q.selecting(fetched, order, first, end)
	q.s.each(query.text, query.args, into, func() {
		m.add(schema.Entity(e), row)
		found(schema.Entity(e))
	})
	if q.s.state == reading {
		q.s.matches = m
	}
	return m
}

func (q *search) window(order *term, first, end int64) (entities []schema.Entity) {
	q.run(q.fetched(q.output), order, first, end, func(e schema.Entity) { entities = append(entities, e) })
	return entities
}

func (q *search) scan(yield func(*backend.Batch) error) error {
	var pages []uint64
	m := q.run(q.fetched(nil), q.order(nil), 0, math.MaxInt64, func(e schema.Entity) {
		if n, _ := column.Locate(e); pages == nil || pages[len(pages)-1] != n {
			pages = append(pages, n)
		}
	})
	batch := backend.Batch{Pages: make([]*column.Page, len(q.read))}
	for _, batch.N = range pages {
		batch.Rows = m.pages[batch.N].rows
		for i, t := range q.read {
			batch.Pages[i] = t.part(m, batch.N, batch.Rows, column.Whole)
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}

// explain returns a query, its parameters, and what the database makes of it.
func (q *search) explain(query *term) []string {
	lines := []string{q.s.spell(query.text)}
	if query.args != nil {
		values := make([]string, len(query.args))
		for i, arg := range query.args {
			if digits, ok := arg.([]byte); ok {
				arg = string(digits)
			}
			values[i] = schema.Brief(arg)
		}
		lines = append(lines, fmt.Sprint("with ", strings.Join(values, ", ")))
	}
	var step string
	into := slices.Repeat([]any{new(any)}, q.s.planColumns)
	into[len(into)-1] = &step
	q.s.each(q.s.explainPlan+query.text, query.args, into, func() { lines = append(lines, "  "+step) })
	return lines
}
