package journal

import (
	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the writes that take a page at a time. None of them suits an external game.

// Exchange is a faster [Tx.Overwrite] for a caller that copies the old values while it stores the
// new ones. write must add and remove no rows, and must return a dense snapshot whose present rows
// are those that it changed.
func (tx *Tx) Exchange(t *Table, n uint64, write func(*column.Page) (old *column.Page)) {
	tx.cursor(t)
	tx.mustDeclareWrite(t)
	tx.mustBeWritable()

	tx.reservePage(t, n)
	p := t.editPage(n)
	key := pageKey{t.Layout, n}
	if _, copied := tx.snapshotIndex[key]; copied || tx.mode < RecordOld {
		tx.snapshotPage(t, p)
		write(p).Release()
		return
	}

	if tx.snapshots == nil {
		// A write to much of one page usually goes on to the table's other pages.
		pages := t.data.Len()/column.PageSize + 1
		tx.snapshots = make([]pageSnapshot, 0, pages)
		tx.snapshotIndex = make(map[pageKey]int, pages)
	}
	old := write(p)
	switch changed := old.Present; {
	case changed.Empty():
		old.Release()
	case tx.mode == RecordBoth:
		// Packing now, while the page is in the CPU cache, also frees the snapshot for the next page.
		before, after := column.PackChange(old, p, &changed)
		tx.addSnapshot(key, pageSnapshot{Page: before, partial: true, after: after})
	case changed.Count() < column.DenseCopyThreshold:
		tx.addSnapshot(key, pageSnapshot{Page: old.Reduce(&changed), partial: true})
	default:
		tx.addSnapshot(key, pageSnapshot{Page: old, partial: true})
	}
}

// AddRows gives the component t, with the value v, to those of the given living entities of page n
// that lack it. It returns the page, ready to be written.
func (tx *Tx) AddRows(t *Table, n uint64, rows column.Mask, v any) *column.Page {
	p := tx.Edit(t, n)
	rows.AndNot(&p.Present)
	if first := rows.Next(0); first < column.PageSize {
		tx.put(t, column.EntityAt(n, first), column.Whole, v)
		tx.repeatRow(p, first, &rows)
	}
	return p
}

// SpawnCopies spawns up to most entities, all in one page, and gives each a copy of the given
// components of original. It returns the first of them and their number.
func (tx *Tx) SpawnCopies(original schema.Entity, tables []*Table, most int64) (first schema.Entity, count int) {
	tx.mustNotBeParallel("spawns")
	first = tx.Meta.NextID
	n, slot := column.Locate(first)
	count = int(min(most, int64(column.PageSize-slot)))
	rows := column.First(slot + count)
	rows.AndNot(new(column.First(slot)))

	tx.Meta.NextID += schema.Entity(count)
	tx.AddRows(tx.Entities(), n, rows, aliveValue)
	for _, t := range tables {
		tx.AddRows(t, n, rows, tx.Get(t, original, column.Whole))
	}
	return first, count
}

// repeatRow copies the row in one slot of p to other rows, after charging for what they refer to.
func (tx *Tx) repeatRow(p *column.Page, from int, rows *column.Mask) {
	if tx.Meter != nil && !p.Layout.PointerFree() {
		var one column.Mask
		one.Add(from)
		tx.reserve(budget.Product(rows.Count(), p.ReferencedBytes(&one)))
	}
	p.Repeat(from, rows)
}
