package journal

import (
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/plan"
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

// PushDown returns what the backend will do of a search. It may be nothing, and is for
// a search that reads what tx may not, so that the error is the same on every backend.
func (tx *Tx) PushDown(s Search, where *plan.Node, order []plan.Key, output []*plan.Node) backend.Pushdown {
	if planner, ok := tx.backend().(backend.Planner); ok && tx.Permits(s.Read, nil) {
		q := backend.QuerySpec{Scan: tx.scanOf(s), Below: tx.horizon, Where: where.Conjuncts(), Order: order, Output: output}
		if answer := planner.Plan(q); answer != nil {
			return *answer
		}
	}
	return backend.Pushdown{}
}

// Scanner yields the entities of a search, a page at a time in id order. The batch is good only during the call.
type Scanner func(yield func(*backend.Batch) error) error

// Scan runs the scanner of a search.
func (tx *Tx) Scan(all, anyOf, read []*Table, yield func(*backend.Batch) error) error {
	return tx.Scanner(Search{all, anyOf, read})(yield)
}

// Scanner returns the scanner of s.
func (tx *Tx) Scanner(s Search) Scanner { return tx.scanner(tx.scanOf(s)) }

func (tx *Tx) scanner(scan backend.Scan) Scanner {
	data, horizon := tx.backend(), tx.horizon
	return func(yield func(*backend.Batch) error) error {
		return data.Scan(scan, func(b *backend.Batch) error {
			b.Rows.KeepBelow(b.N, horizon)
			return yield(b)
		})
	}
}

const (
	// partPages is enough work to be worth handing over, and little enough to share evenly.
	partPages = 32
	// fewParts take no longer than it takes to wake another core.
	fewParts = 3
)

// Split returns the parts of a scan, in order, and how many goroutines may run them
// while tx waits. There are none if it is better done in one.
func (tx *Tx) Split(s Search) (parts []Scanner, cores int) {
	splitter, ok := tx.backend().(backend.Splitter)
	if !ok || tx.store.Cores == 1 {
		return nil, 1
	}
	scans := splitter.Split(tx.scanOf(s), partPages)
	if len(scans) <= fewParts {
		return nil, 1
	}
	for _, scan := range scans {
		parts = append(parts, tx.scanner(scan))
	}
	return parts, min(tx.store.Cores, len(parts))
}

// Traits returns those of the backend.
func (tx *Tx) Traits() backend.Traits { return tx.backend().Traits() }
