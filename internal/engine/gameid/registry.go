// Package gameid maps a game's numeric entity ids to dense handles. It serves the engines that learn
// of spawns and despawns by listing every id: Go hosts and Bevy.
package gameid

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxDeadIDs is roughly how many ids of dead entities are remembered.
const maxDeadIDs = 1 << 18

// Registry maps a game's ids to entity handles. It implements [backend.IDs], and is safe for
// concurrent use.
//
// Handles count up from 1 in the order that ids are first seen, which keeps pages full whatever
// the ids look like. An id that comes back after it was seen dead gets a new handle.
type Registry struct {
	format backend.IDFormat

	mu sync.Mutex
	// handles maps each id to the entity that has it or last had it.
	handles map[uint64]schema.Entity
	// pages maps handles back to ids. A page becomes nil once all its entities are long dead.
	pages []*idPage
	// next is the handle that the next new id gets.
	next schema.Entity
	// version changes whenever the set of living entities may have changed.
	version uint64
	// cache is a direct-mapped cache of the living entities in handles. Without it, listing the
	// entities would spend most of its time in map lookups. Its length is a power of two.
	cache []cacheEntry
}

// idPage holds the game's ids for one page of handles.
type idPage struct {
	ids   [column.PageSize]uint64
	alive column.Mask
}

type cacheEntry struct {
	id     uint64
	entity schema.Entity
}

// NewRegistry returns an empty registry.
func NewRegistry(format backend.IDFormat) *Registry {
	return &Registry{
		format:  format,
		handles: map[uint64]schema.Entity{},
		next:    1,
		cache:   make([]cacheEntry, column.PageSize),
	}
}

// Handle returns the entity that has the id or last had it. An id that was never seen gets a new
// handle, which counts as dead.
func (r *Registry) Handle(id uint64) schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.handles[id]; e != 0 {
		return e
	}
	return r.newHandle(id)
}

// Living returns the entity that had the id when the game was last listed, or the nil entity.
func (r *Registry) Living(id uint64) schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.livingLocked(id)
}

// ID is the inverse of [Registry.Handle]. It also reports whether e was alive when last seen.
func (r *Registry) ID(e schema.Entity) (id uint64, alive bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, slot := column.Locate(e)
	if n >= uint64(len(r.pages)) || r.pages[n] == nil {
		return 0, false
	}
	return r.pages[n].ids[slot], r.pages[n].alive.Has(slot)
}

// NextHandle returns the handle that the next new id will get.
func (r *Registry) NextHandle() schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.next
}

// newHandle gives the id the next handle. The caller must hold r.mu.
func (r *Registry) newHandle(id uint64) schema.Entity {
	e := r.next
	n, slot := column.Locate(e)
	if n == uint64(len(r.pages)) {
		r.pages = append(r.pages, &idPage{})
	}
	r.next++
	r.handles[id] = e
	r.pages[n].ids[slot] = id
	return e
}

// cacheEntryFor returns the only entry of the cache that can hold the id.
func (r *Registry) cacheEntryFor(id uint64) *cacheEntry { return &r.cache[id&uint64(len(r.cache)-1)] }

// livingLocked is [Registry.Living] for a caller that holds r.mu. It caches what it finds.
func (r *Registry) livingLocked(id uint64) schema.Entity {
	cached := r.cacheEntryFor(id)
	if cached.id == id && cached.entity != 0 {
		return cached.entity
	}
	e := r.handles[id]
	if n, slot := column.Locate(e); e == 0 || !r.pages[n].alive.Has(slot) {
		return 0
	}
	*cached = cacheEntry{id, e}
	return e
}

// MarkAlive records the ids as living, and returns the handle of the last. It sorts ids first, so
// that new handles follow the game's own order.
func (r *Registry) MarkAlive(ids ...uint64) (e schema.Entity) {
	slices.SortFunc(ids, r.format.Compare)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version++
	if len(r.handles)+len(ids) > len(r.cache) && len(ids) > 1 {
		// Grow the cache and fill it again.
		r.cache = make([]cacheEntry, 1<<bits.Len(uint(len(r.handles)+len(ids))))
		for id := range r.handles {
			r.livingLocked(id)
		}
	}
	for _, id := range ids {
		e = r.livingLocked(id)
		if e == 0 {
			e = r.newHandle(id)
			n, slot := column.Locate(e)
			r.pages[n].alive.Add(slot)
			*r.cacheEntryFor(id) = cacheEntry{id, e}
		}
	}
	return e
}

// Comparison is the result of comparing a listing of all the game's ids with the registry.
type Comparison struct {
	// alive marks, for each page, the living entities that are still in the listing.
	alive []column.Mask
	// NewIDs holds the listed ids that no living entity has.
	NewIDs []uint64
	// Total is the length of the listing.
	Total int
	// version is the registry's version at the time of the listing.
	version uint64
}

// Compare compares a listing with the living entities, and changes none of them. version is what
// Version returned before the listing was made.
func (r *Registry) Compare(ids []uint64, version uint64) Comparison {
	r.mu.Lock()
	defer r.mu.Unlock()
	scan := Comparison{alive: make([]column.Mask, len(r.pages)), Total: len(ids), version: version}
	cache := r.cache
	mask := uint64(len(cache) - 1)
	for _, id := range ids {
		// This loop is hot, so it probes the cache itself before it calls livingLocked.
		e := cache[id&mask].entity
		if cache[id&mask].id != id || e == 0 {
			e = r.livingLocked(id)
			if e == 0 {
				scan.NewIDs = append(scan.NewIDs, id)
				continue
			}
		}
		scan.alive[e/column.PageSize].Add(int(e % column.PageSize))
	}
	return scan
}

// Version returns a number that changes whenever the set of living entities may have.
func (r *Registry) Version() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.version
}

// MarkDead records as dead the entities that the scan did not find, and returns them. If the living
// entities have changed since the scan's listing, it does nothing and returns false.
func (r *Registry) MarkDead(scan Comparison) (died []schema.Entity, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if scan.version != r.version {
		return nil, false
	}
	r.version++

	for n, page := range r.pages[:len(scan.alive)] {
		if page == nil {
			continue
		}
		gone := page.alive
		gone.AndNot(&scan.alive[n])
		for slot := range gone.Slots() {
			died = append(died, column.EntityAt(uint64(n), slot))
			*r.cacheEntryFor(page.ids[slot]) = cacheEntry{}
		}
		page.alive = scan.alive[n]
	}
	r.forgetOldest()
	return died, true
}

// MarkIDsDead records the ids as dead, and returns the entities of those that were alive.
func (r *Registry) MarkIDsDead(ids ...uint64) (died []schema.Entity) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version++
	for _, id := range ids {
		if e := r.livingLocked(id); e != 0 {
			n, slot := column.Locate(e)
			r.pages[n].alive.Remove(slot)
			*r.cacheEntryFor(id) = cacheEntry{}
			died = append(died, e)
		}
	}
	r.forgetOldest()
	return died
}

// forgetOldest drops the first pages whose entities are all dead, while too many dead ids are remembered.
func (r *Registry) forgetOldest() {
	excess := len(r.handles) - maxDeadIDs
	if excess <= 0 {
		return
	}
	for _, page := range r.pages {
		if page != nil {
			excess -= page.alive.Count()
		}
	}
	// The last page is kept, because new handles are still issued from it.
	for n, page := range r.pages[:len(r.pages)-1] {
		if excess > 0 && page != nil && page.alive.Empty() {
			excess -= r.forgetPage(n)
		}
	}
}

// forgetPage drops page n, whose entities are all dead, and returns how many ids it forgot.
func (r *Registry) forgetPage(n int) (count int) {
	for slot, id := range &r.pages[n].ids {
		if r.handles[id] == column.EntityAt(uint64(n), slot) {
			delete(r.handles, id)
			count++
		}
	}
	r.pages[n] = nil
	return count
}

// Pages returns the living entities of each page. The entry for a page with none may be nil.
func (r *Registry) Pages() []*Rows {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := make([]*Rows, len(r.pages))
	for n, page := range r.pages {
		if page != nil {
			all[n] = &Rows{Mask: page.alive, IDs: &page.ids}
		}
	}
	return all
}

// Rows returns some slots of page n with their ids, whether or not their entities are alive.
func (r *Registry) Rows(n uint64, slots column.Mask) *Rows {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n >= uint64(len(r.pages)) || r.pages[n] == nil {
		return &Rows{}
	}
	return &Rows{Mask: slots, IDs: &r.pages[n].ids}
}

// All yields the ids of the living entities.
func (r *Registry) All(yield func(id uint64) bool) {
	for _, rows := range r.Pages() {
		if rows == nil {
			continue
		}
		for _, id := range rows.All() {
			if !yield(id) {
				return
			}
		}
	}
}

// lastHolder returns the entity that has the id or last had it, without issuing a new handle.
func (r *Registry) lastHolder(id uint64) schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.handles[id]
}
