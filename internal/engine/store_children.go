package engine

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Dependents implements [backend.External]. It returns the children of e, for an engine with a
// [Description.ParentComponent]. For any other, the next pull shows what else the game has despawned.
func (s *store) Dependents(e schema.Entity) []schema.Entity {
	t := s.tableOf(s.parentComponent)
	if t == nil || s.ingesting {
		return nil
	}
	parentOf := func(child schema.Entity) schema.Entity {
		n, slot := column.Locate(child)
		parent, _ := t.Page(n).Get(slot, column.Whole).(schema.Entity)
		return parent
	}
	cache := s.cache()
	if cache.children == nil {
		children := map[schema.Entity][]schema.Entity{}
		for page := t.Seek(0); page != nil; page = t.Seek(page.N + 1) {
			for slot := range page.Present.Slots() {
				child := column.EntityAt(page.N, slot)
				children[parentOf(child)] = append(children[parentOf(child)], child)
			}
		}
		cache.children = children
	}

	// An edit may have given a child another parent since the index was built.
	children := slices.Clone(cache.children[e])
	return slices.DeleteFunc(children, func(child schema.Entity) bool { return parentOf(child) != e })
}
