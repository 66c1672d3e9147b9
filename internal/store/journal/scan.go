package journal

import (
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Search selects entities by the components that they have.
type Search struct {
	All  []*Table // an entity must have all of these
	Any  []*Table // an entity must have one of these, unless the list is empty
	Read []*Table // the tables whose pages each batch carries
}

// backendScan checks that tx may read the tables of s, and returns the equivalent backend scan.
func (tx *Tx) backendScan(s Search) backend.Scan {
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

// PushDown returns the parts of a query that the backend can run itself, which may be none. A query
// that reads a table that tx may not read is never pushed down, so that it fails with the same
// error on every backend.
func (tx *Tx) PushDown(s Search, where *plan.Node, order []plan.Key, output []*plan.Node) backend.Pushdown {
	planner, ok := tx.backend().(backend.Planner)
	if !ok || !tx.Permits(s.Read, nil) {
		return backend.Pushdown{}
	}
	pushdown := planner.Plan(backend.QuerySpec{
		Scan:   tx.backendScan(s),
		Below:  tx.horizon,
		Where:  where.Conjuncts(),
		Order:  order,
		Output: output,
	})
	if pushdown == nil {
		return backend.Pushdown{}
	}
	return *pushdown
}

// Scanner yields the entities of a search, a page at a time in id order. A batch is valid only
// during the call to yield.
type Scanner func(yield func(*backend.Batch) error) error

// Scan runs the [Search] with the given tables.
func (tx *Tx) Scan(all, anyOf, read []*Table, yield func(*backend.Batch) error) error {
	return tx.Scanner(Search{all, anyOf, read})(yield)
}

// Scanner returns the scanner of s.
func (tx *Tx) Scanner(s Search) Scanner { return tx.scanner(tx.backendScan(s)) }

func (tx *Tx) scanner(scan backend.Scan) Scanner {
	data := tx.backend()
	horizon := tx.horizon
	return func(yield func(*backend.Batch) error) error {
		return data.Scan(scan, func(b *backend.Batch) error {
			b.Rows.KeepBelow(b.N, horizon)
			return yield(b)
		})
	}
}

const (
	// pagesPerPart is large enough to be worth handing to a goroutine, and small enough to spread
	// the work evenly.
	pagesPerPart = 32
	// maxSerialParts is the most parts that are scanned on one goroutine. Scanning that many takes
	// no longer than waking another core.
	maxSerialParts = 3
)

// Split divides a scan into parts, in id order, and returns how many goroutines may run them. tx
// must not be used while they run. Split returns no parts if the scan is better done on one
// goroutine.
func (tx *Tx) Split(s Search) (parts []Scanner, cores int) {
	splitter, ok := tx.backend().(backend.Splitter)
	if !ok || tx.store.Cores == 1 {
		return nil, 1
	}
	scans := splitter.Split(tx.backendScan(s), pagesPerPart)
	if len(scans) <= maxSerialParts {
		return nil, 1
	}
	for _, scan := range scans {
		parts = append(parts, tx.scanner(scan))
	}
	return parts, min(tx.store.Cores, len(parts))
}

// Traits returns the backend's traits.
func (tx *Tx) Traits() backend.Traits { return tx.backend().Traits() }
