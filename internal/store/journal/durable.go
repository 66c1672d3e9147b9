package journal

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Durable is a backend that also stores the schema and [Meta], and that other processes may commit
// to. It reports a read failure by calling [Fail].
//
// Begin waits for other writers to finish, and does nothing if this process already holds the write
// lock. Rollback does nothing once the transaction has ended.
type Durable interface {
	backend.Backend
	// BeginRead is like Begin, for a read-only transaction. It may be nested in another
	// transaction.
	BeginRead(ctx context.Context) error
	// Reload is called after Begin or BeginRead. If another process has committed since this one
	// last looked, Reload updates m and returns all the tables in a non-nil map. A table whose
	// definition is unchanged keeps its layout.
	Reload(m *Meta) (map[*column.Layout]backend.Table, error)
	// StoreMeta makes the next Commit store m.
	StoreMeta(m Meta)
	// Redefine tells the backend that the table just created is a new definition of the table just
	// dropped.
	Redefine(dropped, created backend.Table)

	// SetIndex makes or drops an index, and reports whether that changed anything.
	// A path is the indexes of struct fields, outermost first.
	SetIndex(t backend.Table, path []int, on bool) (changed bool, err error)
	// Indexes returns the paths of the fields of t that have an index.
	Indexes(t backend.Table) (paths [][]int)
}

// SetIndex makes or drops the index of a field, and reports whether that changed anything.
func (tx *Tx) SetIndex(t *Table, path []int, on bool) (bool, error) {
	tx.mustBeWritable()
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
func (tx *Tx) Durable() bool { return tx.activeStore().Durable != nil }

// StoreMeta makes a [Durable] backend store m when it commits. The stored value includes the update
// to the random stream that [Tx.Commit] will make.
func (tx *Tx) StoreMeta(m Meta) {
	if d := tx.store.Durable; d != nil {
		tx.countDraws(&m)
		d.StoreMeta(m)
	}
}

// Reload loads what other processes have committed to a [Durable] backend, and reports whether
// there was anything new.
func (s *Store) Reload() (changed bool, err error) {
	meta := s.Meta
	stored, err := s.Durable.Reload(&meta)
	if stored == nil || err != nil {
		return false, err
	}
	if meta.NextID < s.Meta.NextID {
		s.NoteRewind(meta.NextID)
	}
	s.Meta = meta
	s.tables = slices.DeleteFunc(slices.Clone(s.tables), func(t *Table) bool {
		gone := stored[t.Layout] != t.data
		if gone {
			s.freeIndexes = append(s.freeIndexes, t.index)
			s.version++
		}
		return gone
	})
	for l, data := range stored {
		if s.tableOf(l) == nil {
			s.version++
			s.addTable(l, data)
		}
	}
	return true, nil
}
