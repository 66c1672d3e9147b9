package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Revert restores the world to its state before the given entries, which must be the latest in
// history. Components that users have defined since then remain, with their initial data. New defaults
// remain too, and so do the values that they gave to resources.
func (tx *Tx) Revert(entries []*Entry) error {
	tuned, err := tx.checkRevertible(entries)
	if err != nil {
		return err
	}
	for _, e := range slices.Backward(entries) {
		if err := context.Cause(tx.ctx); err != nil {
			return err
		}
		tx.store.revert(tx.store.revertible(e.Records, tuned), tx.Edit, tx.rename)
	}
	for _, t := range tx.Tables() {
		if list := tuned[t.Name]; list != nil && list[len(list)-1].To == t.Layout {
			if r := reapply(tx, t, list); r != nil {
				tx.carried = append(tx.carried, r)
			}
		}
	}
	tx.Meta.rewindTo(entries[0].Before)
	return nil
}

// checkRevertible returns an error for the first entry that cannot be reverted. Otherwise it returns
// the redefinitions that only tune.
func (tx *Tx) checkRevertible(entries []*Entry) (tunings, error) {
	added := map[*column.Layout]bool{}
	tuned := tunings{}
	for _, e := range entries {
		for _, r := range e.Records {
			r, ok := r.(*Redefinition)
			switch {
			case !ok:
			case e.Cause == ByUser && r.OnlyTunes():
				tuned[r.To.Name] = append(tuned[r.To.Name], r)
				added[r.To] = added[r.From]
			case e.Cause != ByUser || !r.canRevertAcross(added):
				return nil, fmt.Errorf("cannot go back past a change to the definition of %s, made at tick %d",
					names.Quote(cmp.Or(r.To, r.From).Name), e.Tick())
			}
		}
		if e.Coverage == CoversNone {
			return nil, fmt.Errorf("%s ran unrecorded in tick %d; "+
				"the game's own components are recorded while you step, or if you record them",
				names.Quote(e.Name), e.Tick())
		}
		for p := range e.Patches() {
			if p.Old.Layout == backend.Alive && (!tx.Can(capability.KeepIDs) || e.Coverage != CoversAll) {
				return nil, fmt.Errorf("cannot go back past a spawn or despawn in tick %d, which the game's own ECS cannot take back",
					e.Tick())
			}
		}
	}
	return tuned, nil
}

// canRevertAcross reports whether a revert may pass r and leave it in effect. It may if r defines a
// new, empty component, which is then noted in added, or if r drops or restores a component that is
// in added.
func (r *Redefinition) canRevertAcross(added map[*column.Layout]bool) bool {
	if r.From != nil {
		return r.To == nil && added[r.From]
	}
	if !added[r.To] {
		added[r.To] = r.To.Resource || len(r.New) == 0
		// A default must not refer to an entity, whose id the revert might free for reuse.
		value.Entities(r.To.Initial(), func(schema.Entity, func() string) { added[r.To] = false })
	}
	return added[r.To]
}

// revertible returns records as they apply to the present tables. It leaves out the patches to
// components that no longer exist, and the redefinitions, except that it takes back a resource's new value.
func (s *Store) revertible(records []Record, tuned tunings) (kept []Record) {
	addPatches := func(patches Patches) {
		var current Patches
		for _, p := range patches {
			if t := tuned.currentTable(s, p.Old.Layout); t != nil {
				current = append(current, Patch{Rows: p.Rows, Old: relabel(p.Old, t.Layout)})
			}
		}
		kept = append(kept, current)
	}
	for _, r := range records {
		switch r := r.(type) {
		case Patches:
			addPatches(r)
		case NameChange:
			kept = append(kept, r)
		case *Redefinition:
			if r.To != nil && r.To.Resource && slices.Contains(tuned[r.To.Name], r) {
				addPatches(Patches{{Rows: r.Old[0].Present, Old: r.Old[0]}})
			}
		}
	}
	return kept
}
