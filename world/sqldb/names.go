package sqldb

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxCachedNames bounds the cache of lookups by entity name.
const maxCachedNames = 4096

// Name implements [backend.Names].
func (s *store) Name(e schema.Entity) string {
	if s.nameTable.estimateLen() == 0 {
		return ""
	}
	n, slot := column.Locate(e)
	name, _ := s.nameTable.Page(n).Get(slot, column.Whole).(string)
	return name
}

// Named implements [backend.Names].
func (s *store) Named(name string) schema.Entity {
	if name == "" {
		return 0
	}
	if e, ok := s.pendingNames[name]; ok {
		return e
	}
	if e, ok := s.nameCache[name]; ok {
		return e
	}
	if len(s.nameCache) >= maxCachedNames {
		clear(s.nameCache)
	}
	key, _ := s.queryInt("SELECT entity FROM ecsctl_names WHERE name = ?", s.escapeText(name))
	s.nameCache[name] = schema.Entity(key)
	return schema.Entity(key)
}

// SetName implements [backend.Names].
func (s *store) SetName(e schema.Entity, name string) {
	n, slot := column.Locate(e)
	page := s.nameTable.Edit(n)
	if old := s.Name(e); old != "" {
		s.pendingNames[old] = 0
		page.Present.Remove(slot)
	}
	if name != "" {
		s.pendingNames[name] = e
		page.Set(slot, column.Whole, name)
	}
}

// AllNames implements [backend.Names].
func (s *store) AllNames() []string {
	var key int64
	var name string
	all := map[string]schema.Entity{}
	s.forEachRow("SELECT entity, name FROM ecsctl_names", nil, []any{&key, &name}, func() {
		all[s.unescapeText(name)] = schema.Entity(key)
	})
	// Callers usually look up each name next, so the result fills the cache.
	s.nameCache = maps.Clone(all)

	maps.Copy(all, s.pendingNames)
	maps.DeleteFunc(all, func(_ string, e schema.Entity) bool { return e == 0 })
	return slices.Sorted(maps.Keys(all))
}
