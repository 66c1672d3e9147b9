package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Revert puts the world back as it was before the given entries, the latest in history.
// Components that users have defined since stay, with the data they began with.
func (tx *Tx) Revert(entries []*Entry) error {
	added := map[*column.Layout]bool{}
	for _, e := range entries {
		for _, r := range e.Records {
			if r, ok := r.(*Redefinition); ok && (e.Cause != ByUser || !r.crossable(added)) {
				return fmt.Errorf("that would cross a change to the definition of %s, made at tick %d", names.Quote(cmp.Or(r.To, r.From).Name), e.Tick())
			}
		}
		if e.Coverage == CoversNone {
			return fmt.Errorf("%s ran unrecorded in tick %d; the game's own components are recorded while you step, or if you record them", names.Quote(e.Name), e.Tick())
		}
		for p := range e.Patches() {
			if tx.External() && p.Old.Layout == backend.Alive {
				return fmt.Errorf("that would cross a spawn or despawn in tick %d, which the game's own ECS cannot take back", e.Tick())
			}
		}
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

// crossable reports whether r only makes a new, empty component, which it notes
// in added, or else drops or restores such a one.
func (r *Redefinition) crossable(added map[*column.Layout]bool) bool {
	if r.From != nil {
		return r.To == nil && added[r.From]
	}
	if !added[r.To] {
		added[r.To] = r.To.Resource || len(r.New) == 0
		// The entity of a default may be about to go, and its id to be given out again.
		value.Entities(r.To.Initial(), func(schema.Entity, func() string) { added[r.To] = false })
	}
	return added[r.To]
}

// revertible returns records without definitions, or changes to components that are gone.
func (s *Store) revertible(records []Record) (kept []Record) {
	for _, r := range records {
		switch r := r.(type) {
		case Patches:
			kept = append(kept, slices.DeleteFunc(slices.Clone(r), func(p Patch) bool { return s.current(p.Old.Layout) == nil }))
		case NameChange:
			kept = append(kept, r)
		}
	}
	return kept
}
