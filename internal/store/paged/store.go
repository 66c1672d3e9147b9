// Package paged is the default backend, which keeps its pages in memory. A page is dense while it
// is being edited, packed afterwards if it has few rows, and freed once it is empty.
package paged

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Store implements [backend.Backend].
type Store struct {
	ids         atomic.Pointer[backend.IDs] // nil means [backend.Sequential]
	entities    *table
	tables      []*table
	nameOf      map[schema.Entity]string
	entityNamed map[string]schema.Entity
	namedRows   map[uint64]*column.Mask // the keys of nameOf, by page
}

// New returns an empty store.
func New() *Store {
	return &Store{
		entities:    &table{layout: backend.Alive},
		nameOf:      map[schema.Entity]string{},
		entityNamed: map[string]schema.Entity{},
		namedRows:   map[uint64]*column.Mask{},
	}
}

// Traits implements [backend.Backend].
func (*Store) Traits() backend.Traits {
	return backend.Traits{Name: "memory", Capabilities: capability.Owned()}
}

// IDs implements [backend.Backend].
func (s *Store) IDs() backend.IDs {
	if ids := s.ids.Load(); ids != nil {
		return *ids
	}
	return backend.Sequential{}
}

// SetIDs implements [backend.IDSetter].
func (s *Store) SetIDs(ids backend.IDs) { s.ids.Store(&ids) }

// Begin implements [backend.Backend].
func (*Store) Begin(context.Context) error { return nil }

// Commit implements [backend.Backend].
func (s *Store) Commit() error {
	s.Pack()
	return nil
}

// Rollback implements [backend.Backend].
func (s *Store) Rollback() { s.Pack() }

// Pack implements [backend.Packer].
func (s *Store) Pack() {
	s.entities.finishEdits()
	for _, t := range s.tables {
		t.finishEdits()
	}
}

// Entities implements [backend.Backend].
func (s *Store) Entities() backend.Table { return s.entities }

// Create implements [backend.Backend].
func (s *Store) Create(l *column.Layout) backend.Table {
	t := &table{layout: l}
	s.tables = append(s.tables, t)
	return t
}

// Drop implements [backend.Backend].
func (s *Store) Drop(dropped backend.Table) {
	s.tables = slices.DeleteFunc(s.tables, func(t *table) bool { return t == dropped })
}

// Scan implements [backend.Backend].
func (s *Store) Scan(scan backend.Scan, yield func(*backend.Batch) error) error {
	return backend.ScanPages(s.drivingTable(scan), scan, yield)
}

// drivingTable returns the smallest table that every entity matching scan must have.
func (s *Store) drivingTable(scan backend.Scan) *table {
	required := scan.All
	if len(required) == 0 && len(scan.Any) == 1 {
		required = scan.Any
	}
	smallest := s.entities
	for _, t := range required {
		if t.Len() <= smallest.Len() {
			smallest = t.(*table)
		}
	}
	return smallest
}

// Split implements [backend.Splitter].
func (s *Store) Split(scan backend.Scan, pages int) (parts []backend.Scan) {
	all := s.drivingTable(scan).pages
	for i := pages; i < len(all); i += pages {
		scan.Until = all[i].N
		parts = append(parts, scan)
		scan.From = scan.Until
		scan.Until = 0
	}
	return append(parts, scan)
}

// Name implements [backend.Names].
func (s *Store) Name(e schema.Entity) string { return s.nameOf[e] }

// Named implements [backend.Names].
func (s *Store) Named(name string) schema.Entity { return s.entityNamed[name] }

// SetName implements [backend.Names].
func (s *Store) SetName(e schema.Entity, name string) {
	delete(s.entityNamed, s.nameOf[e])
	delete(s.nameOf, e)
	if name != "" {
		s.nameOf[e] = name
		s.entityNamed[name] = e
	}
	s.markNamed(e, name != "")
}

func (s *Store) markNamed(e schema.Entity, named bool) {
	n, slot := column.Locate(e)
	rows := s.namedRows[n]
	switch {
	case named && rows == nil:
		s.namedRows[n] = new(column.Mask)
		s.namedRows[n].Add(slot)
	case named:
		rows.Add(slot)
	case rows != nil:
		rows.Remove(slot)
		if rows.Empty() {
			delete(s.namedRows, n)
		}
	}
}

var noRows column.Mask

// NamedRows implements [backend.Resident].
func (s *Store) NamedRows(n uint64) *column.Mask { return cmp.Or(s.namedRows[n], &noRows) }

// AllNames implements [backend.Names].
func (s *Store) AllNames() []string { return slices.Sorted(maps.Keys(s.entityNamed)) }
