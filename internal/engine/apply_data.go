package engine

import (
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// pages gives access to a mirror's tables, with or without recording the changes.
type pages interface {
	layout(name string) *column.Layout
	// page returns page n of a table for reading, or nil.
	page(l *column.Layout, n uint64) *column.Page
	// seek returns the number of the table's first page from n on.
	seek(l *column.Layout, n uint64) (uint64, bool)
	// restore makes some rows of a page equal to those of src.
	restore(src *column.Page, rows column.Mask)
	// edit returns page n of a table for writing.
	edit(l *column.Layout, n uint64) *column.Page
}

// applyData writes the chunks and rows of a valid delta. values has the coerced value of each row.
func applyData(to pages, d *Delta, values []any) {
	for _, l := range d.Complete {
		removeUnlisted(to, l, d)
	}
	for i := range d.Chunks {
		to.restore(d.Chunks[i].Page, d.Chunks[i].Rows)
	}
	for i, row := range d.Rows {
		l := to.layout(row.Component)
		n, slot := column.Locate(row.Entity)
		switch {
		case row.Removed && to.page(l, n).Has(slot):
			to.edit(l, n).Present.Remove(slot)
		case !row.Removed && (l.Resource || to.page(backend.Alive, n).Has(slot)):
			to.edit(l, n).Fill(slot, values[i])
		}
	}
}

// removeUnlisted removes the rows of l that d does not mention.
func removeUnlisted(to pages, l *column.Layout, d *Delta) {
	listed := map[uint64]column.Mask{}
	for i := range d.Chunks {
		if chunk := &d.Chunks[i]; chunk.Page.Layout == l {
			rows := listed[chunk.Page.N]
			rows.Or(&chunk.Rows)
			listed[chunk.Page.N] = rows
		}
	}
	list := func(n uint64, slot int) {
		rows := listed[n]
		rows.Add(slot)
		listed[n] = rows
	}
	for _, row := range d.Rows {
		if row.Component == l.Name {
			list(column.Locate(row.Entity))
		}
	}
	if l == backend.Alive {
		for _, e := range d.Spawns {
			list(column.Locate(e))
		}
	}

	for n, ok := to.seek(l, 0); ok; n, ok = to.seek(l, n+1) {
		gone := *to.page(l, n).Rows()
		gone.AndNot(new(listed[n]))
		if !gone.Empty() {
			to.restore(column.NewPage(l, n), gone)
		}
	}
}

// txPages implements [pages] with a transaction.
type txPages struct{ tx *journal.Tx }

func (p txPages) table(l *column.Layout) *journal.Table {
	if l == backend.Alive {
		return p.tx.Entities()
	}
	return p.tx.Table(l.Name)
}

func (p txPages) layout(name string) *column.Layout { return p.tx.Table(name).Layout }

func (p txPages) page(l *column.Layout, n uint64) *column.Page { return p.tx.Page(p.table(l), n) }

func (p txPages) seek(l *column.Layout, n uint64) (uint64, bool) { return p.tx.Seek(p.table(l), n) }

func (p txPages) edit(l *column.Layout, n uint64) *column.Page { return p.tx.Edit(p.table(l), n) }

func (p txPages) restore(src *column.Page, rows column.Mask) {
	page := p.edit(src.Layout, src.N)
	died := page.Present
	page.Restore(src, rows)
	if src.Layout == backend.Alive {
		died.AndNot(&page.Present)
		p.removeComponents(src.N, died)
		p.reserveHandles(page)
	}
}

// removeComponents takes every component off some entities of page n.
func (p txPages) removeComponents(n uint64, dead column.Mask) {
	for _, t := range p.tx.Tables() {
		had := dead
		had.And(p.tx.Page(t, n).Rows())
		if !t.Resource && !had.Empty() {
			p.tx.Edit(t, n).Present.AndNot(&had)
		}
	}
}

// reserveHandles moves the next id past the entities of a page, because a query sees only those below it.
func (p txPages) reserveHandles(alive *column.Page) {
	meta := &p.tx.Meta
	n, from := column.Locate(meta.NextID)
	if alive.N < n {
		return
	}
	if alive.N > n {
		from = 0
	}
	for slot := alive.Present.Next(from); slot < column.PageSize; slot = alive.Present.Next(slot + 1) {
		meta.NextID = column.EntityAt(alive.N, slot) + 1
	}
}
