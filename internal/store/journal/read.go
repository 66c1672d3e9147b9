package journal

import (
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
	"slices"
)

func (tx *Tx) backend() backend.Backend { return tx.activeStore().Backend }

// activeStore returns the store. It fails if the transaction has ended.
func (tx *Tx) activeStore() *Store {
	if tx.store == nil {
		Fail("a transaction was used after it ended")
	}
	return tx.store
}

// External reports whether the world's data lives in a game's own storage.
func (tx *Tx) External() bool { return tx.activeStore().External != nil }

// Version returns a number that changes whenever the schema changes.
func (tx *Tx) Version() uint64 { return tx.store.version }

// Tables returns the components and resources, sorted by name. The caller must not change the slice.
func (tx *Tx) Tables() []*Table { return tx.store.tables }

// Table returns the component or resource with exactly this name, or nil.
func (tx *Tx) Table(name string) *Table { return tx.store.Table(name) }

// TableNames returns the names of [Tx.Tables].
func (tx *Tx) TableNames() []string {
	all := make([]string, len(tx.store.tables))
	for i, t := range tx.store.tables {
		all[i] = t.Name
	}
	return all
}

// Resolve returns the component or resource that a user means by name.
func (tx *Tx) Resolve(name string) (*Table, error) {
	if t := tx.Table(name); t != nil {
		return t, nil
	}
	i, err := names.Resolve("component", name, tx.TableNames())
	if err == nil {
		return tx.store.tables[i], nil
	}
	if t := tx.Aliased(name); t != nil {
		return t, nil
	}
	return nil, err
}

// Aliased returns the component or resource that has name as an alias, or nil.
func (tx *Tx) Aliased(name string) *Table {
	for _, t := range tx.store.tables {
		if slices.Contains(t.Aliases, name) {
			return t
		}
	}
	return nil
}

// Entities returns the tag that every living entity has.
func (tx *Tx) Entities() *Table { return tx.activeStore().entities }

// Len returns how many entities have t.
func (tx *Tx) Len(t *Table) int { return t.data.Len() }

// Seek returns the number of the first page from n on that may have rows of t.
func (tx *Tx) Seek(t *Table, n uint64) (uint64, bool) {
	tx.cursor(t)
	if p := t.data.Seek(n); p != nil {
		return p.N, true
	}
	return 0, false
}

// Horizon returns the lowest entity id that a query begun now does not see.
func (tx *Tx) Horizon() schema.Entity { return min(tx.horizon, tx.Meta.NextID) }

// StructureVersion returns a number that changes whenever an entity gains or loses a component.
func (tx *Tx) StructureVersion() uint64 { return tx.structureVersion }

// Alive reports whether e exists.
func (tx *Tx) Alive(e schema.Entity) bool { return tx.Has(tx.Entities(), e) }

// Has reports whether e has the component t. A resource belongs to the nil entity.
func (tx *Tx) Has(t *Table, e schema.Entity) bool {
	p, slot := tx.row(t, e, backend.NoField)
	return p.Has(slot)
}

// Row returns the page and slot of e's component t. The page may be nil, and is valid only for that
// slot.
func (tx *Tx) Row(t *Table, e schema.Entity) (*column.Page, int) {
	return tx.row(t, e, column.Whole)
}

// row is like [Tx.Row], but the page need be valid only for the given field.
func (tx *Tx) row(t *Table, e schema.Entity, field int) (*column.Page, int) {
	n, slot := column.Locate(e)
	if t.lazy != nil {
		tx.cursor(t)
		return t.lazy.Row(e), slot
	}
	if tx.FewRows {
		if rows, ok := t.data.(backend.RowReader); ok {
			return rows.ReadRow(e), slot
		}
	}
	return tx.pageForSlot(t, n, slot, field), slot
}

// Get returns one field of e's component t, or the whole value if field is [column.Whole]. It
// returns nil if e lacks t.
func (tx *Tx) Get(t *Table, e schema.Entity, field int) any {
	p, slot := tx.row(t, e, field)
	return p.Get(slot, field)
}

// Peek returns e's component t for display, as [column.Page.Peek] does.
func (tx *Tx) Peek(t *Table, e schema.Entity) any {
	p, slot := tx.Row(t, e)
	return p.Peek(slot)
}

// Components returns the components that e has, sorted by name.
func (tx *Tx) Components(e schema.Entity) []*Table { return tx.ComponentsAmong(tx.Tables(), e) }

// ComponentsAmong returns those of the tables that are components of e.
func (tx *Tx) ComponentsAmong(tables []*Table, e schema.Entity) (had []*Table) {
	for _, t := range tables {
		var has bool
		if t.lazy != nil {
			has = t.lazy.Has(e)
		} else {
			has = !t.Resource && tx.Has(t, e)
		}
		if has {
			had = append(had, t)
		}
	}
	return had
}

// IDs returns the formatter and parser of this world's entity ids.
func (tx *Tx) IDs() backend.IDs { return tx.backend().IDs() }

// SetIDs changes how the world formats entity ids, and reports whether the backend supports that.
// The world must have no entities.
func (tx *Tx) SetIDs(ids backend.IDs) bool {
	b, ok := tx.backend().(backend.IDSetter)
	if ok {
		b.SetIDs(ids)
	}
	return ok
}

// Name returns e's name, or "".
func (tx *Tx) Name(e schema.Entity) string { return tx.backend().Name(e) }

// Named returns the entity with the name, living or dead, or nil.
func (tx *Tx) Named(name string) schema.Entity { return tx.backend().Named(name) }

// AllNames returns every entity name, sorted.
func (tx *Tx) AllNames() []string { return tx.backend().AllNames() }

// Ref returns e as a client sees it.
func (tx *Tx) Ref(e schema.Entity) schema.Ref {
	return schema.Ref{ID: tx.IDs().Format(e), Name: tx.Name(e), Dead: !tx.Alive(e)}
}

// Label formats e for a message, by its name if it has one.
func (tx *Tx) Label(e schema.Entity) string {
	return schema.Ref{ID: tx.IDs().Format(e), Name: tx.Name(e)}.String()
}

// PartialPage returns page n of t for reading. The page is valid for the given rows, and may lack the
// others.
func (tx *Tx) PartialPage(t *Table, n uint64, rows *column.Mask) *column.Page {
	return tx.part(t, n, rows, column.Whole)
}

func (tx *Tx) part(t *Table, n uint64, rows *column.Mask, field int) *column.Page {
	if sparse, ok := t.data.(backend.Sparse); ok && tx.mode == ReadOnly {
		tx.cursor(t)
		return sparse.Part(n, *rows, field)
	}
	return tx.Page(t, n)
}

// pageForSlot is like [Tx.PartialPage], for one field of one slot.
func (tx *Tx) pageForSlot(t *Table, n uint64, slot, field int) *column.Page {
	if tx.mode != ReadOnly || t.store.Durable == nil {
		return tx.Page(t, n)
	}
	var row column.Mask
	row.Add(slot)
	return tx.part(t, n, &row, field)
}
