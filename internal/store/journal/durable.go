package journal

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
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
	// StoreMeta has Commit store m.
	StoreMeta(m Meta)
	// Redefine says that a table just created is another, just dropped, redefined.
	Redefine(dropped, created backend.Table)

	// SetIndex makes or drops an index, and reports whether that changed anything.
	// A path is the indexes of struct fields, outermost first.
	SetIndex(t backend.Table, path []int, on bool) (changed bool, err error)
	Indexes(t backend.Table) (paths [][]int)
}

// Part returns a page n of t that is right for the given rows, and may lack the others.
func (tx *Tx) Part(t *Table, n uint64, rows *column.Mask) *column.Page {
	return tx.part(t, n, rows, column.Whole)
}

func (tx *Tx) part(t *Table, n uint64, rows *column.Mask, field int) *column.Page {
	if sparse, ok := t.data.(backend.Sparse); ok && tx.mode == ReadOnly {
		tx.cursor(t)
		return sparse.Part(n, *rows, field)
	}
	return tx.Page(t, n)
}

// pageWith is Part for one field of one slot.
func (tx *Tx) pageWith(t *Table, n uint64, slot, field int) *column.Page {
	if tx.mode != ReadOnly || t.store.Durable == nil {
		return tx.Page(t, n)
	}
	var row column.Mask
	row.Add(slot)
	return tx.part(t, n, &row, field)
}

// SetIndex makes or drops the index of a field, and reports whether that changed anything.
func (tx *Tx) SetIndex(t *Table, path []int, on bool) (bool, error) {
	tx.mustWrite()
	return tx.store.Durable.SetIndex(t.data, path, on)
}

// Indexes returns the paths of the fields of t that have an index.
func (tx *Tx) Indexes(t *Table) [][]int {
	if d := tx.store.Durable; d != nil {
		return d.Indexes(t.data)
	}
	return nil
}

// Durable reports whether the world is in a database.
func (tx *Tx) Durable() bool { return tx.live().Durable != nil }

// StoreMeta has a [Durable] backend store m, as [Tx.Commit] will leave it, when it commits.
func (tx *Tx) StoreMeta(m Meta) {
	if d := tx.store.Durable; d != nil {
		tx.countDraws(&m)
		d.StoreMeta(m)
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
