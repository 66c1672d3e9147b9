package external

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxSingleReads is how many rows of a component are fetched one at a time. Later reads of that
// component fetch whole pages.
const maxSingleReads = 2

// partialPage is a page of an out-of-process game's component. Its rows are fetched on demand.
type partialPage struct {
	page *column.Page
	// fetched marks the slots that have been read, whether or not they turned out to have a row.
	fetched column.Mask
	// presence marks the slots that have a row. It is nil until Has asks about the whole page.
	presence *column.Mask
}

// lazyTable is a component of an out-of-process game. It implements [backend.Lazy].
type lazyTable struct{ *table }

// partialPage returns the cache's entry for page n, which it creates if necessary.
func (t lazyTable) partialPage(n uint64) *partialPage {
	cache := t.backend.ensureCache()
	key := pageKey{t.component, n}
	if cache.partialPages[key] == nil {
		cache.partialPages[key] = &partialPage{page: column.NewPage(t.layout, n)}
	}
	return cache.partialPages[key]
}

// unfetched returns the wanted rows of page n that have not been read, or nil if there are none.
func (t lazyTable) unfetched(n uint64, wanted column.Mask) *Rows {
	all := t.backend.ensureCache().rowsOf(n)
	if all == nil {
		return nil
	}
	wanted.And(&all.Mask)
	wanted.AndNot(&t.partialPage(n).fetched)
	if wanted.Empty() {
		return nil
	}
	return &Rows{Mask: wanted, IDs: all.IDs}
}

// fetch returns page n, after reading any of the wanted rows that it lacks.
func (t lazyTable) fetch(n uint64, wanted column.Mask) *column.Page {
	p := t.partialPage(n)
	if rows := t.unfetched(n, wanted); rows != nil {
		p.page.Expand()
		must(t.backend.outOfProcess.Read(t.backend.ctx, t.component, rows, p.page))
		p.fetched.Or(&rows.Mask)
		if p.page.Present.Count() <= packLimit {
			// This never packs a page that is being edited, because Edit has fetched all its rows.
			p.page.Pack()
		}
	}
	return p.page
}

// present returns those of the wanted rows of page n that exist, without fetching their values.
func (t lazyTable) present(n uint64, wanted column.Mask) column.Mask {
	found := t.partialPage(n).page.Present
	if rows := t.unfetched(n, wanted); rows != nil {
		more, err := t.backend.outOfProcess.Present(t.backend.ctx, t.component, rows)
		must(err)
		found.Or(&more)
	}
	found.And(&wanted)
	return found
}

// rowsToFetch returns the rows to request in order to read e. That is e's row alone for the first
// few entities, and the whole page after that.
func (t lazyTable) rowsToFetch(e schema.Entity) (rows column.Mask) {
	n, slot := column.Locate(e)
	rows.Add(slot)
	if t.unfetched(n, rows) == nil {
		return rows
	}

	singleReads := t.backend.cache.singleReads
	if slices.Contains(singleReads[t.component], e) {
		return rows
	}
	if len(singleReads[t.component]) == maxSingleReads {
		return allRows
	}
	singleReads[t.component] = append(singleReads[t.component], e)
	return rows
}

// allRows marks every slot of a page.
var allRows = column.First(column.PageSize)

// Row implements [backend.Lazy].
func (t lazyTable) Row(e schema.Entity) *column.Page {
	t.backend.reads.addEntity(e)
	t.backend.reads.addComponent(t.component)
	n, _ := column.Locate(e)
	return t.fetch(n, t.rowsToFetch(e))
}

// Has implements [backend.Lazy]. It fetches no values.
func (t lazyTable) Has(e schema.Entity) bool {
	t.backend.reads.addEntity(e)
	n, slot := column.Locate(e)
	p := t.partialPage(n)
	rows := t.rowsToFetch(e)
	if rows == allRows && p.presence == nil {
		p.presence = new(t.present(n, rows))
	}
	if p.presence != nil && !p.fetched.Has(slot) && !p.page.Has(slot) {
		return p.presence.Has(slot)
	}
	found := t.present(n, rows)
	return found.Has(slot)
}

func (t lazyTable) Len() (count int) {
	t.backend.reads.addScan(nil)
	for n := range t.backend.ensureCache().rows {
		found := t.present(uint64(n), allRows)
		count += found.Count()
	}
	return count
}

func (t lazyTable) Page(n uint64) *column.Page {
	if p := t.fetch(n, allRows); !p.Present.Empty() || t.backend.isEditing(p) {
		return p
	}
	return nil
}

func (t lazyTable) Seek(n uint64) *column.Page { return t.backend.seek(t, n) }

func (t lazyTable) Edit(n uint64) *column.Page {
	p := t.fetch(n, allRows)
	t.partialPage(n).fetched = allRows
	return t.stage(p)
}
