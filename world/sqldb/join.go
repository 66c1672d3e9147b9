package sqldb

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

const (
	// sampleRows is the number of rows from which a table's size is estimated. A table with no
	// more rows than this counts as small.
	sampleRows = 1024
	// lookupCost is the number of rows that can be scanned in the time of one lookup by key.
	lookupCost = 4
)

// tableAlias returns the SQL alias of the table at position i of a join.
func tableAlias(i int) string { return "t" + strconv.Itoa(i) }

// join adds t to the search unless it is already there, and returns its alias.
func (q *search) join(t *table) string {
	i := slices.Index(q.joined, t)
	if i < 0 {
		i = len(q.joined)
		q.joined = append(q.joined, t)
		q.usesDirtyTable = q.usesDirtyTable || t.isDirty()
	}
	return tableAlias(i)
}

// joinComponent joins the table of a component. It returns a nil table for a resource, or for a
// component that the store does not have.
func (q *search) joinComponent(l *column.Layout) (t *table, alias string) {
	i := slices.IndexFunc(q.store.tables, func(t *table) bool { return t.layout == l })
	if i < 0 || l.Resource {
		return nil, ""
	}
	t = q.store.tables[i]
	return t, q.join(t)
}

// requires reports whether every match has a row in t.
func (q *search) requires(t *table) bool { return slices.Contains(q.joined[:q.numRequired], t) }

// joinRequired joins the tables that every match has a row in.
func (q *search) joinRequired(spec backend.QuerySpec) {
	for _, t := range spec.All {
		q.join(t.(*table))
	}
	if q.joined == nil {
		q.join(q.store.entityTable)
	}
	q.numRequired = len(q.joined)
	if q.numRequired > 1 {
		q.chooseJoinOrder(spec)
	}
}

// chooseJoinOrder puts the table that is cheapest to scan first. SQLite does not know the sizes
// of tables, so it is made to keep this order unless an index may do better.
func (q *search) chooseJoinOrder(spec backend.QuerySpec) {
	cost := map[*table]int{}
	hasUsefulIndex := false
	for _, t := range q.joined {
		used := t.columnsReadBy(spec.Where...)
		cost[t] = t.estimateLen()
		if used == nil {
			// No condition filters t, so each of its rows costs a lookup in the next table.
			cost[t] *= lookupCost
		}
		for _, key := range spec.Order {
			used = append(used, t.columnsReadBy(key.Node)...)
		}
		if slices.ContainsFunc(used, t.isIndexed) {
			hasUsefulIndex = true
		}
	}
	slices.SortStableFunc(q.joined, func(a, b *table) int { return cmp.Compare(cost[a], cost[b]) })
	q.fixedOrder = !hasUsefulIndex || q.joined[0].estimateLen() <= sampleRows
}

// columnsReadBy returns the columns of t that the expressions read.
func (t *table) columnsReadBy(nodes ...*plan.Node) []*sqlColumn {
	var columns []*sqlColumn
	for _, n := range nodes {
		if n.Op == plan.Column && n.Component == t.layout {
			if col := t.columnAt(n.Path); col != nil {
				columns = append(columns, col)
			}
		}
		columns = append(columns, t.columnsReadBy(n.Args...)...)
	}
	return columns
}

// estimateLen returns Len if that is cheap. Counting reads the whole table, so for a large table
// estimateLen extrapolates from how far apart the first keys are.
func (t *table) estimateLen() int {
	if t.rowCount != unknownCount || t.entry == nil {
		return t.Len()
	}
	if t.rowEstimate == 0 {
		sampleEnd, isLarge := t.store.queryInt("SELECT entity FROM "+t.sqlName()+" ORDER BY entity LIMIT 1 OFFSET ?", sampleRows)
		if !isLarge {
			return t.Len()
		}
		first, _ := t.store.queryInt("SELECT min(entity) FROM " + t.sqlName())
		last, _ := t.store.queryInt("SELECT max(entity) FROM " + t.sqlName())
		t.rowEstimate = int(sampleRows * float64(last-first) / float64(sampleEnd-first))
	}
	return t.rowEstimate
}
