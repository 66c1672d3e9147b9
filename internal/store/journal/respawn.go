package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// RespawnMap maps each entity that undo could not revive to the entity that it spawned in its
// place. It is needed for external games, which assign their own ids.
type RespawnMap map[schema.Entity]schema.Entity

// resolve returns the entity that now stands for e, following any chain of respawns.
func (h RespawnMap) resolve(e schema.Entity) schema.Entity {
	for h[e] != 0 {
		e = h[e]
	}
	return e
}

// remapReferences updates the entity references in one row of a dense page. It leaves Go values
// unchanged.
func (h RespawnMap) remapReferences(p *column.Page, slot int) {
	if p.Layout.Go != nil || !value.MayRefer(p.Layout.Type) {
		return
	}
	p.Set(slot, column.Whole, value.Map(p.Get(slot, column.Whole), func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok {
			return h.resolve(e)
		}
		return leaf
	}))
}

// remapPatch rewrites p to apply to the entities that earlier undos respawned. Those may lie in
// other pages, so the result may be several patches. References in the old values are also updated
// for the entities that this undo has respawned.
func (u *undoState) remapPatch(p *Patch) []*Patch {
	if len(u.earlier)+len(u.respawned) == 0 {
		return []*Patch{p}
	}
	pages := map[uint64]*Patch{}
	for slot := range p.Rows.Slots() {
		n, to := column.Locate(u.earlier.resolve(column.EntityAt(p.Old.N, slot)))
		moved := pages[n]
		if moved == nil {
			moved = &Patch{Old: column.NewPage(p.Old.Layout, n), New: column.NewPage(p.Old.Layout, n)}
			moved.Old.Expand()
			moved.New.Expand()
			pages[n] = moved
		}
		moved.Rows.Add(to)
		if p.Old.Has(slot) {
			moved.Old.CopyRow(to, p.Old, slot)
			u.earlier.remapReferences(moved.Old, to)
			u.respawned.remapReferences(moved.Old, to)
		}
		if p.New.Has(slot) {
			moved.New.CopyRow(to, p.New, slot)
			u.earlier.remapReferences(moved.New, to)
		}
	}
	var all []*Patch
	for _, n := range slices.Sorted(maps.Keys(pages)) {
		all = append(all, pages[n])
	}
	return all
}
