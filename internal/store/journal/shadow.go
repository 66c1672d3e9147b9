package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Shadow is a copy of some tables of a foreign world, as history last knew them.
// Comparing with it finds what the game has written. History may hold patches
// only to tables that are shadowed, since it must have no gaps.
type Shadow map[*column.Layout]map[uint64]*column.Page

// Coverage says how much of what happened an entry holds.
type Coverage uint8

// The coverages. Only the runs of a foreign game's systems have less than all.
const (
	CoversAll Coverage = iota
	CoversSome
	CoversNone
)

// IsExternal reports whether the game can change the table of l without a transaction.
func IsExternal(l *column.Layout) bool { return l.External || l == backend.Alive }

// Capture records in tx how the tables differ from their shadows, and brings
// those up to date. A table with no shadow gets one.
func (s Shadow) Capture(tx *Tx, layouts []*column.Layout) {
	var patches Patches
	for _, l := range layouts {
		old, known := s[l]
		now, t := make(map[uint64]*column.Page, len(old)), tx.store.current(l)
		for live := t.data.Seek(0); live != nil; live = t.data.Seek(live.N + 1) {
			was := old[live.N]
			rows := live.Diff(was)
			now[live.N] = was
			if was == nil || !rows.Empty() {
				now[live.N] = live.Copy(&live.Present)
			}
			if was == nil {
				was = column.NewPage(l, live.N)
			}
			if known && !rows.Empty() {
				patches = append(patches, Patch{rows, was.Subset(&rows), now[live.N].Subset(&rows)})
			}
		}
		for n, was := range old {
			if now[n] == nil && !was.Present.Empty() {
				patches = append(patches, Patch{was.Present, was, column.NewPage(l, n)})
			}
		}
		s[l] = now
	}
	if patches != nil {
		tx.records = append(tx.records, patches.sorted())
	}
}

// Layouts returns the tables that have a shadow.
func (s Shadow) Layouts() []*column.Layout { return slices.Collect(maps.Keys(s)) }

// ApplyEdit takes in e, an edit of ours that has just been committed. With adopt,
// the tables that it touched get shadows if they have none.
func (s Shadow) ApplyEdit(tx *Tx, e *Entry, adopt bool) {
	for p := range e.Patches() {
		l := p.Old.Layout
		switch {
		case s[l] != nil:
			delete(s[l], p.Old.N)
			if live := tx.store.current(l).data.Page(p.Old.N); live != nil {
				s[l][p.Old.N] = live.Copy(&live.Present)
			}
		case adopt && IsExternal(l):
			s.Capture(tx, []*column.Layout{l})
		}
	}
}

// Restrict returns e without its patches to the game's tables that have no shadow.
func (s Shadow) Restrict(e *Entry) *Entry {
	unknown := func(p Patch) bool { return IsExternal(p.Old.Layout) && s[p.Old.Layout] == nil }
	known := e
	for i, r := range e.Records {
		if patches, ok := r.(Patches); ok && slices.ContainsFunc(patches, unknown) {
			if known == e {
				known = new(*e)
				known.Records, known.whole = slices.Clone(e.Records), e
			}
			known.Records[i] = slices.DeleteFunc(slices.Clone(patches), unknown)
		}
	}
	if known != e {
		known.Coverage = max(known.Coverage, CoversSome)
		known.weigh()
	}
	return known
}

// Retain drops the shadows of all but the given tables, and takes what they covered out of history.
func (s Shadow) Retain(layouts []*column.Layout, h *History) {
	before := len(s)
	maps.DeleteFunc(s, func(l *column.Layout, _ map[uint64]*column.Page) bool { return !slices.Contains(layouts, l) })
	if len(s) == before {
		return
	}
	for i, e := range h.entries {
		h.entries[i] = s.Restrict(e)
		h.bytes += h.entries[i].bytes - e.bytes
	}
}
