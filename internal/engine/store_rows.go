package engine

import (
	"maps"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file lets a screen read single entities of a session that has [Description.PullsRows].

const (
	// shownFor is how long after its last read an entity is expected to be read again.
	shownFor = time.Second
	// maxShown is the most entities that are remembered. It is several times what a screen shows.
	maxShown = 512
	// maxRowPulls is how often single rows are pulled in one snapshot. Later reads pull whole tables.
	maxRowPulls = 3
)

// ReadRow implements [backend.RowReader].
func (t *table) ReadRow(e schema.Entity) *column.Page {
	n, _ := column.Locate(e)
	s := t.store
	if !s.traits.FollowsRows || s.ingesting || !t.layout.External {
		return t.Page(n)
	}
	s.noteShown(e)
	if t.isStale() && !s.pullShown(e) {
		return t.Page(n)
	}
	return t.rows.Page(n)
}

// noteShown notes a read of e. A read of more entities than a screen shows is remembered only in part.
func (s *store) noteShown(e schema.Entity) {
	if _, known := s.shown[e]; known || len(s.shown) < maxShown {
		s.shown[e] = s.driver.snapshot.takenAt
	}
}

// pullShown brings e's rows up to date in every stale table, together with those of the other
// shown entities. It returns false if this snapshot has made too many such requests already.
func (s *store) pullShown(e schema.Entity) bool {
	snapshot := &s.driver.snapshot
	if snapshot.pulledEntities[e] {
		return true
	}
	if snapshot.rowPulls == maxRowPulls {
		return false
	}
	maps.DeleteFunc(s.shown, func(_ schema.Entity, readAt time.Time) bool { return snapshot.takenAt.Sub(readAt) > shownFor })

	rows := core.RowSet{Entities: []schema.Entity{e}}
	for other := range s.shown {
		if other != e && !snapshot.pulledEntities[other] {
			rows.Entities = append(rows.Entities, other)
		}
	}
	for name, t := range s.tables {
		if t.isStale() {
			rows.Components = append(rows.Components, name)
		}
	}
	s.driver.pullUntracked(s.ctx, Subscription{Rows: rows})

	snapshot.rowPulls++
	if snapshot.pulledEntities == nil {
		snapshot.pulledEntities = map[schema.Entity]bool{}
	}
	for _, pulled := range rows.Entities {
		snapshot.pulledEntities[pulled] = true
	}
	return true
}
