package external

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// keptDead is about how many dead entities keep their ids.
const keptDead = 1 << 18

// Registry gives a game's ids handles, counting from 1 in the order that they
// are first seen. That keeps pages full whatever the ids look like, and an id
// that comes back after it was seen dead is another entity. It implements [backend.IDs].
type Registry struct {
	spelling backend.IDFormat

	mu      sync.Mutex
	handles map[uint64]schema.Entity
	pages   []*idPage // nil once all its entities are long dead
	next    schema.Entity
	version uint64
	// recent is a direct-mapped cache of the living in handles, which listing would otherwise spend its time in.
	recent []pair
}

type idPage struct {
	ids   [column.PageSize]uint64
	alive column.Mask
}

type pair struct {
	id uint64
	e  schema.Entity
}

// NewRegistry returns an empty registry.
func NewRegistry(s backend.IDFormat) *Registry {
	return &Registry{spelling: s, handles: map[uint64]schema.Entity{}, next: 1, recent: make([]pair, column.PageSize)}
}

// Handle returns the entity that has the id or last had it. An id never seen gets a dead one.
func (r *Registry) Handle(id uint64) schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.handles[id]; e != 0 {
		return e
	}
	return r.issue(id)
}

// Living returns the entity that had the id when the game was last looked at, or nil.
func (r *Registry) Living(id uint64) schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.living(id)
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

// end returns the handle that the next new id will get.
func (r *Registry) end() schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.next
}

func (r *Registry) issue(id uint64) schema.Entity {
	e := r.next
	n, slot := column.Locate(e)
	if n == uint64(len(r.pages)) {
		r.pages = append(r.pages, &idPage{})
	}
	r.next, r.handles[id], r.pages[n].ids[slot] = e+1, e, id
	return e
}

func (r *Registry) cached(id uint64) *pair { return &r.recent[id&uint64(len(r.recent)-1)] }

func (r *Registry) living(id uint64) schema.Entity {
	cached := r.cached(id)
	if cached.id == id && cached.e != 0 {
		return cached.e
	}
	e := r.handles[id]
	if n, slot := column.Locate(e); e == 0 || !r.pages[n].alive.Has(slot) {
		return 0
	}
	*cached = pair{id, e}
	return e
}

// admit makes the ids living, in their own order, and returns the handle of the last.
func (r *Registry) admit(ids ...uint64) (e schema.Entity) {
	slices.SortFunc(ids, r.spelling.Compare)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version++
	if len(r.handles)+len(ids) > len(r.recent) && len(ids) > 1 {
		r.recent = make([]pair, 1<<bits.Len(uint(len(r.handles)+len(ids))))
		for id := range r.handles {
			r.living(id)
		}
	}
	for _, id := range ids {
		e = r.living(id)
		if e == 0 {
			e = r.issue(id)
			n, slot := column.Locate(e)
			r.pages[n].alive.Add(slot)
			*r.cached(id) = pair{id, e}
		}
	}
	return e
}

// census is a listing of all the game's ids, compared with the living.
type census struct {
	seen    []column.Mask // by page
	fresh   []uint64      // for admit
	total   int
	version uint64
}

// count compares a listing, made when [Registry.changes] gave version, with the living. It changes nothing.
func (r *Registry) count(ids []uint64, version uint64) census {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := census{seen: make([]column.Mask, len(r.pages)), total: len(ids), version: version}
	recent, mask := r.recent, uint64(len(r.recent)-1)
	for _, id := range ids {
		e := recent[id&mask].e
		if recent[id&mask].id != id || e == 0 {
			e = r.living(id)
			if e == 0 {
				c.fresh = append(c.fresh, id)
				continue
			}
		}
		c.seen[e/column.PageSize].Add(int(e % column.PageSize))
	}
	return c
}

// changes returns a number that differs whenever the living may.
func (r *Registry) changes() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.version
}

// bury returns the entities that c lacks, and makes them dead. It refuses if the living have changed since c.
func (r *Registry) bury(c census) (died []schema.Entity, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.version != r.version {
		return nil, false
	}
	r.version++
	seen, spare := c.seen, len(r.handles)-c.total-keptDead
	for n, page := range r.pages[:len(seen)] {
		if page == nil {
			continue
		}
		gone := page.alive
		gone.AndNot(&seen[n])
		for slot := range gone.Slots() {
			died = append(died, column.EntityAt(uint64(n), slot))
			*r.cached(page.ids[slot]) = pair{}
		}
		page.alive = seen[n]
		if spare > 0 && page.alive.Empty() && n < len(r.pages)-1 {
			spare -= r.forget(n)
		}
	}
	return died, true
}

func (r *Registry) forget(n int) (count int) {
	for slot, id := range &r.pages[n].ids {
		if r.handles[id] == column.EntityAt(uint64(n), slot) {
			delete(r.handles, id)
			count++
		}
	}
	r.pages[n] = nil
	return count
}

// rows returns the living, by page. A page with none may be nil.
func (r *Registry) rows() []*Rows {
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

// All yields the ids of the living.
func (r *Registry) All(yield func(id uint64) bool) {
	for _, rows := range r.rows() {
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

// Style implements [backend.IDs].
func (r *Registry) Style() string { return r.spelling.Style }

// Format implements [backend.IDs].
func (r *Registry) Format(e schema.Entity) string { return spelled{r, r.spelling}.Format(e) }

// Parse implements [backend.IDs].
func (r *Registry) Parse(text string) (schema.Entity, bool) {
	return spelled{r, r.spelling}.Parse(text)
}

// Portable is for [backend.Portable].
func (r *Registry) Portable() backend.IDs {
	s, _ := backend.IDFormatOf(r.spelling.Style)
	return spelled{r, s}
}

type spelled struct {
	ids      *Registry
	spelling backend.IDFormat
}

func (s spelled) Style() string { return s.spelling.Style }

// Format marks an entity whose id has passed to another, or is forgotten.
func (s spelled) Format(e schema.Entity) string {
	id, alive := s.ids.ID(e)
	if !alive && s.ids.holder(id) != e {
		return "@" + s.spelling.Format(id) + "x"
	}
	return "@" + s.spelling.Format(id)
}

func (r *Registry) holder(id uint64) schema.Entity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.handles[id]
}

func (s spelled) Parse(text string) (schema.Entity, bool) {
	switch id, superseded, ok := s.spelling.Read(text); {
	case !ok:
		return 0, false
	case superseded:
		return s.ids.Handle(id) | backend.Rewound, true
	default:
		return s.ids.Handle(id), true
	}
}
