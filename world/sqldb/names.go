package sqldb

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxKnownNames bounds the answers of Named that are kept.
const maxKnownNames = 4096

// Name implements [backend.Names].
func (s *store) Name(e schema.Entity) string {
	if s.names.size() == 0 {
		return ""
	}
	n, slot := column.Locate(e)
	name, _ := s.names.Page(n).Get(slot, column.Whole).(string)
	return name
}

// Named implements [backend.Names].
func (s *store) Named(name string) schema.Entity {
	if e, ok := s.renamed[name]; ok || name == "" {
		return e
	}
	e, ok := s.named[name]
	if !ok {
		if len(s.named) >= maxKnownNames {
			clear(s.named)
		}
		stored, _ := s.number("SELECT entity FROM ecsctl_names WHERE name = ?", s.text(name))
		e = schema.Entity(stored)
		s.named[name] = e
	}
	return e
}

// SetName implements [backend.Names].
func (s *store) SetName(e schema.Entity, name string) {
	n, slot := column.Locate(e)
	page := s.names.Edit(n)
	if old := s.Name(e); old != "" {
		s.renamed[old] = 0
		page.Present.Remove(slot)
	}
	if name != "" {
		s.renamed[name] = e
		page.Set(slot, column.Whole, name)
	}
}

// AllNames implements [backend.Names].
func (s *store) AllNames() []string {
	var (
		stored int64
		name   string
		all    = map[string]schema.Entity{}
	)
	s.each("SELECT entity, name FROM ecsctl_names", nil, []any{&stored, &name}, func() { all[s.untext(name)] = schema.Entity(stored) })
	s.named = maps.Clone(all) // callers go on to look each one up
	maps.Copy(all, s.renamed)
	maps.DeleteFunc(all, func(_ string, e schema.Entity) bool { return e == 0 })
	return slices.Sorted(maps.Keys(all))
}
