package journal

import (
	"maps"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Before returns the shadow as it was before some entries, which must be the latest in history. It
// does not change s.
func (s Shadow) Before(entries []*Entry) Shadow {
	scratch := map[pageKey]*column.Page{}
	for _, e := range entries {
		for p := range e.Patches() {
			key := pageKey{p.Old.Layout, p.Old.N}
			if s[key.layout] == nil || scratch[key] != nil {
				continue
			}
			scratch[key] = column.NewPage(key.layout, key.n)
			scratch[key].Expand()
			if page := s[key.layout][key.n]; page != nil {
				scratch[key].Restore(page, page.Present)
			}
		}
	}
	revertPages(scratch, entries)

	earlier := Shadow{}
	for l, pages := range s {
		earlier[l] = maps.Clone(pages)
	}
	for key, page := range scratch {
		page.Pack()
		earlier[key.layout][key.n] = page
	}
	return earlier
}
