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
// history. Components that users have defined since then remain, with their initial data.
func (tx *Tx) Revert(entries []*Entry) error {
	if err := tx.checkRevertible(entries); err != nil {
		return err
	}
	for _, e := range slices.Backward(entries) {
		if err := context.Cause(tx.ctx); err != nil {
			return err
		}
		tx.store.revert(tx.store.revertible(e.Records), tx.Edit, tx.rename)
	}
	tx.Meta.rewindTo(entries[0].Before)
	return nil
}

// checkRevertible returns an error for the first entry that cannot be reverted.
func (tx *Tx) checkRevertible(entries []*Entry) error {
	added := map[*column.Layout]bool{}
	for _, e := range entries {
		for _, r := range e.Records {
			if r, ok := r.(*Redefinition); ok && (e.Cause != ByUser || !r.canRevertAcross(added)) {
				return fmt.Errorf("that would cross a change to the definition of %s, made at tick %d",
					names.Quote(cmp.Or(r.To, r.From).Name), e.Tick())
			}
		}
		if e.Coverage == CoversNone {
			return fmt.Errorf("%s ran unrecorded in tick %d; "+
				"the game's own components are recorded while you step, or if you record them",
				names.Quote(e.Name), e.Tick())
		}
		for p := range e.Patches() {
			if p.Old.Layout == backend.Alive && (!tx.Can(capability.KeepIDs) || e.Coverage != CoversAll) {
				return fmt.Errorf("that would cross a spawn or despawn in tick %d, which the game's own ECS cannot take back",
					e.Tick())
			}
		}
	}
	return nil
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

// revertible returns records without the redefinitions, and without the patches to components that
// no longer exist.
func (s *Store) revertible(records []Record) (kept []Record) {
	for _, r := range records {
		switch r := r.(type) {
		case Patches:
			isStale := func(p Patch) bool { return s.tableOf(p.Old.Layout) == nil }
			kept = append(kept, slices.DeleteFunc(slices.Clone(r), isStale))
		case NameChange:
			kept = append(kept, r)
		}
	}
	return kept
}
