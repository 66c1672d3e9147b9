package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// History cannot rewind a table that has no shadow, so it gives up the patches to that table. The
// newest of them stay in their entries as leftovers, which only [History.TraceLeftovers] reads.
// A leftover has both its old and its new values, so a gap after it does no harm.

// maxLeftoverBytes limits the leftovers that one call to [Shadow.Restrict] or [Shadow.Retain] keeps.
// Users' edits and all other changes each have this much room, so that systems cannot crowd out an edit.
const maxLeftoverBytes = 1 << 20

// PageReader returns page n of a table as history last saw it, or nil.
type PageReader func(l *column.Layout, n uint64) *column.Page

// Restrict returns e without its patches to external tables that have no shadow. It does not modify
// e.
func (s Shadow) Restrict(e *Entry) *Entry { return s.restrict(e, &leftoverKeeper{}) }

// Retain drops the shadows of all but the given tables, and removes the patches to the dropped
// tables from history.
func (s Shadow) Retain(layouts []*column.Layout, h *History, present PageReader) {
	var dropped []*column.Layout
	for l := range s {
		if !slices.Contains(layouts, l) {
			dropped = append(dropped, l)
		}
	}
	if dropped == nil {
		return
	}
	isDropped := func(l *column.Layout, _ map[uint64]*column.Page) bool { return slices.Contains(dropped, l) }

	// The keeper may read the dropped shadows, so they are deleted last.
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, isDropped)
	keeper := &leftoverKeeper{present: present, pages: map[pageKey]*column.Page{}}
	h.noteRewrite()
	for i, e := range slices.Backward(h.entries) {
		h.entries[i] = kept.restrict(e, keeper)
		h.bytes += h.entries[i].bytes - e.bytes
	}
	maps.DeleteFunc(s, isDropped)
}

func (s Shadow) restrict(e *Entry, keeper *leftoverKeeper) *Entry {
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
			restricted.leftovers = slices.Clip(e.leftovers)
			restricted.original = e
		}
		for _, p := range patches {
			if unshadowed(p) {
				keeper.keep(restricted, p)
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

// leftoverKeeper turns patches into leftovers. It must be given them newest first.
type leftoverKeeper struct {
	// present supplies the new values that a patch lacks. If it is nil, such a patch is not kept.
	present PageReader
	// pages holds each page as it was before the patches that have been seen.
	pages map[pageKey]*column.Page
	// editBytes is the size of the leftovers of users' edits, and otherBytes that of the rest.
	editBytes, otherBytes int
}

// keep adds p to the leftovers of e, with its new values, unless [maxLeftoverBytes] has been reached.
func (k *leftoverKeeper) keep(e *Entry, p Patch) {
	// An edit has its new values already, so the pages are needed only while other changes are kept.
	if k.present != nil && k.otherBytes < maxLeftoverBytes {
		p = k.withNewValues(p)
	}
	used := &k.otherBytes
	if e.Cause == ByUser {
		used = &k.editBytes
	}
	if p.New != nil && *used < maxLeftoverBytes {
		*used += Patches{p}.estimateBytes()
		e.leftovers = append(e.leftovers, p)
	}
}

// withNewValues returns p with its new values, and takes its page back to before p.
func (k *leftoverKeeper) withNewValues(p Patch) Patch {
	key := pageKey{p.Old.Layout, p.Old.N}
	if k.pages[key] == nil {
		k.pages[key] = denseCopy(key.layout, key.n, k.present(key.layout, key.n))
	}
	if p.New == nil {
		p.New = k.pages[key].Copy(&p.Rows)
	}
	k.pages[key].Restore(p.Old, p.Rows)
	return p
}
