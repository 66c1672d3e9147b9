package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Net is the combined effect of some entries, with old and new values. It leaves
// out components that have since been redefined.
type Net struct {
	Patches     Patches
	NameChanges []NameChange
}

// Net returns the combined effect of the entries from index i up to, but not including, j.
func (h *History) Net(tx *Tx, i, j int) Net { return tx.net(h.entries[i:j], h.entries[j:]) }

// Net returns the effect of e, the entry just committed.
func (tx *Tx) Net(e *Entry) Net {
	if patches, ok := e.completePatches(); ok {
		// Use the recorded new values, because an external game may have changed its data since.
		return Net{Patches: patches}
	}
	return tx.net([]*Entry{e}, nil)
}

// completePatches returns e's patches if they are its only record and they include the new values.
func (e *Entry) completePatches() (Patches, bool) {
	if len(e.Records) != 1 {
		return nil, false
	}
	patches, ok := e.Records[0].(Patches)
	return patches, ok && len(patches) > 0 && patches[0].New != nil
}

// net returns the combined effect of entries. later holds all the entries that follow them. net
// copies the current pages and reverts later to get the new values, then reverts entries to get the
// old values.
func (tx *Tx) net(entries, later []*Entry) Net {
	pages := map[pageKey]*column.Page{}
	for _, e := range entries {
		for p := range e.Patches() {
			key := pageKey{p.Old.Layout, p.Old.N}
			if t := tx.store.tableOf(key.layout); t != nil && pages[key] == nil {
				pages[key] = t.scratchPage(key.n)
			}
		}
	}

	revertPages(pages, later)
	after := make(map[pageKey]*column.Page, len(pages))
	for key, p := range pages {
		after[key] = p.Copy(&p.Present)
	}

	revertPages(pages, entries)
	var patches Patches
	for key, before := range pages {
		if rows := before.Diff(after[key]); !rows.Empty() {
			patches = append(patches, Patch{Rows: rows, Old: before.Copy(&rows), New: after[key].Subset(&rows)})
		}
		before.Pack() // Packing returns the dense vectors to their pool.
	}
	return Net{Patches: patches.sorted(), NameChanges: netNameChanges(entries)}
}

// netNameChanges returns one change for each entity whose name differs after entries, in id order.
func netNameChanges(entries []*Entry) (changes []NameChange) {
	byEntity := map[schema.Entity]NameChange{}
	for _, e := range entries {
		for _, r := range e.Records {
			if n, ok := r.(NameChange); ok {
				if first, seen := byEntity[n.Entity]; seen {
					n.Old = first.Old
				}
				byEntity[n.Entity] = n
			}
		}
	}
	for _, e := range slices.Sorted(maps.Keys(byEntity)) {
		if n := byEntity[e]; n.Old != n.New {
			changes = append(changes, n)
		}
	}
	return changes
}

// revertPages applies the old values in entries to the given scratch pages, newest entry first.
func revertPages(pages map[pageKey]*column.Page, entries []*Entry) {
	for _, e := range slices.Backward(entries) {
		for _, r := range slices.Backward(e.Records) {
			patches, _ := r.(Patches)
			for i := range patches {
				if page := pages[pageKey{patches[i].Old.Layout, patches[i].Old.N}]; page != nil {
					page.Restore(patches[i].Old, patches[i].Rows)
				}
			}
		}
	}
}
