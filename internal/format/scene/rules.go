package scene

import (
	"iter"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// rules does to an open scene what Bevy does to a running game. An entity's name is its Name, a parent
// takes its children with it, and Children follows ChildOf. Bevy runs no hooks of relationships when it
// loads a scene, so the file must have both sides.
type rules struct {
	// Each field holds the name of a component in the world, or "" if the scene cannot have it.
	name, parent, children string
}

func newRules(types []*rustType) *rules {
	r := &rules{}
	for _, t := range types {
		switch kind := t.shape.Kind; {
		case t.resource:
		case isNamePath(t.path) && kind == schema.KindString:
			r.name = t.name
		case isParentPath(t.path) && kind == schema.KindEntity:
			r.parent = t.name
		case isChildrenPath(t.path) && kind == schema.KindList:
			r.children = t.name
		}
	}
	return r
}

func livingEntities(tx *journal.Tx) iter.Seq[schema.Entity] {
	return func(yield func(schema.Entity) bool) {
		for e := schema.Entity(1); e < tx.Meta.NextID; e++ {
			if tx.Alive(e) && !yield(e) {
				return
			}
		}
	}
}

// valueIn returns the value that e has in a table, which may be nil. It returns nil if there is none.
func valueIn(tx *journal.Tx, table *journal.Table, e schema.Entity) any {
	if table == nil || e == 0 || !tx.Has(table, e) {
		return nil
	}
	return tx.Get(table, e, column.Whole)
}

// enforce completes the edit that tx has made, or returns an error if Bevy would not allow it.
func (r *rules) enforce(tx *journal.Tx) error {
	edit, err := tx.Pending()
	if err != nil {
		return err
	}
	_, despawned := edit.SpawnsAndDespawns()
	if despawned > 0 {
		r.despawnDescendants(tx, oldValues(edit, tx.Entities()))
		if edit, err = tx.Pending(); err != nil {
			return err
		}
	}
	if err := r.updateHierarchy(tx, edit); err != nil {
		return err
	}
	return r.updateNames(tx, edit)
}

// oldValues returns what the rows of a table that an edit has written held before it. The value is nil
// for a row that did not exist. The table may be nil.
func oldValues(edit *journal.Entry, table *journal.Table) map[schema.Entity]any {
	old := map[schema.Entity]any{}
	for patch := range edit.Patches() {
		if table == nil || patch.Old.Layout != table.Layout {
			continue
		}
		for slot := range patch.Rows.Slots() {
			e := column.EntityAt(patch.Old.N, slot)
			if _, seen := old[e]; seen {
				continue
			}
			old[e] = nil
			if patch.Old.Has(slot) {
				old[e] = patch.Old.Get(slot, column.Whole)
			}
		}
	}
	return old
}
