// Package journal reads and edits a backend in transactions that record what
// they replace. Those records are the one mechanism behind rollback, undo, step
// diffs, why, breakpoints, rewind and the change feed.
//
// Nothing here locks: the world does.
package journal

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Store is a backend with its schema and its committed [Meta].
type Store struct {
	Backend backend.Backend
	// External is Backend, if that is a game's own storage.
	External backend.External
	// Durable is Backend, if that is a database.
	Durable Durable
	Meta    Meta
	// Cores is how many goroutines a large scan may use.
	Cores int

	entities *Table
	tables   []*Table // by name; replaced, never changed
	indexes  int      // one more than the highest Table.index
	version  uint64
	// rewinds has, for each rewind so far, the first id that it took back.
	rewinds []schema.Entity
}

// Table is a component or resource of one store. It is good until the schema changes.
type Table struct {
	*column.Layout
	data  backend.Table
	lazy  backend.Lazy // data, if it is that
	store *Store
	index int // small, and unique in the store
}

// NewStore returns a store on an empty backend.
func NewStore(b backend.Backend) *Store {
	s := &Store{Backend: b, indexes: 1, Cores: 1}
	s.Meta.Rate, s.Meta.NextID = DefaultRate, 1
	s.External, _ = b.(backend.External)
	if s.External != nil {
		s.Meta.NextID = backend.Unissued
	}
	s.Durable, _ = b.(Durable)
	s.entities = &Table{Layout: backend.Alive, data: b.Entities(), store: s}
	return s
}

// Version changes whenever the schema does.
func (s *Store) Version() uint64 { return s.version }

// Tables returns the components and resources, by name. The caller must not change the slice.
func (s *Store) Tables() []*Table { return s.tables }

// Table returns the component or resource with exactly this name, or nil.
func (s *Store) Table(name string) *Table {
	if i, ok := s.find(name); ok {
		return s.tables[i]
	}
	return nil
}

func (s *Store) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s.tables, name, func(t *Table, name string) int { return cmp.Compare(t.Name, name) })
}

// current returns the table that has layout l now, or nil if l is out of date.
func (s *Store) current(l *column.Layout) *Table {
	if l == backend.Alive {
		return s.entities
	}
	if t := s.Table(l.Name); t != nil && t.Layout == l {
		return t
	}
	return nil
}

// swap drops the table of one layout and makes one of another, holding the given pages.
func (s *Store) swap(from, to *column.Layout, pages []*column.Page) {
	s.version++
	s.tables = slices.Clone(s.tables)
	var dropped backend.Table
	if from != nil {
		i, _ := s.find(from.Name)
		dropped = s.tables[i].data
		s.Backend.Drop(dropped)
		s.tables = slices.Delete(s.tables, i, i+1)
	}
	if to == nil {
		return
	}
	data := s.Backend.Create(to)
	s.add(to, data)
	if s.Durable != nil && from != nil {
		s.Durable.Redefine(dropped, data)
	}
	for _, p := range pages {
		data.Edit(p.N).Restore(p, p.Present)
	}
}

// add puts a table in s.tables, which the caller has copied.
func (s *Store) add(l *column.Layout, data backend.Table) {
	t := &Table{Layout: l, data: data, store: s, index: 1}
	t.lazy, _ = data.(backend.Lazy)
	for slices.ContainsFunc(s.tables, func(other *Table) bool { return other.index == t.index }) {
		t.index++
	}
	s.indexes = max(s.indexes, t.index+1)
	i, _ := s.find(l.Name)
	s.tables = slices.Insert(s.tables, i, t)
}

// Rewound notes that the ids from next on will be given out again.
func (s *Store) Rewound(next schema.Entity) { s.rewinds = append(s.rewinds, next) }

// Epoch counts rewinds. A value kept outside the world remembers its epoch, for [Tx.Refresh].
func (tx *Tx) Epoch() int { return len(tx.store.rewinds) }

// Refresh returns v, a value of the given epoch, with the entities that have
// since been rewound away marked so that they stay dead.
func (tx *Tx) Refresh(v any, epoch int) any {
	if epoch >= tx.Epoch() {
		return v
	}
	return unmake(v, slices.Min(tx.store.rewinds[epoch:]))
}

func unmake(v any, from schema.Entity) any {
	return value.Map(v, func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok && e >= from {
			return e | backend.Rewound
		}
		return leaf
	})
}
