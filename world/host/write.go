package host

import (
	"context"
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

func (s *source) Spawn(context.Context) (id uint64, err error) {
	err = s.call(func() (err error) {
		if id, err = s.game.Spawn(); err == nil {
			s.spawned[id] = true
		}
		return err
	})
	return id, err
}

// writer makes one batch of writes.
type writer struct {
	*source
	// restoring is set if they put back what the game itself has changed.
	restoring bool
	shared    sharedPointers
}

func (s *source) Apply(ctx context.Context, writes []external.Write) (done int, err error) {
	err = s.call(func() error {
		w := writer{s, core.IsRestoring(ctx), s.findSharedPointers(writes)}
		for _, write := range writes {
			if err := journal.Catch(func() error { return w.write(write) }); err != nil {
				return err
			}
			done++
		}
		w.shared.warnOfSideEffects(s.warn)
		return nil
	})
	return done, err
}

func (s writer) write(w external.Write) error {
	if !w.IsDespawn() && w.Component < len(s.resources) {
		target := s.resources[w.Component].ptr
		target.Elem().Set(valueToWrite(w, target).Elem())
		return nil
	}
	switch alive := s.game.Alive(w.ID); {
	case w.IsDespawn() && alive:
		return s.game.Despawn(w.ID)
	case w.IsDespawn():
		return nil // it went with another
	case !alive:
		return external.ErrDead
	}
	c, l := w.Component-len(s.resources), w.New.Layout
	if s.traits(c).unexported && !s.editUnexported && !s.restoring && !s.spawned[w.ID] {
		return external.RefusedError{Reason: fmt.Errorf("%s is an unexported field, and the game has not opted in to editing those", names.Quote(l.Name))}
	}
	now, err := s.get(w.ID, c, reflect.PointerTo(l.Go))
	switch {
	case err != nil, !w.New.Has(w.Slot) && !now.IsValid():
		return err
	case !w.New.Has(w.Slot):
		return s.game.Remove(w.ID, c)
	case s.traits(c).pointer:
		return s.writePointer(w, c, now)
	case !now.IsValid():
		now = s.defaultValue(c, l.Go)
	case w.Revert && l.Equal(now.Elem(), w.New.Value(w.Slot)):
		return nil
	}
	return s.game.Set(w.ID, c, valueToWrite(w, now).Interface())
}

// valueToWrite returns a pointer to the value that w gives. An edit changes a copy of
// base, and only in the parts that differ, so that what is hidden or shared stays
// as it is. A value that is coming back is taken whole.
func valueToWrite(w external.Write, base reflect.Value) reflect.Value {
	l := w.New.Layout
	out := reflect.New(l.Go)
	if w.Revert || !base.IsValid() || (!w.Old.Has(w.Slot) && !w.New.Built(w.Slot)) {
		out.Elem().Set(w.New.Value(w.Slot))
		return out
	}
	v := w.New.Get(w.Slot, column.Whole)
	if w.New.Built(w.Slot) {
		v = value.Map(v, omitZeroOpaque)
	}
	out.Elem().Set(base.Elem())
	l.Store(out.Elem(), v)
	return out
}

// omitZeroOpaque makes an opaque part that a command left at zero one that is not stored.
func omitZeroOpaque(leaf any) any {
	if o, ok := leaf.(schema.Opaque); ok && (o.Value == nil || reflect.ValueOf(o.Value).IsZero()) {
		return schema.Opaque{}
	}
	return leaf
}
