package benchworld_test

import (
	"errors"
	"reflect"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
)

// joined is the standard world in plain slices, already joined for each loop.
type joined struct {
	hp           []int64
	healthX      []float64
	x, y, vx, vy []float64
	allX         []float64
	kind         []string
	kindX        []float64
}

func join(n int) *joined {
	j := &joined{}
	for e := range benchworld.Entities(n) {
		j.allX = append(j.allX, e.Position.X)
		if e.Health != nil {
			j.hp, j.healthX = append(j.hp, e.Health.HP), append(j.healthX, e.Position.X)
		}
		if v := e.Velocity; v != nil {
			j.x, j.y, j.vx, j.vy = append(j.x, e.Position.X), append(j.y, e.Position.Y), append(j.vx, v.X), append(j.vy, v.Y)
		}
		if e.AI != nil {
			j.kind, j.kindX = append(j.kind, e.AI.Kind), append(j.kindX, e.Position.X)
		}
	}
	return j
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// limit is Q with no branch.
//
//go:noinline
func (j *joined) limit() (n int64) {
	x := j.healthX[:len(j.hp)]
	for i, hp := range j.hp {
		n += bit(hp < 10) & bit(x[i] > 500)
	}
	return n
}

// update is U.
//
//go:noinline
func (j *joined) update(dt float64) {
	x, y, vx, vy := j.x, j.y[:len(j.x)], j.vx[:len(j.x)], j.vy[:len(j.x)]
	for i := range x {
		x[i] += vx[i] * dt
		y[i] += vy[i] * dt
	}
}

// lowest returns the 20 lowest x, in order.
//
//go:noinline
func (j *joined) lowest() []float64 {
	best := slices.Sorted(slices.Values(j.allX[:20]))
	for _, x := range j.allX[20:] {
		if x < best[19] {
			at, _ := slices.BinarySearch(best, x)
			best = slices.Insert(best[:19], at, x)
		}
	}
	return best
}

type tally struct {
	n   int64
	sum float64
}

// byKind counts the entities of each kind, and sums their x.
//
//go:noinline
func (j *joined) byKind() map[string]*tally {
	groups := map[string]*tally{}
	for i, kind := range j.kind {
		g := groups[kind]
		if g == nil {
			g = &tally{}
			groups[kind] = g
		}
		g.n, g.sum = g.n+1, g.sum+j.kindX[i]
	}
	return groups
}

// naive is the obvious design: a map for each component, and expr for each entity.
type naive struct {
	n          int
	components map[string]map[int]map[string]any
	q          *vm.Program
}

func newNaive(n int) (*naive, error) {
	w := &naive{components: map[string]map[int]map[string]any{"position": {}, "velocity": {}, "health": {}, "ai": {}}}
	for e := range benchworld.Entities(n) {
		w.components["position"][w.n] = map[string]any{"x": e.Position.X, "y": e.Position.Y}
		if v := e.Velocity; v != nil {
			w.components["velocity"][w.n] = map[string]any{"x": v.X, "y": v.Y}
		}
		if h := e.Health; h != nil {
			w.components["health"][w.n] = map[string]any{"hp": h.HP, "max": h.Max}
		}
		if e.AI != nil {
			w.components["ai"][w.n] = map[string]any{"kind": e.AI.Kind}
		}
		w.n++
	}
	var err error
	w.q, err = expr.Compile("health != nil && " + benchworld.Q)
	return w, err
}

func (w *naive) count() (n int64) {
	for e := range w.n {
		env := map[string]any{}
		for name, values := range w.components {
			if v, ok := values[e]; ok {
				env[name] = v
			}
		}
		if v, _ := expr.Run(w.q, env); v == true {
			n++
		}
	}
	return n
}

// archetypes is a game's own ECS with a table for each set of components. It can only be read.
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
		t.ids, t.position = append(t.ids, uint64(len(w.places))), append(t.position, e.Position)
		w.places = append(w.places, place{int32(i), int32(len(t.ids) - 1)})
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
		if !yield(len(t.ids), func(row int) uint64 { return t.ids[row] }, func(c int) any { return []any{t.position, t.velocity, t.health}[c] }) {
			return
		}
	}
}

func (w *archetypes) Types() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[benchworld.Position](), reflect.TypeFor[benchworld.Velocity](), reflect.TypeFor[benchworld.Health]()}
}

func (w *archetypes) Entities(yield func(uint64) bool) {
	for id := 0; id < len(w.places) && yield(uint64(id)); {
		id++
	}
}

func (w *archetypes) Get(id uint64, c int) any {
	t, row := &w.tables[w.places[id].table], w.places[id].row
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
