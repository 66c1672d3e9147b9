package journal

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Of returns the part of net that concerns one entity. The nil entity has the resources.
func (net Net) Of(e schema.Entity) (part Net) {
	n, slot := column.Locate(e)
	for _, p := range net.Patches {
		if p.Old.N == n && p.Rows.Has(slot) {
			p.Rows = column.Mask{}
			p.Rows.Add(slot)
			part.Patches = append(part.Patches, p)
		}
	}
	part.NameChanges = slices.DeleteFunc(slices.Clone(net.NameChanges), func(c NameChange) bool { return c.Entity != e })
	return part
}

// OpOfRow says what one of net's patches did to the row in a slot.
func (net Net) OpOfRow(p *Patch, slot int) Op {
	if p.Old.Has(slot) && p.New.Has(slot) {
		return OpSet
	}
	bornOrDied := slices.ContainsFunc(net.Patches, func(alive Patch) bool {
		return alive.Old.Layout == backend.Alive && alive.Old.N == p.Old.N && alive.Rows.Has(slot)
	})
	switch {
	case bornOrDied && p.New.Has(slot):
		return OpSpawn
	case bornOrDied:
		return OpDespawn
	case p.New.Has(slot):
		return OpAdd
	}
	return OpRemove
}

// SpawnsAndDespawns counts the entities that e spawned and despawned.
func (e *Entry) SpawnsAndDespawns() (spawned, despawned int) {
	for _, r := range e.Records {
		patches, _ := r.(Patches)
		for i := 0; i < len(patches) && patches[i].Old.Layout == backend.Alive; i++ {
			died := patches[i].Rows
			died.And(&patches[i].Old.Present)
			despawned += died.Count()
			spawned += patches[i].Rows.Count() - died.Count()
		}
	}
	return spawned, despawned
}
