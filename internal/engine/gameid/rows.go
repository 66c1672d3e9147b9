package gameid

import (
	"iter"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Rows lists the living entities of one page.
type Rows struct {
	Mask column.Mask
	IDs  *[column.PageSize]uint64 // by slot
	// Stale is set if the game has run since the entities were listed, so some may be dead.
	Stale bool
	// Cache is for a reader of the game to keep what it learns about these rows between its calls.
	Cache any
}

// All yields each slot with its id.
func (r *Rows) All() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for slot := range r.Mask.Slots() {
			if !yield(slot, r.IDs[slot]) {
				return
			}
		}
	}
}
