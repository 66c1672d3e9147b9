package journal

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Past is a read-only view of a world as it was before some entry of its history.
//
// The view is lazy. It copies a page from the present when that page is first read, and applies the
// old values that history holds. It keeps those pages, so a short move costs only the patches that it
// crosses, and only for the pages that are read afterwards.
//
// A position counts entries from the first that the history ever held, so it stays valid when old
// entries are evicted.
type Past struct {
	// OneWay tells the view that it will only move backward, so it need not keep the newer values.
	OneWay bool

	history *History
	source  PastSource
	// revision is that of the history when the view was made.
	revision uint64
	// The entries from firstIndexed up to nextIndexed are in tables, names and redefinitions.
	firstIndexed, nextIndexed int64

	tables        map[*column.Layout]*pastTable
	names         nameIndex
	redefinitions []redefinitionAt

	position int64
	// store presents the view to transactions. It is replaced when the schema differs.
	store *Store
	// storeKey identifies the schema that store was built for.
	storeKey schemaKey
}

// PastSource connects a [Past] to the present for the length of one transaction.
type PastSource struct {
	// Present is an open transaction that has changed nothing.
	Present *Tx
	// Shadow, if it has a table, is read in place of the game's own copy of that table.
	Shadow Shadow
	// CheckRecorded returns an error if history lacks changes to a table since the given tick.
	CheckRecorded func(l *column.Layout, tick int64) error
}

type redefinitionAt struct {
	position int64
	from, to *column.Layout
}

type schemaKey struct {
	presentVersion uint64
	// redefinitionsBefore counts the redefinitions that precede the view's position.
	redefinitionsBefore int
}

// pastVersions numbers the schemas of past views, so that nothing that was compiled for one store
// seems valid for another.
var pastVersions atomic.Uint64

// WithPast calls fn with the view of h. The view is kept for the next call, until history has changed
// too much for it to be of use.
func (h *History) WithPast(source PastSource, fn func(*Past) error) error {
	// A game may run and serve other clients in the middle of a read, so the view is taken out of h.
	past := h.past
	h.past = nil
	if past == nil {
		past = &Past{
			history:      h,
			revision:     h.revision,
			firstIndexed: h.evicted,
			nextIndexed:  h.evicted,
			tables:       map[*column.Layout]*pastTable{},
		}
	}
	past.source = source
	past.OneWay = false

	err := Catch(func() error { return fn(past) })
	past.source = PastSource{}
	if past.revision == h.revision {
		h.past = past
	}
	return err
}

// DropPast frees the view that [History.WithPast] keeps.
func (h *History) DropPast() { h.past = nil }

// noteRewrite invalidates the view, because entries were changed or removed.
func (h *History) noteRewrite() {
	h.revision++
	h.past = nil
}

// noteEviction counts an evicted entry. It drops the view if that has missed the entry, or keeps
// many such entries alive.
func (h *History) noteEviction() {
	h.evicted++
	if h.past == nil {
		return
	}
	missedEntry := h.evicted > h.past.nextIndexed
	keepsManyAlive := h.evicted-h.past.firstIndexed > int64(len(h.entries)/4)
	if missedEntry || keepsManyAlive {
		h.past = nil
	}
}

// noteMerge tells the view that the idle entries from index i on are about to be replaced.
func (h *History) noteMerge(i int) {
	past := h.past
	h.noteRewrite()
	position := h.evicted + int64(i)
	if past == nil || past.names.end > position {
		return
	}
	for _, t := range past.tables {
		t.forgetFrom(position)
	}
	past.nextIndexed = min(past.nextIndexed, position)
	past.revision = h.revision
	h.past = past
}

// Begin moves the view to just before the entry with index i, and starts a read-only transaction
// there. If i is the number of entries, the transaction sees the present.
func (p *Past) Begin(ctx context.Context, i int) *Tx {
	p.moveTo(i)
	present := p.source.Present
	p.updateSchema(present.store)
	p.store.rewinds = present.store.rewinds
	p.store.Meta = present.Meta
	if i < len(p.history.entries) {
		p.store.Meta = p.history.entries[i].Before
	}
	tx := p.store.Begin(ctx, Author{}, ReadOnly)
	tx.DT = present.DT
	return tx
}

func (p *Past) moveTo(i int) {
	p.position = p.history.evicted + int64(i)
	p.catchUp()
}

// catchUp indexes the entries that are new. It fails if history no longer holds the view's position.
func (p *Past) catchUp() {
	h := p.history
	if p.revision != h.revision || p.position < h.evicted {
		Fail("history changed while it was being read")
	}
	p.nextIndexed = max(p.nextIndexed, h.evicted)
	for _, e := range h.entries[p.nextIndexed-h.evicted:] {
		if p.nextIndexed%1024 == 0 {
			p.source.Present.reserve(0)
		}
		for _, r := range e.Records {
			p.index(r)
		}
		p.nextIndexed++
	}
}

// index adds one record of the entry at nextIndexed.
func (p *Past) index(r Record) {
	switch r := r.(type) {
	case Patches:
		for len(r) > 0 {
			n := r.leadingRun()
			p.table(r[0].Old.Layout).addSpan(p.nextIndexed, r[:n])
			r = r[n:]
		}
	case NameChange:
		p.names.add(p.nextIndexed, r)
	case *Redefinition:
		// A component that ecsctl has only now discovered was in the game all along.
		if r.From == nil && r.To.External && !p.source.Present.Can(capability.FullHistory) {
			return
		}
		// To the tables, a redefinition removes every row of one layout and adds rows to another.
		p.redefinitions = append(p.redefinitions, redefinitionAt{p.nextIndexed, r.From, r.To})
		var removed, added Patches
		for _, page := range r.Old {
			removed = append(removed, Patch{Rows: page.Present, Old: page})
		}
		for _, page := range r.New {
			added = append(added, Patch{Rows: page.Present, Old: column.NewPage(r.To, page.N)})
		}
		p.index(removed)
		p.index(added)
	}
}

// leadingRun returns how many patches at the start of ps are to the same table.
func (ps Patches) leadingRun() int {
	layout := ps[0].Old.Layout
	if ps[len(ps)-1].Old.Layout == layout {
		return len(ps)
	}
	return slices.IndexFunc(ps, func(p Patch) bool { return p.Old.Layout != layout })
}

func (p *Past) table(l *column.Layout) *pastTable {
	t := p.tables[l]
	if t == nil {
		t = &pastTable{past: p, layout: l, pages: map[uint64]*pastPage{}}
		p.tables[l] = t
	}
	return t
}

// updateSchema gives the view's store the tables that existed at its position.
func (p *Past) updateSchema(present *Store) {
	before := countBefore(p.redefinitions, p.position, func(r redefinitionAt) int64 { return r.position })
	key := schemaKey{present.version, before}
	if p.store != nil && key == p.storeKey {
		return
	}

	layouts := map[*column.Layout]bool{}
	for _, t := range present.tables {
		layouts[t.Layout] = true
	}
	for _, r := range slices.Backward(p.redefinitions[before:]) {
		delete(layouts, r.to)
		if r.from != nil {
			layouts[r.from] = true
		}
	}

	p.storeKey = key
	p.store = NewStore(pastBackend{p})
	p.store.version = 1<<63 | pastVersions.Add(1)
	for l := range layouts {
		p.store.addTable(l, p.table(l))
	}
}

// countBefore returns how many items of a list that is sorted by position precede the given one.
func countBefore[T any](items []T, position int64, positionOf func(T) int64) int {
	i, _ := slices.BinarySearchFunc(items, position, func(item T, position int64) int {
		if positionOf(item) < position {
			return -1
		}
		return 1
	})
	return i
}

// Net returns the combined effect of the entries from index from up to index to, on the pages that want
// selects. Unlike [History.Net], it is cheap to call for one stretch of history after another.
func (p *Past) Net(from, to int, want func(l *column.Layout, n uint64) bool) Net {
	entries := p.history.entries[from:to]
	touched := map[pageKey]*column.Mask{}
	for _, entry := range entries {
		for patch := range entry.Patches() {
			key := pageKey{patch.Old.Layout, patch.Old.N}
			if !want(key.layout, key.n) {
				continue
			}
			if touched[key] == nil {
				touched[key] = new(column.Mask)
			}
			touched[key].Or(&patch.Rows)
		}
	}

	copyRows := func(key pageKey) *column.Page {
		if page := p.table(key.layout).pageAtPosition(key.n); page != nil {
			return page.Copy(touched[key])
		}
		return column.NewPage(key.layout, key.n)
	}
	var patches Patches
	p.moveTo(from)
	for key := range touched {
		patches = append(patches, Patch{Old: copyRows(key)})
	}
	p.moveTo(to)
	for j := range patches {
		patch := &patches[j]
		patch.New = copyRows(pageKey{patch.Old.Layout, patch.Old.N})
		patch.Rows = patch.Old.Diff(patch.New)
	}

	patches = slices.DeleteFunc(patches, func(patch Patch) bool { return patch.Rows.Empty() })
	return Net{Patches: patches.sorted(), NameChanges: netNameChanges(entries)}
}
