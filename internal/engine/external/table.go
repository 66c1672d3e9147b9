package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

const (
	// entitiesComponent stands for the table of living entities where a component's number is expected.
	entitiesComponent = -1
	// packLimit is the largest number of rows for which a page is packed after it is read.
	packLimit = 64
)

// table is a [backend.Table] that reads one of the game's components, or its list of entities.
type table struct {
	backend   *Backend
	component int
	layout    *column.Layout
}

// pageEdit is a page that the current transaction writes to.
type pageEdit struct {
	*table
	page *column.Page
	// before is a copy of the page from before the first write.
	before *column.Page
}

func (t *table) Len() (rows int) {
	for p := t.Seek(0); p != nil; p = t.Seek(p.N + 1) {
		rows += p.Present.Count()
	}
	return rows
}

func (t *table) Seek(n uint64) *column.Page { return t.backend.seek(t, n) }

// seek returns the first page of t that has rows, starting from page n. It always tries page 0,
// because a resource is there even if the game has no entities.
func (b *Backend) seek(t backend.Table, n uint64) *column.Page {
	for ; n < max(uint64(len(b.ensureCache().rows)), 1); n++ {
		if p := t.Page(n); p != nil {
			return p
		}
	}
	return nil
}

func (t *table) Page(n uint64) *column.Page {
	cache := t.backend.ensureCache()
	key := pageKey{t.component, n}
	p, cached := cache.pages[key]
	if !cached {
		p = t.read(cache, n)
		cache.pages[key] = p
	}
	return p
}

// read copies page n from the game. It returns nil if the page has no rows.
func (t *table) read(cache *readCache, n uint64) *column.Page {
	if (t.layout.Resource && n != 0) || (!t.layout.Resource && cache.rowsOf(n) == nil) {
		return nil
	}
	p := column.NewPage(t.layout, n)
	p.Expand()
	if t.component == entitiesComponent {
		p.Present = cache.rows[n].Mask
		return p
	}

	must(context.Cause(t.backend.ctx))
	t.backend.yieldIfDue()
	must(t.backend.game.Read(t.backend.ctx, t.component, cache.rowsOf(n), p))
	if p.Present.Count() <= packLimit {
		p.Pack()
	}
	if p.Present.Empty() {
		return nil
	}
	return p
}

func (t *table) Edit(n uint64) *column.Page {
	p := t.Page(n)
	if p == nil {
		p = column.NewPage(t.layout, n)
		t.backend.cache.pages[pageKey{t.component, n}] = p
	}
	return t.stage(p)
}

// isEditing reports whether the current transaction has staged p.
func (b *Backend) isEditing(p *column.Page) bool {
	return slices.ContainsFunc(b.edits, func(e pageEdit) bool { return e.page == p })
}

// stage makes p writable, and records it so that Commit can find what changed.
func (t *table) stage(p *column.Page) *column.Page {
	if !t.backend.isEditing(p) {
		t.backend.edits = append(t.backend.edits, pageEdit{table: t, page: p, before: p.Clone()})
		p.Expand()
	}
	return p
}
