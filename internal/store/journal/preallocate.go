package journal

import (
	"runtime"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// minPreallocatedPages is the number of snapshots in an entry from which a goroutine is worth starting.
const minPreallocatedPages = 16

// preallocating is set while the goroutine of [History.Preallocate] runs.
var preallocating atomic.Bool

// Preallocate readies the memory for another system run like that of e, on a goroutine of its own.
//
// A full history reuses the snapshots of the entries that it drops. Until then every snapshot is new
// memory, and the page faults would cost the game several times as much as the copy does.
func (h *History) Preallocate(e *Entry) {
	isGrowing := h.bytes+e.bytes <= h.limit
	if !isGrowing || len(e.borrowed) < minPreallocatedPages || runtime.GOMAXPROCS(0) == 1 {
		return
	}
	if !preallocating.CompareAndSwap(false, true) {
		return
	}
	layouts := make([]*column.Layout, len(e.borrowed))
	for i, p := range e.borrowed {
		layouts[i] = p.Layout
	}
	go func() {
		defer preallocating.Store(false)
		for _, l := range layouts {
			l.PreallocateSnapshot()
		}
	}()
}
