package host

import (
	"context"
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// maxReadsWithoutList is how many components of a page are asked for entity by entity, before its component lists are.
const maxReadsWithoutList = 3

// source implements [external.Source]. The resources come first among its layouts, and then the game's types.
type source struct {
	game World
	config
	syncPoint *syncPoint
	ids       *external.Registry
	// hasOverlay reports whether a component defined at run time has the name.
	hasOverlay func(name string) bool
	// warn tells the client of a side effect.
	warn func(text string)

	layouts []*column.Layout
	// spawned has the entities that were spawned for a client since the last listing.
	spawned map[uint64]bool
	// inGameCall is set while the game's code is being run, for [references] to know.
	inGameCall bool
}

func (s *source) call(fn func() error) error {
	if s.inGameCall {
		return fn()
	}
	s.inGameCall = true
	defer func() { s.inGameCall = false }()
	return s.syncPoint.call(fn)
}

func (s *source) Entities(_ context.Context, ids []uint64) ([]uint64, error) {
	clear(s.spawned)
	err := s.call(func() error {
		s.game.Entities(func(id uint64) bool {
			ids = append(ids, id)
			return true
		})
		return nil
	})
	return ids, err
}

// presenceCache is the [external.Rows.Memo] of a game with a [ComponentList].
type presenceCache struct {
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
	if s.listComponents == nil || c < 0 {
		return living
	}
	if rows.Cache == nil {
		rows.Cache = &presenceCache{}
	}
	p := rows.Cache.(*presenceCache)
	p.reads++
	if p.reads <= maxReadsWithoutList {
		return living
	}
	if p.has == nil {
		p.has = map[int]*column.Mask{}
		for slot := range living.Slots() {
			s.listComponents(rows.IDs[slot], func(c int) {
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
	if s.entityName == nil {
		return nil, nil
	}
	found = map[int]string{}
	return found, s.call(func() error {
		living := s.candidates(-1, rows)
		for slot := range living.Slots() {
			if name := s.entityName(rows.IDs[slot]); name != "" {
				found[slot] = name
			}
		}
		return nil
	})
}
