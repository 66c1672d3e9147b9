package sqldb

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Rows are keyed by entity handle. With [backend.Sequential] ids, the handle is the id. With
// [backend.RankedIDs], the table ecsctl_ids maps handles to ids. It holds two ranges:
//
//   - The handles from 1 up to and including that of the first new entity.
//   - The unknown ids, which values refer to but no entity ever had. Each process gives those its
//     own handles, so the database numbers them separately, counting from [backend.Unissued].

// IDs implements [backend.Backend].
func (s *store) IDs() backend.IDs { return *s.ids.Load() }

// SetIDs implements [backend.IDSetter].
func (s *store) SetIDs(ids backend.IDs) { s.ids.Store(&ids) }

// isIssued reports whether e is a handle that the world gives to entities. Such a handle is the
// same in every process.
func isIssued(e schema.Entity) bool { return e&^backend.Rewound < backend.Unissued }

// encodeEntity returns the stored form of a reference to e. It registers an unknown id on first use.
func (s *store) encodeEntity(e schema.Entity) int64 {
	ranked, ok := s.IDs().(*backend.RankedIDs)
	if !ok || isIssued(e) {
		return int64(e)
	}
	id := ranked.ID(e)
	i := slices.Index(s.unknownIDs, id)
	if i < 0 {
		i = len(s.unknownIDs)
		s.unknownIDs = append(s.unknownIDs, id)
	}
	rewoundFlag := e & backend.Rewound
	return int64(rewoundFlag | (backend.Unissued + schema.Entity(i)))
}

// decodeEntity is the inverse of encodeEntity.
func (s *store) decodeEntity(stored int64) (schema.Entity, error) {
	e := schema.Entity(stored)
	ranked, ok := s.IDs().(*backend.RankedIDs)
	if !ok || isIssued(e) {
		return e, nil
	}
	i := (e &^ backend.Rewound) - backend.Unissued
	if i >= schema.Entity(len(s.unknownIDs)) {
		return 0, fmt.Errorf("ecsctl_ids does not list the entity %d", stored)
	}
	rewoundFlag := e & backend.Rewound
	return rewoundFlag | ranked.Handle(s.unknownIDs[i]), nil
}

// stageIDs buffers the edits to ecsctl_ids. It must run after the other tables have been written,
// because encoding their values may register unknown ids.
func (s *store) stageIDs() {
	ranked, isRanked := s.IDs().(*backend.RankedIDs)
	if s.IDs() != s.committed.ids {
		_, isSequential := s.IDs().(backend.Sequential)
		if !isRanked && !isSequential {
			s.check(fmt.Errorf("a database cannot keep ids in the style %q", s.IDs().Style()))
		}
		s.execOnce("DELETE FROM ecsctl_ids")
		s.idTable.reset()
		if isRanked {
			for e := schema.Entity(1); e <= ranked.Next(); e++ {
				s.stageID(e, ranked.Format(e))
			}
		}
	}
	for i := s.committed.numUnknownIDs; i < len(s.unknownIDs); i++ {
		handle := ranked.Handle(s.unknownIDs[i])
		s.stageID(backend.Unissued+schema.Entity(i), ranked.Format(handle))
	}
}

func (s *store) stageID(key schema.Entity, id string) {
	n, slot := column.Locate(key)
	s.idTable.Edit(n).Set(slot, column.Whole, id)
}

// restoreIDs undoes the current transaction's changes to the ids.
func (s *store) restoreIDs() {
	if s.IDs() != s.committed.ids {
		s.SetIDs(s.committed.ids)
		s.idTable.reset()
	}
	s.unknownIDs = s.unknownIDs[:min(s.committed.numUnknownIDs, len(s.unknownIDs))]
}

// loadIDs reads the unknown ids from ecsctl_ids. If idsChanged is set, it reads the entities' ids too.
func (s *store) loadIDs(style string, idsChanged bool) {
	s.unknownIDs = nil
	if style == (backend.Sequential{}).Style() {
		s.SetIDs(backend.Sequential{})
		return
	}
	format, ok := backend.IDFormatOf(style)
	if !ok {
		s.check(fmt.Errorf("unknown id style %q", style))
	}
	var firstKey int64
	if !idsChanged {
		firstKey = int64(backend.Unissued)
	}

	const query = "SELECT entity, id FROM ecsctl_ids WHERE entity >= ? ORDER BY entity"
	var (
		key       int64
		text      string
		entityIDs []uint64
		malformed bool
	)
	s.forEachRow(query, []any{firstKey}, []any{&key, &text}, func() {
		id, _, ok := format.Read(text)
		if !ok {
			malformed = true
		}
		if key >= int64(backend.Unissued) {
			s.unknownIDs = append(s.unknownIDs, id)
		} else {
			entityIDs = append(entityIDs, id)
		}
	})
	if malformed || (idsChanged && entityIDs == nil) {
		s.check(fmt.Errorf("ecsctl_ids does not hold ids in the style %q", style))
	}
	if idsChanged {
		// The last id is that of the first new entity.
		last := len(entityIDs) - 1
		s.SetIDs(backend.NewRankedIDs(format, entityIDs[:last], entityIDs[last]))
	}
}
