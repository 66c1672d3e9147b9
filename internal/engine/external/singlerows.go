package external

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxSingleRows is how many rows of a component a visit reads one at a time. It is more than a
// screen shows. A read that needs still more is a scan, and gets whole pages.
const maxSingleRows = 160

// singleRows caches the rows and names that were read one entity at a time.
type singleRows struct {
	// pages holds, for each component, a page with one row for each entity that was asked for.
	pages map[int]map[schema.Entity]*column.Page
	// names holds the result of [InProcess.Names] for each entity.
	names map[schema.Entity]map[int]string
}

// only returns the rows that consist of e alone, or nil if e was not listed as living.
func (c *readCache) only(e schema.Entity) *gameid.Rows {
	n, slot := column.Locate(e)
	all := c.rowsOf(n)
	if all == nil || !all.Mask.Has(slot) {
		return nil
	}
	rows := &gameid.Rows{IDs: all.IDs, Stale: all.Stale}
	rows.Mask.Add(slot)
	return rows
}

// ReadRow implements [backend.RowReader].
func (t *table) ReadRow(e schema.Entity) *column.Page {
	n, _ := column.Locate(e)
	cache := t.backend.ensureCache()
	_, hasPage := cache.pages[pageKey{t.component, n}]
	if hasPage || t.component == entitiesComponent || t.layout.Resource {
		return t.Page(n)
	}

	if cache.singles.pages == nil {
		cache.singles.pages = map[int]map[schema.Entity]*column.Page{}
	}
	known := cache.singles.pages[t.component]
	if known == nil {
		known = map[schema.Entity]*column.Page{}
		cache.singles.pages[t.component] = known
	}
	if p, ok := known[e]; ok {
		return p
	}
	if len(known) == maxSingleRows {
		return t.Page(n)
	}
	known[e] = t.readOne(cache.only(e), n)
	return known[e]
}

// readOne reads a single row of page n into a packed page. It returns nil if there is no such row.
func (t *table) readOne(rows *gameid.Rows, n uint64) *column.Page {
	if rows == nil {
		return nil
	}
	p := t.backend.scratchPage(t.layout)
	p.N = n
	p.Present = column.Mask{}
	must(t.backend.game.Read(t.backend.ctx, t.component, rows, p))
	if p.Present.Empty() {
		return nil
	}

	row := p.Clone()
	p.Present = column.Mask{}
	p.Sweep(rows.Mask) // The scratch page must not keep the game's memory alive.
	return row
}

// readSingleName asks the game for the name of e alone, if this is a visit that has asked for few.
func (b *Backend) readSingleName(cache *readCache, e schema.Entity) (names map[int]string, ok bool) {
	if !core.InVisit(b.ctx) {
		return nil, false
	}
	if names, ok := cache.singles.names[e]; ok {
		return names, true
	}
	if len(cache.singles.names) == maxSingleRows {
		return nil, false
	}

	if rows := cache.only(e); rows != nil {
		var err error
		names, err = b.game.Names(b.ctx, rows)
		must(err)
	}
	if cache.singles.names == nil {
		cache.singles.names = map[schema.Entity]map[int]string{}
	}
	cache.singles.names[e] = names
	return names, true
}

// scratchPage returns a dense page of the layout, which is reused for every single row.
func (b *Backend) scratchPage(l *column.Layout) *column.Page {
	if b.scratch[l] == nil {
		if b.scratch == nil {
			b.scratch = map[*column.Layout]*column.Page{}
		}
		b.scratch[l] = column.NewPage(l, 0)
		b.scratch[l].Expand()
	}
	return b.scratch[l]
}
