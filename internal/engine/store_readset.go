package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxFollowed is the most entities that one read may follow. It is more than a screen shows, and a
// read that looks at still more counts as a scan.
const maxFollowed = 160

// readTracker collects the [ReadSet] of a transaction. A nil *readTracker collects nothing.
type readTracker struct {
	entities   map[schema.Entity]bool
	components []*column.Layout
	scanned    bool
}

// beginReadSet starts to track the current transaction, if that is a screen's read of a session
// that can read single entities.
func (s *store) beginReadSet() {
	s.reads = nil
	readsSingly := s.driver.fetcher != nil || s.traits.FollowsRows
	if !readsSingly || s.ingesting || !core.InVisit(s.ctx) {
		return
	}
	s.reads = &readTracker{entities: map[schema.Entity]bool{}}
	// The reads of a screen share a cache. A pane that shows one entity must not fetch whole pages
	// because another pane has looked at many.
	clear(s.cache().singleReads)
}

// endReadSet passes on what the current transaction has read.
func (s *store) endReadSet() {
	reads := s.reads
	if reads == nil {
		return
	}
	s.reads = nil

	set := ReadSet{Components: reads.components, Scanned: reads.scanned}
	if len(reads.entities) > maxFollowed {
		set.Scanned = true
	} else {
		set.Entities = slices.Collect(maps.Keys(reads.entities))
	}
	if s.driver.fetcher == nil {
		s.noteShown(set.Entities)
		return
	}
	if set.Scanned {
		core.ReportAge(s.ctx, time.Since(s.driver.snapshot.takenAt)) // This is the age of the list of entities.
	}
	s.driver.fetcher.Follow(s.ctx, set)
}

func (r *readTracker) addEntity(e schema.Entity) {
	if r != nil && len(r.entities) <= maxFollowed {
		r.entities[e] = true
	}
}

func (r *readTracker) addComponent(l *column.Layout) {
	if r != nil && !slices.Contains(r.components, l) {
		r.components = append(r.components, l)
	}
}

// addScan records a pass over all the entities that reads the values of some components.
func (r *readTracker) addScan(components []*column.Layout) {
	if r == nil {
		return
	}
	r.scanned = true
	for _, l := range components {
		r.addComponent(l)
	}
}
