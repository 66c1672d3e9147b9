package journal

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/column"
)

// Durable is a backend that also stores the schema and [Meta], and that other
// processes may commit to. It reports a failure to read by [Fail].
//
// Begin waits for the other writers, and does nothing if this process has the
// turn already. Rollback does nothing once the transaction has ended.
type Durable interface {
	backend.Backend
	// BeginRead is Begin for a transaction that edits nothing. It may nest in another.
	BeginRead(ctx context.Context) error
	// Reload follows either. If what is stored is not what this process last
	// saw, it brings m up to date and returns every table, in a map that is not
	// nil. A table whose definition is unchanged keeps its layout.
	Reload(m *Meta) (map[*column.Layout]backend.Table, error)
	// Keep has Commit store m.
	Keep(m Meta)
	// Succeed says that a table just created is another, just dropped, redefined.
	Succeed(dropped, created backend.Table)
}

// Keep has a [Durable] backend store m, as [Tx.Commit] will leave it, when it commits.
func (tx *Tx) Keep(m Meta) {
	if d := tx.store.Durable; d != nil {
		tx.countDraws(&m)
		d.Keep(m)
	}
}

// Reload takes in what other processes have committed, and reports whether there was anything.
func (s *Store) Reload() (moved bool, err error) {
	meta := s.Meta
	stored, err := s.Durable.Reload(&meta)
	if stored == nil || err != nil {
		return false, err
	}
	if meta.NextID < s.Meta.NextID {
		s.Rewound(meta.NextID)
	}
	s.Meta = meta
	s.tables = slices.DeleteFunc(slices.Clone(s.tables), func(t *Table) bool {
		gone := stored[t.Layout] != t.data
		if gone {
			s.version++
		}
		return gone
	})
	for l, data := range stored {
		if s.current(l) == nil {
			s.version++
			s.add(l, data)
		}
	}
	return true, nil
}
