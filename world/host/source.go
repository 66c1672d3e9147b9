package host

import (
	"context"
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/journal"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/value"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world/internal/foreign"
)

// listAfter is how many components of a page are asked for entity by entity, before its component lists are.
const listAfter = 3

// source implements [foreign.Source]. The resources come first among its layouts, and then the game's types.
type source struct {
	game World
	config
	door *door
	ids  *foreign.Registry
	// taken reports whether a component defined at run time has the name.
	taken func(name string) bool

	layouts []*column.Layout
	// calling is set while the game's code is being run, for [references] to know.
	calling bool
}

func (s *source) call(fn func() error) error {
	if s.calling {
		return fn()
	}
	s.calling = true
	defer func() { s.calling = false }()
	return s.door.call(fn)
}

func (s *source) Entities(_ context.Context, ids []uint64) ([]uint64, error) {
	err := s.call(func() error {
		s.game.Entities(func(id uint64) bool {
			ids = append(ids, id)
			return true
		})
		return nil
	})
	return ids, err
}

// presence is the [foreign.Rows.Memo] of a game with a [ComponentList].
type presence struct {
	reads int
	has   map[int]*column.Mask // by component
}

// candidates returns the rows that may have the game's component c.
func (s *source) candidates(c int, rows *foreign.Rows) column.Mask {
	living := rows.Mask
	for slot, id := range rows.All() {
		if !rows.Stale {
			break
		} else if !s.game.Alive(id) {
			living.Remove(slot)
		}
	}
	if s.list == nil || c < 0 {
		return living
	}
	if rows.Memo == nil {
		rows.Memo = &presence{}
	}
	p := rows.Memo.(*presence)
	if p.reads++; p.reads <= listAfter {
		return living
	}
	if p.has == nil {
		p.has = map[int]*column.Mask{}
		for slot := range living.Slots() {
			s.list(rows.IDs[slot], func(c int) {
				if p.has[c] == nil {
					p.has[c] = new(column.Mask)
				}
				p.has[c].Add(slot)
			})
		}
	}
	if p.has[c] == nil {
		return column.Mask{}
	}
	living.And(p.has[c])
	return living
}

func (s *source) Read(_ context.Context, c int, rows *foreign.Rows, into *column.Page) error {
	if c < len(s.resources) {
		into.Put(0, s.resources[c].ptr.UnsafePointer())
		return nil
	}
	c -= len(s.resources)
	want := reflect.PointerTo(into.Layout.Go)
	err := s.call(func() error {
		candidates := s.candidates(c, rows)
		for slot := range candidates.Slots() {
			switch v, err := s.get(rows.IDs[slot], c, want); {
			case err != nil:
				return err
			case v.IsValid():
				into.Put(slot, v.UnsafePointer())
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", names.Quote(into.Layout.Name), err)
	}
	return nil
}

// get returns a pointer of the wanted type, or the zero Value.
func (s *source) get(id uint64, c int, want reflect.Type) (reflect.Value, error) {
	switch v := reflect.ValueOf(s.game.Get(id, c)); {
	case v.IsValid() && v.Type() != want:
		return v, fmt.Errorf("the game's glue gave a %s, not a %s", v.Type(), want)
	case v.IsValid() && !v.IsNil():
		return v, nil
	}
	return reflect.Value{}, nil
}

func (s *source) Names(_ context.Context, rows *foreign.Rows) (found map[int]string, err error) {
	if s.name == nil {
		return nil, nil
	}
	found = map[int]string{}
	return found, s.call(func() error {
		living := s.candidates(-1, rows)
		for slot := range living.Slots() {
			if name := s.name(rows.IDs[slot]); name != "" {
				found[slot] = name
			}
		}
		return nil
	})
}

func (s *source) Spawn(context.Context) (id uint64, err error) {
	err = s.call(func() (err error) {
		id, err = s.game.Spawn()
		return err
	})
	return id, err
}

func (s *source) Apply(_ context.Context, writes []foreign.Write) (done int, err error) {
	err = s.call(func() error {
		for _, w := range writes {
			if err := journal.Catch(func() error { return s.write(w) }); err != nil {
				return err
			}
			done++
		}
		return nil
	})
	return done, err
}

func (s *source) write(w foreign.Write) error {
	if !w.Despawns() && w.Component < len(s.resources) {
		target := s.resources[w.Component].ptr
		target.Elem().Set(written(w, target).Elem())
		return nil
	}
	switch alive := s.game.Alive(w.ID); {
	case w.Despawns() && alive:
		return s.game.Despawn(w.ID)
	case w.Despawns():
		return nil // it went with another
	case !alive:
		return foreign.ErrDead
	}
	c, l := w.Component-len(s.resources), w.New.Layout
	now, err := s.get(w.ID, c, reflect.PointerTo(l.Go))
	switch {
	case err != nil, !w.New.Has(w.Slot) && !now.IsValid():
		return err
	case !w.New.Has(w.Slot):
		return s.game.Remove(w.ID, c)
	case !now.IsValid():
		now = s.initial(c, l.Go)
	case w.Back && l.Equal(now.Elem(), w.New.Value(w.Slot)):
		return nil
	}
	return s.game.Set(w.ID, c, written(w, now).Interface())
}

// written returns a pointer to the value that w gives. An edit changes a copy of
// base, and only in the parts that differ, so that what is hidden or shared stays
// as it is. A value that is coming back is taken whole.
func written(w foreign.Write, base reflect.Value) reflect.Value {
	l := w.New.Layout
	out := reflect.New(l.Go)
	if w.Back || !base.IsValid() || !w.Old.Has(w.Slot) && !w.New.Built(w.Slot) {
		out.Elem().Set(w.New.Value(w.Slot))
		return out
	}
	v := w.New.Get(w.Slot, column.Whole)
	if w.New.Built(w.Slot) {
		v = value.Map(v, notGiven)
	}
	out.Elem().Set(base.Elem())
	l.Store(out.Elem(), v)
	return out
}

// notGiven makes an opaque part that a command left at zero one that is not stored.
func notGiven(leaf any) any {
	if o, ok := leaf.(schema.Opaque); ok && (o.Value == nil || reflect.ValueOf(o.Value).IsZero()) {
		return schema.Opaque{}
	}
	return leaf
}
