package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file lets a screen read single entities of a session that has [Description.PullsRows]. Each
// snapshot brings the rows of the entities that the screen has read lately.

const (
	// shownFor is how long after its last read an entity is expected to be read again.
	shownFor = time.Second
	// maxEntityPulls is how many entities one snapshot pulls one at a time. Later reads pull whole tables.
	maxEntityPulls = 3
)

// ReadRow implements [backend.RowReader].
func (t *table) ReadRow(e schema.Entity) *column.Page {
	n, _ := column.Locate(e)
	s := t.store
	if !s.traits.FollowsRows || !t.layout.External {
		return t.Page(n)
	}
	s.reads.addEntity(e)
	if t.isStale() && !s.pullEntity(e) {
		return t.Page(n)
	}
	return t.rows.Page(n)
}

// noteShown remembers the entities that a screen has read, and forgets those that it no longer reads.
func (s *store) noteShown(entities []schema.Entity) {
	now := s.driver.snapshot.takenAt
	for _, e := range entities {
		s.shown[e] = now
	}
	maps.DeleteFunc(s.shown, func(_ schema.Entity, readAt time.Time) bool { return now.Sub(readAt) > shownFor })
}

// shownRows returns the rows of the shown entities in the tables that have no history.
func (s *store) shownRows() core.RowSet {
	if len(s.shown) == 0 {
		return core.RowSet{}
	}
	return core.RowSet{Components: s.untracked(), Entities: slices.Collect(maps.Keys(s.shown))}
}

// untracked returns the names of the engine's tables that have no history.
func (s *store) untracked() (names []string) {
	for name, t := range s.tables {
		if t.layout.External && !s.driver.history.has(t.layout) {
			names = append(names, name)
		}
	}
	return names
}

// pullEntity brings e's rows up to date. It returns false if this snapshot has made too many such requests already.
func (s *store) pullEntity(e schema.Entity) bool {
	snapshot := &s.driver.snapshot
	if slices.Contains(snapshot.pulledEntities, e) {
		return true
	}
	if snapshot.entityPulls == maxEntityPulls {
		return false
	}
	// A table that has been pulled whole must stay as the transaction has seen it.
	stale := slices.DeleteFunc(s.untracked(), func(name string) bool { return !s.tables[name].isStale() })
	s.driver.pullUntracked(s.ctx, Subscription{Rows: core.RowSet{Components: stale, Entities: []schema.Entity{e}}})
	snapshot.entityPulls++
	snapshot.pulledEntities = append(snapshot.pulledEntities, e)
	return true
}
