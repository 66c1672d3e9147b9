package journal

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Store is a backend together with its schema and its committed [Meta].
type Store struct {
	Backend backend.Backend
	// External is the same backend if it is a game's own storage, and otherwise nil.
	External backend.External
	// Durable is the same backend if it is a database, and otherwise nil.
	Durable Durable
	Meta    Meta
	// Cores is how many goroutines a large scan may use.
	Cores int

	capabilities capability.Set

	// recording adds up the nanoseconds spent on recording what a game does. See [Store.RecordingTime].
	recording atomic.Int64

	entities *Table
	// tables is sorted by name. Callers may hold the slice, so it is copied before any change.
	tables      []*Table
	indexLimit  int    // one more than the highest Table.index
	freeIndexes []int  // the indexes below indexLimit that no table has
	version     uint64 // counts changes to the schema
	// rewinds holds, for each rewind so far, the first entity id that it freed for reuse.
	rewinds []schema.Entity
	growth  growthLedger
}

// Table is a component or resource of one store. It is valid until the schema changes.
type Table struct {
	*column.Layout
	data  backend.Table
	lazy  backend.Lazy // the same as data if that implements Lazy, and otherwise nil
	store *Store
	index int // a small number, unique in the store, that selects the table's cursor in a Tx
	// writes grows whenever the table may be written. See [Tx.Revision].
	writes uint64
}

// NewStore returns a store on an empty backend.
func NewStore(b backend.Backend) *Store {
	s := &Store{Backend: b, indexLimit: 1, Cores: 1, capabilities: b.Traits().Capabilities}
	s.Meta.Rate = DefaultRate
	s.Meta.NextID = 1
	s.External, _ = b.(backend.External)
	if s.External != nil {
		s.Meta.NextID = backend.Unissued
	}
	s.Durable, _ = b.(Durable)
	s.entities = &Table{Layout: backend.Alive, data: b.Entities(), store: s}
	return s
}

// Version returns a number that changes whenever the schema changes.
func (s *Store) Version() uint64 { return s.version }

// Tables returns the components and resources, sorted by name. The caller must not change the slice.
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

// tableOf returns the table that has the layout l, or nil if the component has been dropped or
// redefined.
func (s *Store) tableOf(l *column.Layout) *Table {
	if l == backend.Alive {
		return s.entities
	}
	if t := s.Table(l.Name); t != nil && t.Layout == l {
		return t
	}
	return nil
}

// replaceTable drops the table with the layout from, and creates a table with the layout to that
// holds the given pages. Either layout may be nil.
func (s *Store) replaceTable(from, to *column.Layout, pages []*column.Page) {
	s.version++
	s.tables = slices.Clone(s.tables)
	var dropped backend.Table
	if from != nil {
		i, _ := s.find(from.Name)
		dropped = s.tables[i].data
		s.Backend.Drop(dropped)
		s.freeIndexes = append(s.freeIndexes, s.tables[i].index)
		s.tables = slices.Delete(s.tables, i, i+1)
	}
	if to == nil {
		return
	}
	data := s.Backend.Create(to)
	s.addTable(to, data)
	if s.Durable != nil && from != nil {
		s.Durable.Redefine(dropped, data)
	}
	for _, p := range pages {
		data.Edit(p.N).Restore(p, p.Present)
	}
}

// addTable inserts a table into s.tables. The caller must have copied that slice first.
func (s *Store) addTable(l *column.Layout, data backend.Table) {
	t := &Table{Layout: l, data: data, store: s, index: s.takeIndex()}
	t.lazy, _ = data.(backend.Lazy)
	i, _ := s.find(l.Name)
	s.tables = slices.Insert(s.tables, i, t)
}

// takeIndex returns a Table.index that is not in use.
func (s *Store) takeIndex() int {
	if last := len(s.freeIndexes) - 1; last >= 0 {
		index := s.freeIndexes[last]
		s.freeIndexes = s.freeIndexes[:last]
		return index
	}
	s.indexLimit++
	return s.indexLimit - 1
}
