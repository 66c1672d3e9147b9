package sqldb

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Rows are keyed by handle. In a world with [backend.Listed] ids, ecsctl_ids
// spells the handles up to that of the first new entity, and the strays: ids
// that the world never had, which each process gives handles of its own.

// IDs implements [backend.Backend].
func (s *store) IDs() backend.IDs { return *s.ids.Load() }

// SetIDs implements [backend.Restyler].
func (s *store) SetIDs(ids backend.IDs) { s.ids.Store(&ids) }

func (s *store) storedHandle(e schema.Entity) int64 {
	listed, ok := s.IDs().(*backend.RankedIDs)
	if !ok || e&^backend.Rewound < backend.Unissued {
		return int64(e)
	}
	id := listed.ID(e)
	i := slices.Index(s.strays, id)
	if i < 0 {
		i, s.strays = len(s.strays), append(s.strays, id)
	}
	return int64(e&backend.Rewound | backend.Unissued + schema.Entity(i))
}

func (s *store) handle(stored int64) (schema.Entity, error) {
	e := schema.Entity(stored)
	listed, ok := s.IDs().(*backend.RankedIDs)
	if !ok || e&^backend.Rewound < backend.Unissued {
		return e, nil
	}
	if i := e&^backend.Rewound - backend.Unissued; i < schema.Entity(len(s.strays)) {
		return e&backend.Rewound | listed.Handle(s.strays[i]), nil
	}
	return 0, fmt.Errorf("ecsctl_ids does not list the entity %d", stored)
}

// stageIDs edits ecsctl_ids, once the values that may hold strays have been written.
func (s *store) stageIDs() {
	put := func(e schema.Entity, id string) {
		n, slot := column.Locate(e)
		s.listed.Edit(n).Set(slot, column.Whole, id)
	}
	listed, ok := s.IDs().(*backend.RankedIDs)
	if s.IDs() != s.saved.ids {
		if _, sequential := s.IDs().(backend.Sequential); !ok && !sequential {
			s.must(fmt.Errorf("a database cannot keep ids in the style %q", s.IDs().Style()))
		}
		s.once("DELETE FROM ecsctl_ids")
		s.listed.forget()
		for e := schema.Entity(1); ok && e <= listed.Next(); e++ {
			put(e, listed.Format(e))
		}
	}
	for i := s.saved.strays; i < len(s.strays); i++ {
		put(backend.Unissued+schema.Entity(i), listed.Format(listed.Handle(s.strays[i])))
	}
}

// loadIDs reads the strays and, if the ids have been restyled, the rest.
func (s *store) loadIDs(style string, restyled bool) {
	s.strays = nil
	if style == (backend.Sequential{}).Style() {
		s.SetIDs(backend.Sequential{})
		return
	}
	spelling, ok := backend.IDFormatOf(style)
	if !ok {
		s.must(fmt.Errorf("unknown id style %q", style))
	}
	var (
		from, handle int64
		text         string
		known        []uint64
	)
	if !restyled {
		from = int64(backend.Unissued)
	}
	s.each("SELECT entity, id FROM ecsctl_ids WHERE entity >= ? ORDER BY entity", []any{from}, []any{&handle, &text}, func() {
		id, _, good := spelling.Read(text)
		ok = ok && good
		if handle >= int64(backend.Unissued) {
			s.strays = append(s.strays, id)
		} else {
			known = append(known, id)
		}
	})
	if !ok || (restyled && known == nil) {
		s.must(fmt.Errorf("ecsctl_ids does not hold ids in the style %q", style))
	}
	last := len(known) - 1
	if restyled {
		s.SetIDs(backend.NewRankedIDs(spelling, known[:last], known[last]))
	}
}
