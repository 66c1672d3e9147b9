package journal

import (
	"fmt"
	"maps"
	"sync"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// growthLedger records how much clients and script systems have added to each table.
//
// Adding up their transactions is cheap, but it misses what the game removes, such as particles
// that a script spawns and the game despawns. The ledger therefore measures the tables themselves
// before it refuses a transaction.
type growthLedger struct {
	mu     sync.Mutex // Parallel systems share the ledger.
	tables map[string]tableGrowth
	// outsideTables is what has been added in stored code and long names.
	outsideTables int
}

// tableGrowth is the ledger's record of one table.
type tableGrowth struct {
	added int
	// baseline is the size of the table without what was added. It is valid if measured is set.
	baseline int
	measured bool
}

const (
	// minRowBytes is the least that a row counts for, so that tags and bare entities count too.
	minRowBytes = 8
	// externalRowBytes is a guess at what a game's own ECS spends on a row, beyond its value.
	externalRowBytes = 32
	// baselineDivisor gives the fraction of the limit that a table grows by before it is first
	// measured. Small edits therefore never pay for reading a whole table.
	baselineDivisor = 16
	// freeNameBytes is how much of a name does not count. The ledger does not see the game remove
	// names, so ordinary ones would otherwise add up for good.
	freeNameBytes = 64
)

// CheckGrowth fails if tx would take what clients and script systems have added to the world beyond
// the memory budget. The caller must have sealed tx. A transaction that adds nothing always passes.
func (tx *Tx) CheckGrowth() error {
	limit := tx.Meter.Limits().Memory
	if limit == 0 || tx.store.Durable != nil {
		return nil
	}
	changes, net := tx.sizeChanges()
	changeOutside := tx.sizeChangeOutsideTables()
	if len(changes) == 0 && changeOutside == 0 {
		return nil
	}

	ledger := &tx.store.growth
	ledger.mu.Lock()
	defer ledger.mu.Unlock()
	tables := map[string]tableGrowth{}
	maps.Copy(tables, ledger.tables)
	for name, change := range changes {
		g := tables[name]
		g.added = max(g.added+change, 0)
		if !g.measured && g.added > limit/baselineDivisor {
			g = tx.remeasure(name, g)
		}
		tables[name] = g
	}

	outside := max(ledger.outsideTables+changeOutside, 0)
	if net+changeOutside > 0 && totalAdded(tables)+outside > limit {
		for name, g := range tables {
			tables[name] = tx.remeasure(name, g)
		}
		if totalAdded(tables)+outside > limit {
			return fmt.Errorf("the game allows clients and script systems to add %s to its world; despawn, remove or drop something first",
				budget.FormatBytes(limit))
		}
	}
	maps.DeleteFunc(tables, func(_ string, g tableGrowth) bool { return g.added == 0 })
	ledger.tables = tables
	ledger.outsideTables = outside
	return nil
}

func totalAdded(tables map[string]tableGrowth) (total int) {
	for _, g := range tables {
		total += g.added
	}
	return total
}

// remeasure corrects the record of the named table by that table's real size.
func (tx *Tx) remeasure(name string, g tableGrowth) tableGrowth {
	t := tx.Table(name)
	if name == tx.Entities().Name {
		t = tx.Entities()
	}
	if t == nil {
		return tableGrowth{}
	}
	if !tx.mayRead(t) {
		return g // A parallel system may be writing the table.
	}

	size := 0
	for p := t.data.Seek(0); p != nil; p = t.data.Seek(p.N + 1) {
		size += tx.rowsSize(p, &p.Present)
	}
	if !g.measured {
		g.baseline = max(size-g.added, 0)
		g.measured = true
	}
	g.added = max(min(g.added, size-g.baseline), 0)
	return g
}

// sizeChanges returns how many bytes tx has added to each table whose size changed, and their sum.
func (tx *Tx) sizeChanges() (changes map[string]int, net int) {
	note := func(l *column.Layout, bytes int) {
		if bytes == 0 {
			return
		}
		if changes == nil {
			changes = map[string]int{}
		}
		changes[l.Name] += bytes
		net += bytes
	}
	for _, record := range tx.records {
		switch record := record.(type) {
		case Patches:
			for i := range record {
				p := &record[i]
				note(p.Old.Layout, tx.rowsSize(tx.pageAfter(p), &p.Rows)-tx.rowsSize(p.Old, &p.Rows))
			}
		case *Redefinition:
			for _, p := range record.Old {
				note(p.Layout, -tx.rowsSize(p, &p.Present))
			}
			for _, p := range record.New {
				note(p.Layout, tx.rowsSize(p, &p.Present))
			}
		}
	}
	return changes, net
}

// sizeChangeOutsideTables returns how many bytes tx has added in stored code and long names.
func (tx *Tx) sizeChangeOutsideTables() int {
	removed, added := codeChange(&tx.store.Meta, &tx.Meta)
	for _, record := range tx.records {
		if change, ok := record.(NameChange); ok {
			removed += max(len(change.Old)-freeNameBytes, 0)
			added += max(len(change.New)-freeNameBytes, 0)
		}
	}
	return added - removed
}

// pageAfter returns a page that has the new values of one of this transaction's patches, or nil.
func (tx *Tx) pageAfter(p *Patch) *column.Page {
	if p.New != nil {
		return p.New
	}
	if t := tx.store.tableOf(p.Old.Layout); t != nil {
		return t.data.Page(p.Old.N)
	}
	return nil
}

// rowsSize estimates the memory that the given rows of p take in the world. p may be nil.
func (tx *Tx) rowsSize(p *column.Page, rows *column.Mask) int {
	if p == nil {
		return 0
	}
	present := *rows
	present.And(&p.Present)
	perRow := max(p.Layout.RowBytes(), minRowBytes)
	if tx.store.External != nil && IsExternal(p.Layout) {
		perRow += externalRowBytes
	}
	return present.Count()*perRow + p.ReferencedBytes(&present)
}
