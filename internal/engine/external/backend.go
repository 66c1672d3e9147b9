package external

import (
	"context"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
	"github.com/ecsctl/ecsctl/schema"
)

// manyFresh is how many new ids are worth taking in while the game goes on.
const manyFresh = 4096

// Background reads go by one listing of more entities than that for listingLife,
// or for listingRest times what it took, so that listing does not use up their time.
const (
	listingLife = 500 * time.Millisecond
	listingRest = 200
)

// Backend implements [backend.Foreign].
type Backend struct {
	name   string
	reader Reader
	// One of these is the reader, and the other nil.
	source  Source
	distant OutOfProcess
	refuses map[string]string
	ids     *Registry
	pacer   Pacer // may be nil

	layouts []*column.Layout
	own     *paged.Store
	overlay map[string]*overlay
	// holders has, for each of the game's names, the entity that took it first.
	holders map[string]schema.Entity
	held    map[schema.Entity]string

	ctx        context.Context
	seen       *sight // nil until something is read
	edits      []edit
	born       []schema.Entity
	spares     []uint64 // spawned ahead of need
	remarks    []string
	listing    []uint64 // a buffer
	listed     time.Time
	population int // at that time
	life       time.Duration
}

// sight is what has been read since the game last ran.
type sight struct {
	rows  []*Rows // by page
	pages map[pageKey]*column.Page
	names map[uint64]map[int]string
	stale bool
	// gathered is set once a condition has read the game and kept nothing.
	gathered bool

	// For a distant game.
	parts    map[pageKey]*part
	singles  map[int][]schema.Entity // by component: whose rows were asked for alone
	children map[schema.Entity][]schema.Entity
}

type pageKey struct {
	component int
	n         uint64
}

// New returns the backend of a source. Its name is for info.
func New(name string, source Source, ids *Registry, pacer Pacer) *Backend {
	return &Backend{
		name: name, reader: source, source: source, ids: ids, pacer: pacer,
		own: paged.New(), overlay: map[string]*overlay{}, holders: map[string]schema.Entity{}, held: map[schema.Entity]string{},
	}
}

func must(err error) {
	if err != nil {
		journal.Fail("%w", err)
	}
}

// Traits implements [backend.Backend].
func (b *Backend) Traits() backend.Traits {
	return backend.Traits{Name: b.name, Sequential: true, Refuses: b.refuses}
}

// IDs implements [backend.Backend].
func (b *Backend) IDs() backend.IDs { return b.ids }

// Begin implements [backend.Backend].
func (b *Backend) Begin(ctx context.Context) error {
	b.ctx, b.remarks = ctx, nil
	return nil
}

// Invalidate implements [backend.Foreign].
func (b *Backend) Invalidate() { b.seen = nil }

// Layouts implements [backend.Foreign].
func (b *Backend) Layouts() []*column.Layout {
	layouts, err := b.reader.Layouts(b.ctx)
	must(err)
	b.layouts = layouts
	return layouts
}

// Entities implements [backend.Backend].
func (b *Backend) Entities() backend.Table { return &table{b, entities, backend.Alive} }

// Create implements [backend.Backend].
func (b *Backend) Create(l *column.Layout) backend.Table {
	if c := slices.Index(b.layouts, l); c >= 0 && b.distant != nil && !l.Resource {
		return distantTable{&table{b, c, l}}
	} else if c >= 0 {
		return &table{b, c, l}
	}
	t := &overlay{b.own.Create(l), b, l}
	b.overlay[l.Name] = t
	return t
}

// Drop implements [backend.Backend].
func (b *Backend) Drop(dropped backend.Table) {
	if t, ok := dropped.(*overlay); ok {
		b.own.Drop(t.own)
		delete(b.overlay, t.layout.Name)
	}
}

// Overlaid reports whether a component or resource defined at run time has the name.
func (b *Backend) Overlaid(name string) bool { return b.overlay[name] != nil }

// Overlay returns the page and slot that hold a run-time component of the entity
// with an id, or a run-time resource. It needs no transaction, and does not touch the game.
func (b *Backend) Overlay(name string, id uint64) (*column.Page, int) {
	t := b.overlay[name]
	if t == nil {
		return nil, 0
	}
	var e schema.Entity
	if !t.layout.Resource {
		e = b.ids.Living(id)
	}
	n, slot := column.Locate(e)
	return t.own.Page(n), slot
}

// Scan implements [backend.Backend].
func (b *Backend) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	if b.distant != nil {
		return b.scanDistant(scan, yield)
	}
	return backend.ScanPages(b.Entities(), scan, func(batch *backend.Batch) error {
		b.breathe()
		return yield(batch)
	})
}

// look returns what has been read, after listing the entities if nothing has.
func (b *Backend) look() *sight {
	if b.seen != nil {
		return b.seen
	}
	background := b.pacer != nil && b.pacer.Background(b.ctx)
	var stale bool
	for done := false; !done; {
		stale = background && b.population > manyFresh && time.Since(b.listed) < b.life
		if stale {
			break
		}
		done, stale = b.census(background)
	}
	b.seen = &sight{rows: b.ids.rows(), pages: map[pageKey]*column.Page{}, names: map[uint64]map[int]string{}, stale: stale}
	if b.distant != nil {
		b.seen.parts, b.seen.singles = map[pageKey]*part{}, map[int][]schema.Entity{}
	}
	return b.seen
}

// census lists the game's entities, and lets go of what the dead had here. In the background
// the game goes on while a long listing is worked through, which makes it stale. It is not done if
// another client changes the living meanwhile.
func (b *Backend) census(background bool) (done, stale bool) {
	version, start := b.ids.changes(), time.Now()
	listing, err := b.reader.Entities(b.ctx, b.listing[:0])
	must(err)
	b.life = min(max(listingLife, listingRest*time.Since(start)), 4*listingLife)
	work := func(fn func()) { fn() }
	stale = background && len(listing) > manyFresh
	if stale {
		work, b.listing, b.listed = b.aside, nil, time.Now() // meanwhile others go by the last, if that was long too
	}
	var c census
	work(func() { c = b.ids.count(listing, version) })
	b.listing = listing
	died, ok := b.ids.bury(c)
	if !ok {
		return false, false
	}
	for _, t := range b.overlay {
		for _, e := range died {
			if n, slot := column.Locate(e); t.own.Page(n).Has(slot) {
				t.own.Edit(n).Present.Remove(slot)
			}
		}
	}
	if len(c.fresh) > manyFresh {
		work(func() { b.ids.admit(c.fresh...) })
	} else {
		b.ids.admit(c.fresh...)
	}
	b.listed, b.population = time.Now(), c.total
	return true, stale
}

// breathe lets the game go on if a background read has had its time. The read
// keeps what it has seen, so it may mix two frames.
func (b *Backend) breathe() {
	if b.pacer != nil && b.pacer.Due(b.ctx) {
		b.aside(func() {})
	}
}

func (b *Backend) aside(fn func()) {
	ctx, seen := b.ctx, b.seen
	b.seen = nil
	err := b.pacer.Yield(ctx, fn)
	b.ctx, b.seen = ctx, seen
	if seen != nil {
		seen.stale = true
	}
	must(err)
}

func (b *Backend) spawn() (uint64, error) {
	if b.distant != nil {
		return b.spawnDistant()
	}
	return b.source.Spawn(b.ctx)
}

// Spawn implements [backend.Foreign].
func (b *Backend) Spawn() schema.Entity {
	s := b.look()
	id, err := b.spawn()
	must(err)
	if b.ids.Living(id) != 0 {
		journal.Fail("the game spawned %s, which exists already", b.ids.Format(b.ids.Living(id)))
	}
	e := b.ids.admit(id)
	b.born = append(b.born, e)
	if n, _ := column.Locate(e); n >= uint64(len(s.rows)) {
		s.rows = append(s.rows, b.ids.rows()[len(s.rows):]...)
		s.rows[n].Mask = column.Mask{} // the game's own components for it show after Commit
	}
	return e
}
