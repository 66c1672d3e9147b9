package host

import (
	"context"
	"fmt"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Entities implements [external.Reader].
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

// Read implements [external.Reader].
func (s *source) Read(_ context.Context, c int, rows *gameid.Rows, into *column.Page) error {
	if ptr := s.bindings[c].ptr; ptr.IsValid() {
		into.Put(0, ptr.UnsafePointer())
		return nil
	}
	c = s.bindings[c].c
	if c < 0 {
		return nil
	}
	want := reflect.PointerTo(into.Layout.Go)
	heldByPointer := s.traits(c).pointer
	err := s.call(func() error {
		// A single row is worth the check that its entity is still alive.
		if game, ok := s.game.(pageReader); ok && rows.Mask.Count() > 1 {
			game.readPage(c, pageRows{rows.Mask.List(new(column.List)), rows.IDs}, into)
			return nil
		}
		candidates := s.candidates(c, rows)
		for slot := range candidates.Slots() {
			v, err := s.get(rows.IDs[slot], c, want)
			if err != nil {
				return err
			}
			if !v.IsValid() {
				continue
			}
			into.Put(slot, v.UnsafePointer())
			if heldByPointer {
				into.SetOrigin(slot, v.UnsafePointer())
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", names.Quote(into.Layout.Name), err)
	}
	return nil
}

// Gather implements [external.Gatherer].
func (s *source) Gather(_ context.Context, c int, rows *gameid.Rows, parts []*column.Part, into *column.Page) error {
	c = s.bindings[c].c
	if c < 0 {
		return nil
	}
	want := reflect.PointerTo(into.Layout.Go)
	err := s.call(func() error {
		living := s.living(rows)
		var buffer column.List
		for _, slot := range living.List(&buffer) {
			v, err := s.get(rows.IDs[slot], c, want)
			if err != nil {
				return err
			}
			if v.IsValid() {
				into.PutParts(int(slot), v.UnsafePointer(), parts)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", names.Quote(into.Layout.Name), err)
	}
	return nil
}

// Names implements [external.InProcess].
func (s *source) Names(_ context.Context, rows *gameid.Rows) (map[int]string, error) {
	if s.entityName == nil {
		return nil, nil
	}
	found := map[int]string{}
	err := s.call(func() error {
		living := s.living(rows)
		for slot := range living.Slots() {
			if name := s.entityName(rows.IDs[slot]); name != "" {
				found[slot] = name
			}
		}
		return nil
	})
	return found, err
}

// get returns a pointer to the game's component c, or the zero Value if the entity lacks it. It
// fails if the game returns anything but the wanted pointer type.
func (s *source) get(id uint64, c int, want reflect.Type) (reflect.Value, error) {
	switch v := reflect.ValueOf(s.game.Get(id, c)); {
	case v.IsValid() && v.Type() != want:
		return v, fmt.Errorf("the game's glue gave a %s, not a %s", v.Type(), want)
	case v.IsValid() && !v.IsNil():
		return v, nil
	}
	return reflect.Value{}, nil
}

// living returns the rows whose entities are still alive.
func (s *source) living(rows *gameid.Rows) column.Mask {
	living := rows.Mask
	if rows.Stale {
		for slot, id := range rows.All() {
			if !s.game.Alive(id) {
				living.Remove(slot)
			}
		}
	}
	return living
}

// maxReadsWithoutList is how many components of a page are read by asking every entity for them.
// After that many, it is cheaper to ask each entity once for its [ComponentList].
const maxReadsWithoutList = 3

// presenceCache is kept in [gameid.Rows.Cache], for a game that has a [ComponentList].
type presenceCache struct {
	// reads counts the components that have been read for the page.
	reads int
	// rows maps each component to the rows that have it. It is nil until the lists have been read.
	rows map[int]*column.Mask
}

// candidates returns the living rows that may have the game's component c.
func (s *source) candidates(c int, rows *gameid.Rows) column.Mask {
	living := s.living(rows)
	if s.listComponents == nil {
		return living
	}
	if rows.Cache == nil {
		rows.Cache = &presenceCache{}
	}
	cache := rows.Cache.(*presenceCache)
	cache.reads++
	if cache.reads <= maxReadsWithoutList {
		return living
	}

	if cache.rows == nil {
		cache.rows = map[int]*column.Mask{}
		for slot := range living.Slots() {
			s.listComponents(rows.IDs[slot], func(c int) { cache.add(c, slot) })
		}
	}
	if cache.rows[c] == nil {
		return column.Mask{}
	}
	living.And(cache.rows[c])
	return living
}

// add records that the entity in a slot has component c.
func (p *presenceCache) add(c, slot int) {
	if p.rows[c] == nil {
		p.rows[c] = new(column.Mask)
	}
	p.rows[c].Add(slot)
}
