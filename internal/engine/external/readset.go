package external

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/schema"
)

// ReadSet describes what one read of a screen has looked at in an out-of-process game.
type ReadSet struct {
	// IDs lists the entities that were read one at a time, such as the rows on the screen.
	IDs []uint64
	// Components lists the components whose values were read.
	Components []int
	// Scanned is set if the result depends on entities that are not in IDs.
	Scanned bool
}

// readTracker collects the [ReadSet] of a transaction. A nil *readTracker collects nothing.
type readTracker struct {
	entities   map[schema.Entity]bool
	components []int
	scanned    bool
}

// beginReadSet starts to track the current transaction, if that is a read of a screen.
func (b *Backend) beginReadSet() {
	b.reads = nil
	if b.outOfProcess != nil && core.InVisit(b.ctx) {
		b.reads = &readTracker{entities: map[schema.Entity]bool{}}
	}
}

// endReadSet tells the game what the current transaction has read.
func (b *Backend) endReadSet() {
	reads := b.reads
	if reads == nil {
		return
	}
	b.reads = nil

	set := ReadSet{Components: reads.components, Scanned: reads.scanned}
	if len(reads.entities) > maxSingleRows {
		set.Scanned = true
		clear(reads.entities)
	}
	for e := range reads.entities {
		if id, ok := b.ids.ID(e); ok {
			set.IDs = append(set.IDs, id)
		}
	}
	b.outOfProcess.Follow(b.ctx, set)
}

func (r *readTracker) addEntity(e schema.Entity) {
	if r != nil && len(r.entities) <= maxSingleRows {
		r.entities[e] = true
	}
}

func (r *readTracker) addComponent(c int) {
	if r != nil && !slices.Contains(r.components, c) {
		r.components = append(r.components, c)
	}
}

// addScan records a pass over all the entities that reads the values of some components.
func (r *readTracker) addScan(components []int) {
	if r == nil {
		return
	}
	r.scanned = true
	for _, c := range components {
		r.addComponent(c)
	}
}
