package external

import (
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// HasOverlay reports whether a component or resource that was defined at run time has the name.
func (b *Backend) HasOverlay(name string) bool { return b.overlays[name] != nil }

// LocateOverlay returns the page and slot that hold a run-time component of the entity with the
// given id, or a run-time resource. It needs no transaction, and does not call the game.
func (b *Backend) LocateOverlay(name string, id uint64) (*column.Page, int) {
	t := b.overlays[name]
	if t == nil {
		return nil, 0
	}
	var e schema.Entity
	if !t.layout.Resource {
		e = b.ids.Living(id)
	}
	n, slot := column.Locate(e)
	return t.rows.Page(n), slot
}

// overlayTable is a component or resource that was defined at run time. Its rows are in the
// backend's local store, and the game knows nothing of them.
type overlayTable struct {
	rows    backend.Table
	backend *Backend
	layout  *column.Layout
}

// current returns the rows, after making sure that those of dead entities have been removed.
func (t *overlayTable) current() backend.Table {
	if !t.layout.Resource {
		t.backend.ensureCache()
	}
	return t.rows
}

func (t *overlayTable) Len() int { return t.current().Len() }

func (t *overlayTable) Page(n uint64) *column.Page { return t.current().Page(n) }

func (t *overlayTable) Edit(n uint64) *column.Page { return t.current().Edit(n) }

func (t *overlayTable) Seek(n uint64) *column.Page { return t.current().Seek(n) }

// removeOverlayRows takes every run-time component off the entities.
func (b *Backend) removeOverlayRows(entities []schema.Entity) {
	for _, t := range b.overlays {
		for _, e := range entities {
			if n, slot := column.Locate(e); t.rows.Page(n).Has(slot) {
				b.noteRemovedRow(t, n, slot)
				t.rows.Edit(n).Present.Remove(slot)
			}
		}
	}
}

// overlayPage identifies a page of a run-time component.
type overlayPage struct {
	table *overlayTable
	n     uint64
}

// noteRemovedRow keeps the value of a row that is about to go with its entity.
func (b *Backend) noteRemovedRow(t *overlayTable, n uint64, slot int) {
	key := overlayPage{t, n}
	if b.removedRows == nil {
		b.removedRows = map[overlayPage]*column.Page{}
	}
	if b.removedRows[key] == nil {
		b.removedRows[key] = column.NewPage(t.layout, n)
		b.removedRows[key].Expand()
	}
	b.removedRows[key].CopyRow(slot, t.rows.Page(n), slot)
}

// RemovedRows implements [backend.Overlaid].
func (b *Backend) RemovedRows() (pages []*column.Page) {
	for key, page := range b.removedRows {
		if b.overlays[page.Layout.Name] == key.table {
			pages = append(pages, page)
		}
	}
	return pages
}
