package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// RespawnMap has the entity that undo made in place of each that a foreign world could not revive.
type RespawnMap map[schema.Entity]schema.Entity

// of returns the latest in e's line.
func (h RespawnMap) of(e schema.Entity) schema.Entity {
	for h[e] != 0 {
		e = h[e]
	}
	return e
}

// renew makes the references in a row of a dense page follow. A Go value is left whole.
func (h RespawnMap) renew(p *column.Page, slot int) {
	if p.Layout.Go != nil || !value.MayRefer(p.Layout.Type) {
		return
	}
	p.Set(slot, column.Whole, value.Map(p.Get(slot, column.Whole), func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok {
			return h.of(e)
		}
		return leaf
	}))
}

// follow returns p as it would be had it been made to the heirs. Its old values also refer to those just reborn.
func (u *undoer) follow(p *Patch) []*Patch {
	if len(u.heirs)+len(u.reborn) == 0 {
		return []*Patch{p}
	}
	pages := map[uint64]*Patch{}
	for slot := range p.Rows.Slots() {
		n, to := column.Locate(u.heirs.of(column.EntityAt(p.Old.N, slot)))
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
			u.heirs.renew(moved.Old, to)
			u.reborn.renew(moved.Old, to)
		}
		if p.New.Has(slot) {
			moved.New.CopyRow(to, p.New, slot)
			u.heirs.renew(moved.New, to)
		}
	}
	var all []*Patch
	for _, n := range slices.Sorted(maps.Keys(pages)) {
		all = append(all, pages[n])
	}
	return all
}
