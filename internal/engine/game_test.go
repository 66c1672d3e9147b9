package engine_test

import (
	"fmt"
	"slices"
	"sync"
)

// game is a small ECS of the kind that games write for themselves: a map for each component,
// strings for ids, and numbers that have no declared type. It knows nothing of ecsctl.
type game struct {
	mu      sync.Mutex
	alive   []string
	stores  map[string]map[string]fields
	systems []system
	spawned int

	tick int64
	// next is the index of the system that runs next.
	next int
}

type fields map[string]float64

type system struct {
	name string
	run  func(*game)
}

// newGame returns the standard game of package enginetest.
func newGame() *game {
	return &game{
		alive: []string{"a", "b", "c"},
		stores: map[string]map[string]fields{
			"health":   {"a": {"hp": 10}, "b": {"hp": 20}, "c": {"hp": 30}},
			"position": {"a": {"x": 0}, "b": {"x": 0}},
		},
		systems: []system{{"move", move}, {"heal", heal}},
	}
}

func move(g *game) {
	for _, position := range g.stores["position"] {
		position["x"]++
	}
}

func heal(g *game) {
	if health := g.stores["health"]["a"]; health != nil {
		health["hp"]++
	}
}

func (g *game) spawn() string {
	g.spawned++
	id := fmt.Sprintf("e-%d", g.spawned)
	g.alive = append(g.alive, id)
	return id
}

func (g *game) despawn(id string) {
	g.alive = slices.DeleteFunc(g.alive, func(other string) bool { return other == id })
	for _, store := range g.stores {
		delete(store, id)
	}
}

// advance gives the next system its turn, and returns its name, or "" if it was skipped.
func (g *game) advance(skip map[string]bool) (ran string) {
	if sys := g.systems[g.next]; !skip[sys.name] {
		sys.run(g)
		ran = sys.name
	}
	g.next++
	if g.next == len(g.systems) {
		g.next = 0
		g.tick++
	}
	return ran
}

// change runs fn as the game's own code, outside any system.
func (g *game) change(fn func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	fn()
}
