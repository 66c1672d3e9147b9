package engine

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
	"github.com/ecsctl/ecsctl/schema"
)

// store is the backend of a [Driver]'s world. It keeps the mirror in a paged store, pulls a stale
// table when a transaction first reads it, and sends a transaction's edits to the session at Commit.
type store struct {
	backend.Names
	driver *Driver
	data   *paged.Store
	traits backend.Traits

	entities *table
	tables   map[string]*table
	// lastHandle is the highest handle that has been seen, for an engine whose handles are its ids.
	lastHandle schema.Entity

	// shown has the entities that a screen reads one at a time, so that one request can pull them
	// all. It says when the last snapshot that read each was taken.
	shown map[schema.Entity]time.Time

	// nameComponent and parentComponent are those of the [Description].
	nameComponent   *column.Layout
	parentComponent *column.Layout

	// The remaining fields belong to the current transaction.
	ctx       context.Context
	ingesting bool
	// applyingDelta is like ingesting, but is not set for the watches and breakpoints that then read the world.
	applyingDelta bool
	staged        stagedEdits
	warnings      []string
	reads         *readTracker
}

var _ backend.External = (*store)(nil)

func newStore(d *Driver, description Description, capabilities capability.Set) *store {
	data := paged.New()
	if description.IDs != nil {
		data.SetIDs(description.IDs)
	}
	s := &store{
		Names:           data,
		driver:          d,
		data:            data,
		tables:          map[string]*table{},
		shown:           map[schema.Entity]time.Time{},
		nameComponent:   description.NameComponent,
		parentComponent: description.ParentComponent,
		traits: backend.Traits{
			Name:         description.Name,
			Sequential:   true,
			Capabilities: capabilities,
			PausedClock:  description.PausedClock,
			Language:     description.Language,
			FollowsRows:  description.PullsRows,
		},
	}
	s.entities = &table{store: s, layout: backend.Alive, rows: data.Entities()}
	if s.nameComponent != nil {
		s.Names = newComponentNames(s)
	}
	return s
}

// layouts returns the layouts of all components and resources, in no order.
func (s *store) layouts() []*column.Layout {
	layouts := make([]*column.Layout, 0, len(s.tables)+1)
	for _, t := range s.tables {
		layouts = append(layouts, t.layout)
	}
	return layouts
}

// userDefined returns the names of the components and resources that were defined at run time.
func (s *store) userDefined() (names []string) {
	for name, t := range s.tables {
		if !t.layout.External {
			names = append(names, name)
		}
	}
	return names
}

// tableOf returns the table of l. It returns nil if l is nil, or is not defined.
func (s *store) tableOf(l *column.Layout) *table {
	if l == nil {
		return nil
	}
	return s.tables[l.Name]
}

// isShared reports whether the engine must be told of the current transaction's edits to l.
func (s *store) isShared(l *column.Layout) bool {
	return !s.ingesting && (journal.IsExternal(l) || s.traits.Capabilities.Can(capability.ShareComponents))
}

func (s *store) Traits() backend.Traits { return s.traits }

func (s *store) IDs() backend.IDs { return s.data.IDs() }

func (s *store) Begin(ctx context.Context) error {
	s.ctx = ctx
	s.ingesting = isIngest(ctx)
	s.warnings = nil
	s.beginReadSet()
	return nil
}

func (s *store) Commit() error {
	if err := s.sendEdits(); err != nil {
		return err
	}
	s.applyingDelta = false
	s.Rollback()
	return nil
}

func (s *store) Rollback() {
	s.endReadSet()
	s.despawnUnused() // If the game refuses a despawn, it is left with an empty entity.
	s.staged = stagedEdits{}
	s.data.Pack()
}

func (s *store) Entities() backend.Table { return s.entities }

func (s *store) Create(l *column.Layout) backend.Table {
	t := &table{store: s, layout: l, rows: s.data.Create(l)}
	s.tables[l.Name] = t
	s.driver.history.noteDefined(l)
	if s.isShared(l) {
		s.staged.define(l)
	}
	if s.driver.fetcher != nil && l.External && !l.Resource {
		return lazyTable{t}
	}
	return t
}

func (s *store) Drop(dropped backend.Table) {
	t, ok := dropped.(*table)
	if !ok {
		t = dropped.(lazyTable).table
	}
	s.data.Drop(t.rows)
	delete(s.tables, t.layout.Name)
	if s.isShared(t.layout) {
		s.staged.undefine(t)
	}
}

// Scan pulls all that the scan needs in one request.
func (s *store) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	if s.driver.fetcher != nil {
		return s.scanSelected(scan, yield)
	}
	var used []*table
	unwrap := func(tables []backend.Table) []backend.Table {
		rows := make([]backend.Table, len(tables))
		for i, t := range tables {
			used = append(used, t.(*table))
			rows[i] = t.(*table).rows
		}
		return rows
	}
	scan.All = unwrap(scan.All)
	scan.Any = unwrap(scan.Any)
	scan.Read = unwrap(scan.Read)
	s.driver.pullStale(s.ctx, used...)
	return s.data.Scan(scan, yield)
}

// Spawn returns a new handle. The engine makes the entity at Commit, unless it is a [BatchWriter].
func (s *store) Spawn() schema.Entity {
	if err := s.traits.Capabilities.Require(capability.Spawn); err != nil {
		journal.Fail("%w", err)
	}
	if s.driver.batchWriter != nil {
		return s.spawnAhead()
	}
	if ids, ok := s.IDs().(Spawner); ok {
		return ids.NewHandle()
	}
	alive := s.entities.rows
	n, _ := column.Locate(s.lastHandle)
	for p := alive.Seek(n); p != nil; p = alive.Seek(p.N + 1) {
		for slot := range p.Present.Slots() {
			s.lastHandle = max(s.lastHandle, column.EntityAt(p.N, slot))
		}
	}
	s.lastHandle++
	return s.lastHandle
}

// Layouts returns none, because deltas define the engine's components.
func (*store) Layouts() []*column.Layout { return nil }

func (s *store) Invalidate() { s.driver.snapshot.outdated = true }

func (s *store) Warnings() []string { return s.warnings }

// table is a table of the mirror that pulls its rows if they are stale.
type table struct {
	store  *store
	layout *column.Layout
	rows   backend.Table
	// pulledIn is the number of the snapshot in which the table was last pulled.
	pulledIn uint64
}

func (t *table) isStale() bool {
	d := t.store.driver
	if d.fetcher != nil || t.store.ingesting {
		return false
	}
	return t.layout.External && t.pulledIn != d.snapshot.number && !d.history.has(t.layout)
}

func (t *table) current() backend.Table {
	if t.isFetched() {
		return fetchedRows{t}
	}
	if t.isStale() {
		t.store.driver.pullStale(t.store.ctx, t)
	}
	return t.rows
}

func (t *table) Len() int { return t.current().Len() }

func (t *table) Page(n uint64) *column.Page { return t.current().Page(n) }

func (t *table) Seek(n uint64) *column.Page { return t.current().Seek(n) }

func (t *table) Edit(n uint64) *column.Page {
	p := t.current().Edit(n)
	if t.store.isShared(t.layout) {
		t.store.staged.edit(p)
	}
	return p
}

// storePages implements [pages] with no transaction, for the rows of tables that have no history.
type storePages struct{ store *store }

func (p storePages) table(l *column.Layout) backend.Table {
	if l == backend.Alive {
		return p.store.entities.rows
	}
	return p.store.tables[l.Name].rows
}

func (p storePages) layout(name string) *column.Layout { return p.store.tables[name].layout }

// page returns the living entities as the engine knows them, without the transaction's own edits.
func (p storePages) page(l *column.Layout, n uint64) *column.Page {
	if before := p.store.staged.before[pageKey{l, n}]; before != nil {
		return before
	}
	return p.table(l).Page(n)
}

func (p storePages) seek(l *column.Layout, n uint64) (uint64, bool) {
	if page := p.table(l).Seek(n); page != nil {
		return page.N, true
	}
	return 0, false
}

func (p storePages) edit(l *column.Layout, n uint64) *column.Page { return p.table(l).Edit(n) }

// restore skips the entities that a sampled game has spawned since the snapshot began.
func (p storePages) restore(src *column.Page, rows column.Mask) {
	if !src.Layout.Resource {
		rows.And(p.page(backend.Alive, src.N).Rows())
	}
	p.edit(src.Layout, src.N).Restore(src, rows)
}
