package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxSingleReads is how many rows of a component are fetched one at a time. Later reads of that
	// component fetch whole pages.
	maxSingleReads = 2
	// packLimit is the largest number of rows for which a page is packed after it is fetched.
	packLimit = 64
)

// allSlots marks every slot of a page.
var allSlots = column.First(column.PageSize)

// fetchCache holds what has been fetched from a [Fetcher] during one snapshot. Edits to a table that
// the mirror does not track are made in these pages.
type fetchCache struct {
	pages map[pageKey]*partialPage
	// singleReads lists, for each component, the entities whose rows were fetched one at a time.
	singleReads map[*column.Layout][]schema.Entity
	// children maps each parent to its children. It is nil until it is first needed.
	children map[schema.Entity][]schema.Entity
}

// partialPage is a page whose rows are fetched on demand.
type partialPage struct {
	page *column.Page
	// fetched marks the slots that have been read, whether or not they turned out to have a row.
	fetched column.Mask
	// presence marks the slots that have a row. It is nil until Has asks about the whole page.
	presence *column.Mask
}

// must fails the current transaction if err is not nil.
func must(err error) {
	if err != nil {
		journal.Fail("%w", err)
	}
}

// cache returns the current snapshot's cache, which it creates if necessary.
func (s *store) cache() *fetchCache {
	snapshot := &s.driver.snapshot
	if snapshot.cache == nil {
		snapshot.cache = &fetchCache{
			pages:       map[pageKey]*partialPage{},
			singleReads: map[*column.Layout][]schema.Entity{},
		}
	}
	return snapshot.cache
}

// isFetched reports whether the table's rows come from a [Fetcher], and not from the mirror.
func (t *table) isFetched() bool {
	d := t.store.driver
	if d.fetcher == nil || !t.layout.External || t.store.applyingDelta {
		return false
	}
	return d.snapshot.skippedTracked || !d.history.has(t.layout)
}

// fetchedRows is the [backend.Table] of a table's rows in the [fetchCache].
type fetchedRows struct{ *table }

// partialPage returns the cache's entry for page n, which it creates if necessary.
func (t fetchedRows) partialPage(n uint64) *partialPage {
	pages := t.store.cache().pages
	key := pageKey{t.layout, n}
	if pages[key] == nil {
		pages[key] = &partialPage{page: column.NewPage(t.layout, n)}
	}
	return pages[key]
}

// unfetched returns the wanted slots of page n that the game may have a row in, and that have not been read.
func (t fetchedRows) unfetched(n uint64, wanted column.Mask) column.Mask {
	switch {
	case !t.layout.Resource:
		wanted.And(storePages{t.store}.page(backend.Alive, n).Rows())
	case n == 0:
		wanted = column.First(1)
	default:
		return column.Mask{}
	}
	wanted.AndNot(&t.partialPage(n).fetched)
	return wanted
}

// fetch returns page n, after reading any of the wanted rows that it lacks.
func (t fetchedRows) fetch(n uint64, wanted column.Mask) *column.Page {
	p := t.partialPage(n)
	if slots := t.unfetched(n, wanted); !slots.Empty() {
		p.page.Expand()
		err := t.store.driver.fetcher.Fetch(t.store.ctx, slots, p.page)
		if errors.Is(err, core.ErrSchemaChanged) {
			must(t.store.driver.pullDefinitions(t.store.ctx))
		}
		must(err)
		p.fetched.Or(&slots)
		if p.page.Present.Count() <= packLimit {
			// This never packs a page that is being edited, because Edit has fetched all its rows.
			p.page.Pack()
		}
	}
	return p.page
}

// present returns those of the wanted rows of page n that exist, without fetching their values.
func (t fetchedRows) present(n uint64, wanted column.Mask) column.Mask {
	found := t.partialPage(n).page.Present
	if slots := t.unfetched(n, wanted); !slots.Empty() {
		more, err := t.store.driver.fetcher.Present(t.store.ctx, t.layout, n, slots)
		must(err)
		found.Or(&more)
	}
	found.And(&wanted)
	return found
}

// slotsToFetch returns the slots to request in order to read e. That is e's slot alone for the first
// few entities, and the whole page after that.
func (t fetchedRows) slotsToFetch(e schema.Entity) (slots column.Mask) {
	n, slot := column.Locate(e)
	slots.Add(slot)
	singleReads := t.store.cache().singleReads
	missing := t.unfetched(n, slots)
	if missing.Empty() || slices.Contains(singleReads[t.layout], e) {
		return slots
	}
	if len(singleReads[t.layout]) == maxSingleReads {
		return allSlots
	}
	singleReads[t.layout] = append(singleReads[t.layout], e)
	return slots
}

// has reports whether e has the component. It fetches no values.
func (t fetchedRows) has(e schema.Entity) bool {
	n, slot := column.Locate(e)
	p := t.partialPage(n)
	slots := t.slotsToFetch(e)
	if slots == allSlots && p.presence == nil {
		p.presence = new(t.present(n, slots))
	}
	if p.presence != nil && !p.fetched.Has(slot) && !p.page.Has(slot) {
		return p.presence.Has(slot)
	}
	found := t.present(n, slots)
	return found.Has(slot)
}

func (t fetchedRows) Len() (count int) {
	if t.layout.Resource {
		return t.Page(0).Rows().Count()
	}
	t.store.reads.addScan(nil)
	living := t.store.entities.rows
	for p := living.Seek(0); p != nil; p = living.Seek(p.N + 1) {
		found := t.present(p.N, allSlots)
		count += found.Count()
	}
	return count
}

func (t fetchedRows) Page(n uint64) *column.Page {
	p := t.fetch(n, allSlots)
	if p.Present.Empty() && t.store.staged.before[pageKey{t.layout, n}] == nil {
		return nil
	}
	return p
}

func (t fetchedRows) Seek(n uint64) *column.Page {
	if t.layout.Resource {
		return t.Page(n)
	}
	living := t.store.entities.rows
	for alive := living.Seek(n); alive != nil; alive = living.Seek(alive.N + 1) {
		if p := t.Page(alive.N); p != nil {
			return p
		}
	}
	return nil
}

func (t fetchedRows) Edit(n uint64) *column.Page {
	p := t.fetch(n, allSlots)
	t.partialPage(n).fetched = allSlots
	p.Expand()
	return p
}

// lazyTable is a component of a [Fetcher]. It implements [backend.Lazy].
type lazyTable struct{ *table }

// Row implements [backend.Lazy].
func (t lazyTable) Row(e schema.Entity) *column.Page {
	t.store.reads.addEntity(e)
	t.store.reads.addComponent(t.layout)
	n, _ := column.Locate(e)
	if !t.isFetched() {
		return t.rows.Page(n)
	}
	rows := fetchedRows(t)
	return rows.fetch(n, rows.slotsToFetch(e))
}

// Has implements [backend.Lazy].
func (t lazyTable) Has(e schema.Entity) bool {
	t.store.reads.addEntity(e)
	if !t.isFetched() {
		n, slot := column.Locate(e)
		return t.rows.Page(n).Has(slot)
	}
	return fetchedRows(t).has(e)
}

// pullDefinitions asks for the types that a fetch has changed. They apply before the next transaction.
func (d *Driver) pullDefinitions(ctx context.Context) error {
	if d.snapshot.pending != nil {
		return nil
	}
	delta, err := d.session.Pull(ctx, Subscription{UserDefined: d.store.userDefined()})
	if err == nil {
		d.snapshot.pending = &delta
	}
	return err
}
