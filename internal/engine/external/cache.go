package external

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

const (
	// largeListing is the number of ids above which a background read lets the game run while it
	// processes them.
	largeListing = 4096

	// Background reads reuse a large listing for a while, so that listing does not use up their
	// share of the game's time. The listing's lifetime is listingLifetimeFactor times as long as
	// it took to make, within these bounds.
	minListingLifetime    = 500 * time.Millisecond
	maxListingLifetime    = 3 * time.Second
	listingLifetimeFactor = 1500
)

// listing describes the last time that the game's entities were listed.
type listing struct {
	// buffer is reused for the ids of each listing.
	buffer   []uint64
	takenAt  time.Time
	size     int
	lifetime time.Duration
}

// reusable reports whether a background read may use this listing instead of making a new one.
func (l *listing) reusable() bool {
	return l.size > largeListing && time.Since(l.takenAt) < l.lifetime
}

// readCache holds what has been read since the game last ran.
type readCache struct {
	// rows holds the living entities of each page.
	rows []*gameid.Rows
	// pages holds each page that has been read. A page with no rows is nil.
	pages map[pageKey]*column.Page
	// names holds the game's names for its entities, by page and then by slot.
	names map[uint64]map[int]string
	// singles holds what a visit has read one entity at a time.
	singles singleRows
	// stale is set if the game has run since the entities were listed.
	stale bool
	// gathered is set once a [gatherScan] has read the game, which leaves no pages in the cache.
	gathered bool
}

// pageKey identifies one page of one component.
type pageKey struct {
	component int
	page      uint64
}

// rowsOf returns the living entities of page n, or nil if it has none.
func (c *readCache) rowsOf(n uint64) *gameid.Rows {
	if n >= uint64(len(c.rows)) || c.rows[n] == nil || c.rows[n].Mask.Empty() {
		return nil
	}
	c.rows[n].Stale = c.stale
	return c.rows[n]
}

// ensureCache returns the read cache. If there is none, it lists the entities and starts one.
func (b *Backend) ensureCache() *readCache {
	if b.cache != nil {
		return b.cache
	}
	stale := b.refreshEntities()
	b.cache = &readCache{
		rows:  b.ids.Pages(),
		pages: map[pageKey]*column.Page{},
		names: map[uint64]map[int]string{},
		stale: stale,
	}
	return b.cache
}

// refreshEntities brings the registry up to date, unless a background read can reuse the last
// listing. It reports whether the game may have run since its entities were listed.
func (b *Backend) refreshEntities() (stale bool) {
	background := b.pacer != nil && b.pacer.IsBackground(b.ctx)
	if core.InVisit(b.ctx) && background {
		// A visit cannot let the game run, so it leaves a large listing to other reads.
		if b.listing.size > largeListing {
			return true
		}
		background = false
	}
	for {
		if background && b.listing.reusable() {
			return true
		}
		if stale, ok := b.listEntities(background); ok {
			return stale
		}
	}
}

// listEntities lists the game's entities, updates the registry, and removes the overlay rows of
// the entities that have died.
//
// A background read lets the game run while it processes a large listing, which makes the listing
// stale. If another client changes the living entities meanwhile, ok is false and the caller must
// try again.
func (b *Backend) listEntities(background bool) (stale, ok bool) {
	version := b.ids.Version()
	start := time.Now()
	ids, err := b.game.Entities(b.ctx, b.listing.buffer[:0])
	must(err)
	lifetime := listingLifetimeFactor * time.Since(start)
	b.listing.lifetime = min(max(lifetime, minListingLifetime), maxListingLifetime)

	run := func(fn func()) { fn() }
	stale = background && len(ids) > largeListing
	if stale {
		run = b.yieldDuring
		// Other clients may run meanwhile. They must not write to the buffer, and their background
		// reads reuse the previous listing if that was large too.
		b.listing.buffer = nil
		b.listing.takenAt = time.Now()
	}
	var scan gameid.Comparison
	run(func() { scan = b.ids.Compare(ids, version) })
	b.listing.buffer = ids

	died, ok := b.ids.MarkDead(scan)
	if !ok {
		return false, false
	}
	b.removeOverlayRows(died)
	if len(scan.NewIDs) > largeListing {
		run(func() { b.ids.MarkAlive(scan.NewIDs...) })
	} else {
		b.ids.MarkAlive(scan.NewIDs...)
	}

	b.listing.takenAt = time.Now()
	b.listing.size = scan.Total
	return stale, true
}
