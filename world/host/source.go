package host

import (
	"context"
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// listAfter is how many components of a page are asked for entity by entity, before its component lists are.
const listAfter = 3

// source implements [external.Source]. The resources come first among its layouts, and then the game's types.
type source struct {
	game World
	config
	door *door
	ids  *external.Registry
	// taken reports whether a component defined at run time has the name.
	taken func(name string) bool
	// remark tells the client of a side effect.
	remark func(text string)

	layouts []*column.Layout
	// born has the entities that were spawned for a client since the last listing.
	born map[uint64]bool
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
	clear(s.born)
	err := s.call(func() error {
		s.game.Entities(func(id uint64) bool {
			ids = append(ids, id)
			return true
		})
		return nil
	})
	return ids, err
}

// presence is the [external.Rows.Memo] of a game with a [ComponentList].
type presence struct {
	reads int
	has   map[int]*column.Mask // by component
}

// candidates returns the rows that may have the game's component c.
func (s *source) candidates(c int, rows *external.Rows) column.Mask {
	living := rows.Mask
	if rows.Stale {
		for slot, id := range rows.All() {
			if !s.game.Alive(id) {
				living.Remove(slot)
			}
		}
	}
	if s.list == nil || c < 0 {
		return living
	}
	if rows.Memo == nil {
		rows.Memo = &presence{}
	}
	p := rows.Memo.(*presence)
	p.reads++
	if p.reads <= listAfter {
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

func (s *source) Read(_ context.Context, c int, rows *external.Rows, into *column.Page) error {
	if c < len(s.resources) {
		into.Put(0, s.resources[c].ptr.UnsafePointer())
		return nil
	}
	c -= len(s.resources)
	want, pointer := reflect.PointerTo(into.Layout.Go), s.traits(c).pointer
	err := s.call(func() error {
		candidates := s.candidates(c, rows)
		for slot := range candidates.Slots() {
			switch v, err := s.get(rows.IDs[slot], c, want); {
			case err != nil:
				return err
			case v.IsValid():
				into.Put(slot, v.UnsafePointer())
				if pointer {
					into.SetOrigin(slot, v.UnsafePointer())
				}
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

func (s *source) Names(_ context.Context, rows *external.Rows) (found map[int]string, err error) {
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
