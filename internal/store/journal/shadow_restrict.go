package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// History cannot rewind a table that has no shadow, so it gives up the patches to that table. The
// newest of them stay in their entries as loose patches, which only [History.TraceLoose] reads.
// A loose patch has both its old and its new values, so a gap after it does no harm.

// maxLooseBytes limits the loose patches that one call to [Shadow.Restrict] or [Shadow.Retain] keeps.
const maxLooseBytes = 1 << 20

// PageReader returns page n of a table as history last saw it, or nil.
type PageReader func(l *column.Layout, n uint64) *column.Page

// Restrict returns e without its patches to external tables that have no shadow. It does not modify
// e.
func (s Shadow) Restrict(e *Entry) *Entry { return s.restrict(e, &looseKeeper{}) }

// Retain drops the shadows of all but the given tables, and removes the patches to the dropped
// tables from history.
func (s Shadow) Retain(layouts []*column.Layout, h *History, present PageReader) {
	isDropped := func(l *column.Layout, _ map[uint64]*column.Page) bool { return !slices.Contains(layouts, l) }
	dropsAny := false
	for l := range s {
		dropsAny = dropsAny || isDropped(l, nil)
	}
	if !dropsAny {
		return
	}

	// The keeper may read the dropped shadows, so they are deleted last.
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, isDropped)
	keeper := &looseKeeper{present: present, pages: map[loosePageKey]*column.Page{}}
	h.noteRewrite()
	for i, e := range slices.Backward(h.entries) {
		h.entries[i] = kept.restrict(e, keeper)
		h.bytes += h.entries[i].bytes - e.bytes
	}
	maps.DeleteFunc(s, isDropped)
}

func (s Shadow) restrict(e *Entry, keeper *looseKeeper) *Entry {
	unshadowed := func(p Patch) bool { return IsExternal(p.Old.Layout) && s[p.Old.Layout] == nil }
	restricted := e
	for i, r := range slices.Backward(e.Records) {
		patches, _ := r.(Patches)
		if !slices.ContainsFunc(patches, unshadowed) {
			continue
		}
		if restricted == e {
			restricted = new(*e)
			restricted.Records = slices.Clone(e.Records)
			restricted.loose = slices.Clip(e.loose)
			restricted.original = e
		}
		for _, p := range patches {
			if unshadowed(p) {
				restricted.loose = keeper.keep(restricted.loose, p)
			}
		}
		restricted.Records[i] = slices.DeleteFunc(slices.Clone(patches), unshadowed)
	}
	if restricted != e {
		restricted.Coverage = max(restricted.Coverage, CoversSome)
		restricted.estimateBytes()
	}
	return restricted
}

// looseKeeper turns patches into loose patches. It must be given them newest first.
type looseKeeper struct {
	// present supplies the new values that a patch lacks. If it is nil, such a patch is not kept.
	present PageReader
	// pages holds each page as it was before the patches that have been seen.
	pages map[loosePageKey]*column.Page
	bytes int
}

type loosePageKey struct {
	layout *column.Layout
	n      uint64
}

// keep appends p to loose, with its new values, unless [maxLooseBytes] has been reached.
func (k *looseKeeper) keep(loose Patches, p Patch) Patches {
	if k.bytes >= maxLooseBytes {
		return loose
	}
	if k.present != nil {
		key := loosePageKey{p.Old.Layout, p.Old.N}
		if k.pages[key] == nil {
			k.pages[key] = denseCopy(key.layout, key.n, k.present(key.layout, key.n))
		}
		if p.New == nil {
			p.New = k.pages[key].Copy(&p.Rows)
		}
		k.pages[key].Restore(p.Old, p.Rows)
	}
	if p.New == nil {
		return loose
	}
	k.bytes += Patches{p}.estimateBytes()
	return append(loose, p)
}
