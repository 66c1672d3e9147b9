package journal

import (
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Shadow is a copy of some tables of an external world, as history last saw them. Comparing a table
// with its shadow finds what the game has written. History must have no gaps, so it may hold
// patches to a game's table only while that table has a shadow.
type Shadow map[*column.Layout]map[uint64]*column.Page

// Coverage says how much of a transaction's effect its entry records.
type Coverage uint8

// The levels of coverage. Only the runs of an external game's systems have less than CoversAll.
const (
	CoversAll Coverage = iota
	CoversSome
	CoversNone
)

// IsExternal reports whether the game can change the table of l without a transaction.
func IsExternal(l *column.Layout) bool { return l.External || l == backend.Alive }

// Capture records in tx how the given tables differ from their shadows, and updates the shadows.
// A table that has no shadow gets one, and nothing is recorded for it.
func (s Shadow) Capture(tx *Tx, layouts []*column.Layout) {
	defer tx.stopRecordingClock(time.Now())
	var patches Patches
	for _, l := range layouts {
		patches = s.captureTable(tx.store.tableOf(l), patches)
	}
	if overlaid, ok := tx.backend().(backend.Overlaid); ok {
		patches = withRemovedRows(patches, overlaid.RemovedRows())
	}
	if patches != nil {
		tx.records = append(tx.records, patches.sorted())
	}
}

// withRemovedRows adds patches for the run-time components of the entities that patches despawn.
func withRemovedRows(patches Patches, removed []*column.Page) Patches {
	for _, page := range removed {
		i := slices.IndexFunc(patches, func(p Patch) bool { return p.Old.Layout == backend.Alive && p.Old.N == page.N })
		if i < 0 {
			continue
		}
		rows := page.Present
		rows.And(&patches[i].Old.Present)
		if !rows.Empty() {
			patches = append(patches, Patch{Rows: rows, Old: page.Copy(&rows), New: column.NewPage(page.Layout, page.N)})
		}
	}
	return patches
}

// captureTable updates the shadow of t, and appends the differences to patches.
func (s Shadow) captureTable(t *Table, patches Patches) Patches {
	old, hadShadow := s[t.Layout]
	now := make(map[uint64]*column.Page, len(old))
	for live := t.data.Seek(0); live != nil; live = t.data.Seek(live.N + 1) {
		was := old[live.N]
		rows := live.Diff(was)
		now[live.N] = was
		if was == nil || !rows.Empty() {
			now[live.N] = live.Copy(&live.Present)
		}
		if was == nil {
			was = column.NewPage(t.Layout, live.N)
		}
		if hadShadow && !rows.Empty() {
			patches = append(patches, Patch{Rows: rows, Old: was.Subset(&rows), New: now[live.N].Subset(&rows)})
		}
	}

	// A page that the game no longer has lost all its rows.
	for n, was := range old {
		if now[n] == nil && !was.Present.Empty() {
			patches = append(patches, Patch{Rows: was.Present, Old: was, New: column.NewPage(t.Layout, n)})
		}
	}
	s[t.Layout] = now
	return patches
}

// Layouts returns the tables that have a shadow.
func (s Shadow) Layouts() []*column.Layout { return slices.Collect(maps.Keys(s)) }

// ApplyEdit updates the shadows for e, a transaction that has just been committed, so that the next
// Capture does not attribute its changes to the game. With addShadows, each external table that e
// touched gets a shadow if it has none.
func (s Shadow) ApplyEdit(tx *Tx, e *Entry, addShadows bool) {
	for p := range e.Patches() {
		l := p.Old.Layout
		switch {
		case s[l] != nil:
			delete(s[l], p.Old.N)
			if live := tx.store.tableOf(l).data.Page(p.Old.N); live != nil {
				s[l][p.Old.N] = live.Copy(&live.Present)
			}
		case addShadows && IsExternal(l):
			s.Capture(tx, []*column.Layout{l})
		}
	}
}

// Page returns page n of the shadow of l, or nil.
func (s Shadow) Page(l *column.Layout, n uint64) *column.Page { return s[l][n] }
