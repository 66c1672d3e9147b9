package benchworld_test

import (
	"errors"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
)

// archetypes is a game's own ECS, with a table for each set of components. It is the read-only
// adapter that the benchmarks give to package host.
type archetypes struct {
	tables [4]archetype
	places []place // by id
}

type archetype struct {
	ids      []uint64
	position []benchworld.Position
	velocity []benchworld.Velocity
	health   []benchworld.Health
}

type place struct{ table, row int32 }

func newArchetypes(n int) *archetypes {
	w := &archetypes{}
	for e := range benchworld.Entities(n) {
		i := bit(e.Velocity != nil) + 2*bit(e.Health != nil)
		t := &w.tables[i]
		t.ids = append(t.ids, uint64(len(w.places)))
		t.position = append(t.position, e.Position)
		w.places = append(w.places, place{table: int32(i), row: int32(len(t.ids) - 1)})
		if e.Velocity != nil {
			t.velocity = append(t.velocity, *e.Velocity)
		}
		if e.Health != nil {
			t.health = append(t.health, *e.Health)
		}
	}
	return w
}

func (w *archetypes) eachTable(yield func(int, func(int) uint64, func(int) any) bool) {
	for _, t := range &w.tables {
		idAt := func(row int) uint64 { return t.ids[row] }
		column := func(component int) any { return []any{t.position, t.velocity, t.health}[component] }
		if !yield(len(t.ids), idAt, column) {
			return
		}
	}
}

func (w *archetypes) Types() []reflect.Type {
	return []reflect.Type{
		reflect.TypeFor[benchworld.Position](),
		reflect.TypeFor[benchworld.Velocity](),
		reflect.TypeFor[benchworld.Health](),
	}
}

func (w *archetypes) Entities(yield func(uint64) bool) {
	for id := range w.places {
		if !yield(uint64(id)) {
			return
		}
	}
}

func (w *archetypes) Get(id uint64, c int) any {
	t := &w.tables[w.places[id].table]
	row := w.places[id].row
	switch {
	case c == 0:
		return &t.position[row]
	case c == 1 && t.velocity != nil:
		return &t.velocity[row]
	case c == 2 && t.health != nil:
		return &t.health[row]
	}
	return nil
}

func (w *archetypes) Alive(id uint64) bool     { return id < uint64(len(w.places)) }
func (*archetypes) Set(uint64, int, any) error { return errors.ErrUnsupported }
func (*archetypes) Remove(uint64, int) error   { return errors.ErrUnsupported }
func (*archetypes) Spawn() (uint64, error)     { return 0, errors.ErrUnsupported }
func (*archetypes) Despawn(uint64) error       { return errors.ErrUnsupported }
