package backend

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Unissued is above every handle that a world gives out. It is the next id of a [Foreign] one.
const Unissued schema.Entity = 1 << 61

// External is a backend over a game's own storage, which changes behind its back
// and has no transactions. Edits are staged in pages, and written at Commit; if
// that fails halfway, it puts back what it can and says what it could not.
//
// It reports a failure to read by journal.Fail, since an empty answer would be a lie.
type External interface {
	Backend
	// Layouts returns the game's components and resources, all marked Foreign.
	// The list only grows. Create gives the game's own data for one of them.
	Layouts() []*column.Layout
	// Spawn has the game make an entity, for the caller to add to Entities. It is
	// despawned again unless it is there at Commit. No entity can be revived.
	Spawn() schema.Entity
	// Invalidate says that the game has run, so that all that was read is out of date.
	Invalidate()
	// NameComponent returns the game's component whose value is its entity's name, if it has one that can be written.
	NameComponent() *column.Layout
	// Dependents returns the entities that the game despawns with e.
	Dependents(e schema.Entity) []schema.Entity
	// Warnings says what the last Commit had to leave out.
	Warnings() []string
}

// Lazy is a [Table] whose pages are dear to read whole.
type Lazy interface {
	// Row returns e's page, in which the rows of other entities may be missing.
	Row(e schema.Entity) *column.Page
	// Has reports whether e has a row, without reading its value.
	Has(e schema.Entity) bool
}

// IDSetter is a backend that can take on the ids of a file, while it has no entities.
type IDSetter interface{ SetIDs(IDs) }

// Packer is a backend that keeps edited pages dense until it is told that none is in use.
type Packer interface{ Pack() }

// Portable returns ids as a world file spells them, which differs for a game with a spelling of its own.
func Portable(ids IDs) IDs {
	if own, ok := ids.(interface{ Portable() IDs }); ok {
		return own.Portable()
	}
	return ids
}

// ScanPages implements [Backend.Scan] by Seek and Page. Every entity that can pass has lead.
func ScanPages(lead Table, scan Scan, yield func(*Batch) error) error {
	batch := Batch{Pages: make([]*column.Page, len(scan.Read))}
	for page := lead.Seek(scan.From); page != nil && page.N <= scan.Until-1; page = lead.Seek(batch.N + 1) {
		batch.N, batch.Rows = page.N, page.Present
		for _, t := range scan.All {
			if t != lead {
				batch.Rows.And(t.Page(page.N).Rows())
			}
		}
		if len(scan.Any) > 0 {
			var some column.Mask
			for _, t := range scan.Any {
				some.Or(t.Page(page.N).Rows())
			}
			batch.Rows.And(&some)
		}
		if batch.Rows.Empty() {
			continue
		}
		for i, t := range scan.Read {
			batch.Pages[i] = t.Page(page.N)
		}
		if err := yield(&batch); err != nil {
			return err
		}
	}
	return nil
}
