package host

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// references converts between entity handles and the game's own reference types, which [Refs]
// declares. It implements [column.Refs].
type references struct{ *source }

// refTypes returns the game's own reference types.
func (s *source) refTypes() []reflect.Type {
	s.refsMu.RLock()
	defer s.refsMu.RUnlock()
	return slices.Collect(maps.Keys(s.refs))
}

// Entity returns the entity that ref refers to. If the game's converter panics, ref counts as nil.
func (r references) Entity(ref reflect.Value) (e schema.Entity) {
	defer func() { _ = recover() }()
	r.refsMu.RLock()
	convert := r.refs[ref.Type()]
	r.refsMu.RUnlock()
	if id, ok := convert.toID(ref); ok {
		return r.ids.Handle(id)
	}
	return 0
}

// Refer makes ref refer to e, or else fails the current transaction.
func (r references) Refer(ref reflect.Value, e schema.Entity) {
	if err := r.tryRefer(ref, e); err != nil {
		journal.Fail("%w", err)
	}
}

// tryRefer makes ref refer to e. It fails if e is dead, or if ref's type cannot hold e's id.
func (r references) tryRefer(ref reflect.Value, e schema.Entity) error {
	return r.call(func() error {
		id, alive := r.ids.ID(e)
		if !alive || !r.game.Alive(id) {
			return fmt.Errorf("the game's own components cannot be made to refer to %s, which is dead", r.ids.Format(e))
		}
		convert := r.refs[ref.Type()]
		newRef := convert.fromID(id)
		if roundTrip, ok := convert.toID(newRef); !ok || roundTrip != id {
			return fmt.Errorf("a %s cannot refer to %s: the game would not read it as that entity", ref.Type(), r.ids.Format(e))
		}
		ref.Set(newRef)
		return nil
	})
}

// lenientReferences is like [references], but leaves nil a reference that it cannot make, such as
// one to a dead entity.
type lenientReferences struct{ references }

func (r lenientReferences) Refer(ref reflect.Value, e schema.Entity) { _ = r.tryRefer(ref, e) }
