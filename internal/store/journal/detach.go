package journal

import "slices"

// Detach returns the entries, oldest first, for a reader that will not hold the world's lock.
// [History.Recycle] never empties them, so their memory is left to the garbage collector.
func (h *History) Detach() []*Entry {
	for _, e := range h.entries {
		e.borrowed = nil
	}
	return slices.Clone(h.entries)
}
