package external

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// roleTable returns the table of the component that pick chooses from [Roles], if the game has it.
func (b *Backend) roleTable(pick func(Roles) int) (lazyTable, bool) {
	if b.outOfProcess == nil {
		return lazyTable{}, false
	}
	c := pick(b.outOfProcess.Roles())
	if c < 0 || c >= len(b.layouts) {
		return lazyTable{}, false
	}
	return lazyTable{&table{b, c, b.layouts[c]}}, true
}

func nameRole(r Roles) int { return r.Name }

func parentRole(r Roles) int { return r.Parent }

// NameComponent implements [backend.External].
func (b *Backend) NameComponent() *column.Layout {
	if t, ok := b.roleTable(nameRole); ok {
		return t.layout
	}
	return nil
}

// Dependents implements [backend.External].
func (b *Backend) Dependents(e schema.Entity) []schema.Entity {
	t, ok := b.roleTable(parentRole)
	if !ok {
		return nil
	}
	parentOf := func(child schema.Entity) schema.Entity {
		n, slot := column.Locate(child)
		parent, _ := t.Page(n).Get(slot, column.Whole).(schema.Entity)
		return parent
	}
	if cache := b.ensureCache(); cache.children == nil {
		children := map[schema.Entity][]schema.Entity{}
		for page := t.Seek(0); page != nil; page = t.Seek(page.N + 1) {
			for slot := range page.Present.Slots() {
				child := column.EntityAt(page.N, slot)
				children[parentOf(child)] = append(children[parentOf(child)], child)
			}
		}
		cache.children = children
	}

	// A staged edit may have given a child another parent since the index was built.
	children := slices.Clone(b.cache.children[e])
	return slices.DeleteFunc(children, func(child schema.Entity) bool { return parentOf(child) != e })
}
