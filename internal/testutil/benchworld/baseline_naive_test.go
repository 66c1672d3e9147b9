package benchworld_test

import (
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
)

// naive is the simplest design of a world: it has a map for each component, and runs expr once for
// each entity.
type naive struct {
	n          int
	components map[string]map[int]map[string]any
	q          *vm.Program
}

func newNaive(n int) (*naive, error) {
	w := &naive{components: map[string]map[int]map[string]any{
		"position": {}, "velocity": {}, "health": {}, "ai": {},
	}}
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

// count counts the entities that meet Q.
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
