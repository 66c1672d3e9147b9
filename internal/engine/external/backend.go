package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
	"github.com/ecsctl/ecsctl/schema"
)

// Backend is the storage backend for a game's own ECS. It implements [backend.External].
type Backend struct {
	traits backend.Traits
	ids    *gameid.Registry

	game InProcess
	// pacer is nil if background reads never yield to the game.
	pacer Pacer
	// layouts lists the game's components and resources, by number.
	layouts []*column.Layout

	// local stores the rows of the overlays, and the names that users have given to entities.
	local *paged.Store
	// overlays holds the components and resources that were defined at run time, by name.
	overlays map[string]*overlayTable
	// removedRows holds the overlay rows of the entities that were found dead since the game last ran.
	removedRows map[overlayPage]*column.Page
	// nameHolders maps each of the game's names to the first entity that was seen with it.
	// heldNames is its inverse.
	nameHolders map[string]schema.Entity
	heldNames   map[schema.Entity]string

	// cache is nil if nothing has been read since the game last ran.
	cache   *readCache
	listing listing
	// scratch holds the pages that single rows are read into.
	scratch map[*column.Layout]*column.Page

	// The remaining fields belong to the current transaction.
	ctx      context.Context
	edits    []pageEdit
	spawned  []schema.Entity
	warnings []string
}

// NewInProcess returns the backend for a game in this process. The info command shows its name.
func NewInProcess(name string, game InProcess, ids *gameid.Registry, pacer Pacer) *Backend {
	return &Backend{
		traits:      backend.Traits{Name: name, Sequential: true, Capabilities: capability.Game()},
		game:        game,
		pacer:       pacer,
		ids:         ids,
		local:       paged.New(),
		overlays:    map[string]*overlayTable{},
		nameHolders: map[string]schema.Entity{},
		heldNames:   map[schema.Entity]string{},
	}
}

// must fails the current transaction if err is not nil.
func must(err error) {
	if err != nil {
		journal.Fail("%w", err)
	}
}

// Traits implements [backend.Backend].
func (b *Backend) Traits() backend.Traits { return b.traits }

// IDs implements [backend.Backend].
func (b *Backend) IDs() backend.IDs { return b.ids }

// Begin implements [backend.Backend].
func (b *Backend) Begin(ctx context.Context) error {
	b.ctx = ctx
	b.warnings = nil
	return nil
}

// Invalidate implements [backend.External].
func (b *Backend) Invalidate() {
	b.removedRows = nil
	b.cache = nil
}

// Layouts implements [backend.External].
func (b *Backend) Layouts() []*column.Layout {
	layouts, err := b.game.Layouts(b.ctx)
	must(err)
	b.layouts = layouts
	return layouts
}

// Entities implements [backend.Backend].
func (b *Backend) Entities() backend.Table { return &table{b, entitiesComponent, backend.Alive} }

// Create implements [backend.Backend].
func (b *Backend) Create(l *column.Layout) backend.Table {
	c := slices.Index(b.layouts, l)
	if c < 0 {
		overlay := &overlayTable{rows: b.local.Create(l), backend: b, layout: l}
		b.overlays[l.Name] = overlay
		return overlay
	}
	return &table{backend: b, component: c, layout: l}
}

// Drop implements [backend.Backend].
func (b *Backend) Drop(dropped backend.Table) {
	if t, ok := dropped.(*overlayTable); ok {
		b.local.Drop(t.rows)
		delete(b.overlays, t.layout.Name)
	}
}

// Scan implements [backend.Backend].
func (b *Backend) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	return backend.ScanPages(b.Entities(), scan, func(batch *backend.Batch) error {
		b.yieldIfDue()
		return yield(batch)
	})
}

// yieldIfDue lets the game run if a background read has used up its time slice. The read keeps its
// cache, so its result may mix data from two frames.
func (b *Backend) yieldIfDue() {
	if b.pacer != nil && b.pacer.ShouldYield(b.ctx) {
		b.yieldDuring(func() {})
	}
}

// yieldDuring lets the game and other clients run while fn does. Other transactions may use the
// backend meanwhile, so this transaction's context and cache are set aside and then restored.
func (b *Backend) yieldDuring(fn func()) {
	ctx := b.ctx
	cache := b.cache
	b.cache = nil

	err := b.pacer.Yield(ctx, fn)

	b.ctx = ctx
	b.cache = cache
	if cache != nil {
		cache.stale = true
	}
	must(err)
}

// NameComponent implements [backend.External]. A host's names are not a component.
func (*Backend) NameComponent() *column.Layout { return nil }

// Dependents implements [backend.External]. The next listing shows what else the game has despawned.
func (*Backend) Dependents(schema.Entity) []schema.Entity { return nil }

// Spawn implements [backend.External].
func (b *Backend) Spawn() schema.Entity {
	cache := b.ensureCache()
	id, err := b.game.Spawn(b.ctx)
	must(err)
	if existing := b.ids.Living(id); existing != 0 {
		journal.Fail("the game spawned %s, which exists already", b.ids.Format(existing))
	}

	e := b.ids.MarkAlive(id)
	b.spawned = append(b.spawned, e)
	if n, _ := column.Locate(e); n >= uint64(len(cache.rows)) {
		// The entity starts a new page. The page is left empty, because the components that the
		// game gave the entity must not show until after Commit.
		cache.rows = append(cache.rows, b.ids.Pages()[len(cache.rows):]...)
		cache.rows[n].Mask = column.Mask{}
	}
	return e
}
