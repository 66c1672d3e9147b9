package journal

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Revision identifies what a transaction sees of one table. If two revisions are equal, a scan of
// the table finds the same entities and values in both.
type Revision struct {
	writes  uint64
	horizon schema.Entity
	// tx is set if the table can change between transactions without the journal's knowledge.
	tx *Tx
}

// Revision returns the present revision of t.
func (tx *Tx) Revision(t *Table) Revision {
	revision := Revision{writes: t.writes, horizon: tx.horizon}
	// The transactions on the past share their tables, but each may see another moment.
	if tx.External() || tx.Durable() || !tx.Resident() {
		revision.tx = tx
	}
	return revision
}

// editPage returns page n of t for writing, and advances the table's revision. It records nothing.
func (t *Table) editPage(n uint64) *column.Page {
	t.writes++
	return t.data.Edit(n)
}

// Visible reports whether queries may see e. They do not see what the running system has spawned.
func (tx *Tx) Visible(e schema.Entity) bool { return e < tx.horizon }
