package sqldb

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

const (
	// sampled is how many rows tell the size of a table. One with no more is small.
	sampled = 1024
	// lookupCost is how many rows are scanned in the time of finding one by its key.
	lookupCost = 4
)

// size is Len or, since counting reads the whole table, a guess from how far apart its first rows are.
func (t *table) size() int {
	if t.rows >= 0 || t.stored == nil {
		return t.Len()
	}
	if t.guess == 0 {
		nth, many := t.s.number("SELECT entity FROM "+t.sqlName()+" ORDER BY entity LIMIT 1 OFFSET ?", sampled)
		if !many {
			return t.Len()
		}
		first, _ := t.s.number("SELECT min(entity) FROM " + t.sqlName())
		last, _ := t.s.number("SELECT max(entity) FROM " + t.sqlName())
		t.guess = int(sampled * float64(last-first) / float64(nth-first))
	}
	return t.guess
}

// require joins the tables that every match has, led by the one that is cheapest to scan.
// SQLite, which knows no sizes, is held to that order unless an index may do better.
func (q *search) require(question backend.QuerySpec) {
	for _, t := range question.All {
		q.add(t.(*table))
	}
	if q.joined == nil {
		q.add(q.s.entities)
	}
	q.required = len(q.joined)
	if q.required == 1 {
		return
	}
	cost, indexed := map[*table]int{}, false
	for _, t := range q.joined {
		tested := t.fieldsIn(question.Where...)
		cost[t] = t.size()
		if tested == nil {
			cost[t] *= lookupCost // every row goes on to the next table
		}
		for _, key := range question.Order {
			tested = append(tested, t.fieldsIn(key.Node)...)
		}
		indexed = indexed || slices.ContainsFunc(tested, func(f *field) bool { return slices.Contains(t.indexes, f.name) })
	}
	slices.SortStableFunc(q.joined, func(a, b *table) int { return cmp.Compare(cost[a], cost[b]) })
	q.inOrder = !indexed || q.joined[0].size() <= sampled
}

// fieldsIn returns the columns of t that some expressions read.
func (t *table) fieldsIn(nodes ...*plan.Node) (fields []*field) {
	for _, n := range nodes {
		if n.Op == plan.Column && n.Component == t.layout {
			if f := t.field(n.Path); f != nil {
				fields = append(fields, f)
			}
		}
		fields = append(fields, t.fieldsIn(n.Args...)...)
	}
	return fields
}
