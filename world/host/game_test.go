package host_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/world/host"
)

type (
	position struct{ X, Y int }
	health   struct {
		HP    int
		Log   []string
		Rival *actor
		seed  int
	}
	actor struct {
		ID       int
		Name     string
		Position *position
		Health   *health
	}
	score struct{ Points int }
)

// game has entities as structs, and a loop of its own.
type game struct {
	*host.Host
	actors []*actor
	nextID int
	score  score
	blinks int
}

func (g *game) spawn() *actor {
	g.actors = append(g.actors, &actor{ID: g.nextID})
	g.nextID++
	return g.actors[len(g.actors)-1]
}

// despawn removes a, and with it each unnamed actor whose rival is a.
func (g *game) despawn(a *actor) {
	g.actors = slices.DeleteFunc(g.actors, func(b *actor) bool {
		return b == a || (b.Name == "" && b.Health != nil && b.Health.Rival == a)
	})
}

// newGame returns a paused game with a hero, an orc whose rival is the hero, and an unnamed sign.
func newGame(options ...host.Option) *game {
	g := &game{}
	hero := g.spawn()
	orc := g.spawn()
	sign := g.spawn()
	hero.Name = "hero"
	hero.Position = &position{}
	hero.Health = &health{HP: 30, seed: 7}
	orc.Name = "orc"
	orc.Position = &position{X: 3}
	orc.Health = &health{HP: 8, Rival: hero}
	sign.Position = &position{X: 9}
	g.Host = host.New(g.ecs(), append(options, host.Resource("", &g.score))...)
	g.World().Pause()
	return g
}

func (g *game) ecs() host.World {
	return host.Structs[actor, int]{
		Entities: func() []*actor { return g.actors },
		ID:       func(a *actor) int { return a.ID },
		Name:     func(a *actor) string { return a.Name },
		Spawn:    g.spawn,
		Despawn:  g.despawn,
	}.World()
}

func (g *game) walk() {
	for _, a := range g.actors {
		if a.Name == "hero" && a.Position != nil {
			a.Position.X++
		}
	}
}

// fight has each actor hit its rival, once the rival has walked up to it.
func (g *game) fight() {
	for _, a := range g.actors {
		if a.Health == nil || a.Position == nil {
			continue
		}
		if rival := a.Health.Rival; rival != nil && rival.Health != nil && rival.Position.X >= a.Position.X {
			rival.Health.HP--
			g.score.Points++
		}
	}
}

func (g *game) frame() {
	g.Frame(frameLength)
	g.System("walk", g.walk)
	g.System("fight", g.fight)
	g.Always("blink", func() { g.blinks++ })
}

// loop calls frame until the test ends, and returns after the first call.
func loop(t *testing.T, frame func()) {
	frame()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			frame()
			runtime.Gosched()
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}
