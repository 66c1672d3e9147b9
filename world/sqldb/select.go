package sqldb

import (
	"math"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// selection says which of a search's matches to select, and which values to fetch with them.
type selection struct {
	prefetch   []projection
	orderBy    *sqlExpr
	first, end int64 // the range of positions in that order
}

// scanSelection selects every match in id order.
func (q *search) scanSelection() selection {
	return selection{
		prefetch: q.choosePrefetch(nil),
		orderBy:  q.translateOrder(nil),
		end:      math.MaxInt64,
	}
}

// windowSelection selects the matches from position first up to end, in the query's order.
func (q *search) windowSelection(first, end int64) selection {
	return selection{
		prefetch: q.choosePrefetch(q.output),
		orderBy:  q.orderBy,
		first:    first,
		end:      end,
	}
}

// choosePrefetch returns the columns to fetch along with the matches: those that the output
// expressions read, or all of them if output is nil. A write transaction prefetches nothing,
// because edits need whole pages.
func (q *search) choosePrefetch(output []*plan.Node) []projection {
	if q.store.state != reading {
		return nil
	}
	var prefetch []projection
	width := 0
	for _, t := range q.read {
		p, used := t.projectionFor(output)
		width += 1 + len(p.columns)
		if used && width <= maxSelectedColumns && len(q.joined)+len(prefetch) < maxJoins {
			prefetch = append(prefetch, p)
		}
	}
	return prefetch
}

func (q *search) countQuery() *sqlExpr { return concat("SELECT count(*)", q.fromAndWhere(q.joined)) }

// selectQuery returns the SELECT statement for a selection. A row holds the entity and then the
// prefetched columns, in the layout that [search.newMatches] expects.
func (q *search) selectQuery(sel selection) *sqlExpr {
	joined := slices.Clone(q.joined)
	selected := []string{"t0.entity"}
	for _, p := range sel.prefetch {
		if !slices.Contains(joined, p.table) {
			joined = append(joined, p.table)
		}
		alias := tableAlias(slices.Index(joined, p.table))
		if !q.requires(p.table) {
			// The key of a left-joined table tells whether the entity has the component.
			selected = append(selected, alias+".entity")
		}
		for _, col := range p.columns {
			selected = append(selected, alias+"."+quote(col.name))
		}
	}
	query := concat("SELECT "+strings.Join(selected, ", "), q.fromAndWhere(joined), " ORDER BY ", sel.orderBy)
	if sel.first == 0 && sel.end >= math.MaxInt32 {
		return query
	}
	limit := max(sel.end-sel.first, 0)
	return concat(query, &sqlExpr{text: " LIMIT ? OFFSET ?", args: []any{limit, sel.first}})
}

// fromAndWhere returns the FROM and WHERE clauses. joined is q.joined, followed by any other
// tables to left-join.
func (q *search) fromAndWhere(joined []*table) *sqlExpr {
	parts := []any{" FROM " + joined[0].sqlName() + " t0"}
	for i := 1; i < len(joined); i++ {
		if i >= q.numRequired {
			parts = append(parts, " LEFT")
		} else if q.fixedOrder {
			parts = append(parts, q.store.fixedJoinOrder)
		}
		alias := tableAlias(i)
		parts = append(parts, " JOIN "+joined[i].sqlName()+" "+alias+" ON "+alias+".entity = t0.entity")
	}
	keyword := " WHERE "
	for _, condition := range q.where {
		parts = append(parts, keyword, condition)
		keyword = " AND "
	}
	return concat(parts...)
}
