// Package paged is the default backend: pages in memory.
package paged

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Store implements [backend.Backend].
type Store struct {
	ids      atomic.Pointer[backend.IDs] // nil for sequential ones
	entities *table
	tables   []*table
	names    map[schema.Entity]string
	named    map[string]schema.Entity
}

// New returns an empty store.
func New() *Store {
	return &Store{
		entities: &table{layout: backend.Alive},
		names:    map[schema.Entity]string{},
		named:    map[string]schema.Entity{},
	}
}

// Traits implements [backend.Backend].
func (*Store) Traits() backend.Traits { return backend.Traits{Name: "memory"} }

// IDs implements [backend.Backend].
func (s *Store) IDs() backend.IDs {
	if ids := s.ids.Load(); ids != nil {
		return *ids
	}
	return backend.Sequential{}
}

// SetIDs implements [backend.Restyler].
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

// Pack implements [backend.Settler].
func (s *Store) Pack() {
	s.entities.settle()
	for _, t := range s.tables {
		t.settle()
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
	return backend.ScanPages(s.lead(scan), scan, yield)
}

// lead returns the smallest table that is sure to have every entity that passes.
func (s *Store) lead(scan backend.Scan) *table {
	lead, needed := s.entities, scan.All
	if len(needed) == 0 && len(scan.Any) == 1 {
		needed = scan.Any
	}
	for _, t := range needed {
		if t.Len() <= lead.Len() {
			lead = t.(*table)
		}
	}
	return lead
}

// Split implements [backend.Splitter].
func (s *Store) Split(scan backend.Scan, pages int) (parts []backend.Scan) {
	all := s.lead(scan).pages
	for i := pages; i < len(all); i += pages {
		scan.Until = all[i].N
		parts = append(parts, scan)
		scan.From, scan.Until = scan.Until, 0
	}
	return append(parts, scan)
}

// Name implements [backend.Names].
func (s *Store) Name(e schema.Entity) string { return s.names[e] }

// Named implements [backend.Names].
func (s *Store) Named(name string) schema.Entity { return s.named[name] }

// SetName implements [backend.Names].
func (s *Store) SetName(e schema.Entity, name string) {
	delete(s.named, s.names[e])
	delete(s.names, e)
	if name != "" {
		s.names[e], s.named[name] = name, e
	}
}

// AllNames implements [backend.Names].
func (s *Store) AllNames() []string { return slices.Sorted(maps.Keys(s.named)) }
