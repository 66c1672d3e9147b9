package host

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Spawn implements [external.InProcess].
func (s *source) Spawn(context.Context) (id uint64, err error) {
	err = s.call(func() (err error) {
		id, err = s.game.Spawn()
		if err == nil {
			s.spawned[id] = true
		}
		return err
	})
	return id, err
}

// Apply implements [external.InProcess].
func (s *source) Apply(ctx context.Context, writes []external.Write) (done int, err error) {
	err = s.call(func() error {
		s.applying = true
		defer func() { s.applying = false }()
		if first := writes[0]; first.Revert {
			s.revertPointerWrites()
		} else if !first.IsDespawn() && first.New.Has(first.Slot) {
			s.overwritten = nil // A commit begins with the writes that set values.
		}

		b := writeBatch{
			pointerUses: map[int]*pointerUse{},
			source:      s,
			restoring:   core.IsRestoring(ctx),
			shared:      s.findSharedPointers(writes),
		}
		for _, w := range writes {
			if err := journal.Catch(func() error { return b.write(w) }); err != nil {
				return err
			}
			done++
		}
		b.shared.warnOfSideEffects(s.warn)
		b.warnOfSharedTargets()
		return nil
	})
	return done, err
}

// writeBatch is the state of one call of Apply.
type writeBatch struct {
	*source
	// restoring is set if the writes undo changes that the game itself made, as the back command's do.
	restoring bool
	shared    sharedPointers
	// pointerUses is keyed by the backend's number for a component.
	pointerUses map[int]*pointerUse
}

// write makes one change to the game.
func (b writeBatch) write(w external.Write) error {
	switch {
	case w.IsDespawn():
		if !b.game.Alive(w.ID) {
			return nil // Despawning another entity has already taken this one with it.
		}
		return b.game.Despawn(w.ID)
	case !b.bindings[w.Component].bound:
		return external.RefusedError{Reason: errors.New("the game's present world does not have it")}
	case w.New.Layout.Resource:
		target := b.bindings[w.Component].ptr
		v := valueToWrite(w, target)
		return b.store(w, v, target, func() error {
			target.Elem().Set(v.Elem())
			return nil
		})
	case !b.game.Alive(w.ID):
		return external.ErrDead
	default:
		return b.writeComponent(w)
	}
}

// writeComponent adds, changes or removes a component of a living entity.
func (b writeBatch) writeComponent(w external.Write) error {
	c := b.bindings[w.Component].c
	l := w.New.Layout
	mayEditUnexported := b.editUnexported || b.restoring || b.spawned[w.ID]
	if b.traits(c).unexported && !mayEditUnexported {
		reason := fmt.Errorf("%s is an unexported field, and the game has not opted in to editing those", names.Quote(l.Name))
		return external.RefusedError{Reason: reason}
	}
	current, err := b.get(w.ID, c, reflect.PointerTo(l.Go))
	if err != nil {
		return err
	}

	switch {
	case !w.New.Has(w.Slot):
		if !current.IsValid() {
			return nil
		}
		return b.game.Remove(w.ID, c)
	case b.traits(c).pointer:
		return b.writePointer(w, c, current)
	case !current.IsValid():
		return b.addComponent(w, c)
	case w.Revert && l.Equal(current.Elem(), w.New.Value(w.Slot)):
		return nil // The write that is being reverted never took effect.
	default:
		v := valueToWrite(w, current)
		return b.store(w, v, current, func() error { return b.game.Set(w.ID, c, v.Interface()) })
	}
}

// addComponent gives an entity the game's component c, starting from the game's default for it.
func (b writeBatch) addComponent(w external.Write, c int) error {
	v := valueToWrite(w, b.defaultValue(c, w.New.Layout.Go))
	return b.store(w, v, reflect.Value{}, func() error { return b.game.Set(w.ID, c, v.Interface()) })
}

// valueToWrite returns a pointer to the Go value that w stores.
//
// An edit starts from a copy of what base points to, and changes only the parts that differ, so
// that hidden fields and shared pointers are kept. A value that is being restored is used whole.
func valueToWrite(w external.Write, base reflect.Value) reflect.Value {
	l := w.New.Layout
	out := reflect.New(l.Go)
	addsCopy := !w.Old.Has(w.Slot) && !w.New.CreatedBySet(w.Slot)
	if w.Revert || addsCopy || !base.IsValid() {
		out.Elem().Set(w.New.Value(w.Slot))
		return out
	}
	v := w.New.Get(w.Slot, column.Whole)
	if w.New.CreatedBySet(w.Slot) {
		v = value.Map(v, omitZeroOpaque)
	}
	out.Elem().Set(base.Elem())
	l.Store(out.Elem(), v)
	return out
}

// omitZeroOpaque replaces an opaque part that a command left at zero with an empty [schema.Opaque].
// Store skips those, so the part keeps the value that it has in the base.
func omitZeroOpaque(leaf any) any {
	if o, ok := leaf.(schema.Opaque); ok && (o.Value == nil || reflect.ValueOf(o.Value).IsZero()) {
		return schema.Opaque{}
	}
	return leaf
}
