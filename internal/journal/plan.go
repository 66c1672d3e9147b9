package journal

import (
	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/plan"
)

// Search selects entities by the components that they have.
type Search struct {
	All  []*Table // it has each of these
	Any  []*Table // and one of these, if any are given
	Read []*Table // the pages to deliver
}

func (tx *Tx) scanOf(s Search) backend.Scan {
	data := func(tables []*Table) []backend.Table {
		out := make([]backend.Table, len(tables))
		for i, t := range tables {
			tx.cursor(t)
			out[i] = t.data
		}
		return out
	}
	return backend.Scan{All: data(s.All), Any: data(s.Any), Read: data(s.Read)}
}

// Offer returns what the backend will do of a search. It may be nothing.
func (tx *Tx) Offer(s Search, where *plan.Node, order []plan.Key) backend.Answer {
	if planner, ok := tx.backend().(backend.Planner); ok {
		q := backend.Question{Scan: tx.scanOf(s), Below: tx.horizon, Where: where.Conjuncts(), Order: order}
		if answer := planner.Plan(q); answer != nil {
			return *answer
		}
	}
	return backend.Answer{}
}
