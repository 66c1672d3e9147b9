package world_test

import (
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
)

func (g *game) addMovement() {
	g.AddSystem(world.System{Name: "move", Reads: world.Uses(g.velocity), Writes: world.Uses(g.position), Run: body(func(tx *world.Tx) {
		world.EditEach2(tx, g.position, g.velocity, func(_ world.Entity, p *Position, v Velocity) { p.X += v.X })
	})})
}

func TestHistoryCatchesWritesThroughSharedMemory(t *testing.T) {
	g := newGame(t, world.KeepHistory())
	g.spawn(1, g.bag.Of(Bag{[]string{"key"}, map[string]int{"gold": 1}, &Health{1}}))
	g.AddSystem(world.System{Name: "loot", Writes: world.Uses(g.bag), Run: body(func(tx *world.Tx) {
		b, _ := g.bag.Get(tx, 1)
		switch tx.Ticks() {
		case 0:
			b.Items[0] = "sword"
		case 1:
			b.Counts["gold"]++
		case 2:
			b.Best.HP++
		}
	})})
	var states []string
	for range 3 {
		states = append(states, g.saved())
		g.tick(1)
	}
	for tick := 2; tick >= 0; tick-- {
		g.must(g.back(1))
		if g.saved() != states[tick] {
			t.Errorf("back at tick %d:\n%s\nwant\n%s", tick, g.saved(), states[tick])
		}
	}
}

func TestHistoryIsBoundedInBytes(t *testing.T) {
	const limit, entities = 1 << 20, 1000
	g := newGame(t, world.KeepHistory(), world.HistoryLimit(limit))
	g.spawn(entities, g.position, g.velocity.Of(Velocity{X: 1}))
	g.addMovement()
	g.tick(200)
	bytes, runs := g.history()
	if most := limit / (entities * 16); bytes > limit || runs > most || runs < most*3/4 {
		t.Fatalf("history holds %d runs in %d bytes", runs, bytes)
	}
	before := g.saved()
	wantError(t, g.back(int64(runs)+1), "history holds only "+strconv.Itoa(runs))
	if g.saved() != before {
		t.Error("going back too far changed the world")
	}
	g.must(g.back(int64(runs)))
	g.tick(runs)
	if g.saved() != before {
		t.Error("the oldest run cannot be gone back to and repeated")
	}
}

func TestLongPauseKeepsHistory(t *testing.T) {
	g := newGame(t, world.KeepHistory(), world.HistoryLimit(64<<10))
	g.spawn(50, g.position, g.velocity.Of(Velocity{X: 1}), g.health)
	g.addMovement()
	g.AddSystem(world.System{Name: "blink", Always: true, Writes: world.Uses(g.health), Run: body(func(tx *world.Tx) {
		for _, h := range g.health.EditEach(tx) {
			h.HP = tx.Rand().IntN(100)
		}
	})})
	g.AddSystem(world.System{Name: "sparks", Always: true, Writes: world.Uses(g.frozen), Run: body(func(tx *world.Tx) {
		for e := range tx.Entities(world.All(g.frozen)) {
			tx.Despawn(e)
		}
		tx.SetName(tx.Spawn(g.frozen), "spark")
	})})
	before := g.saved()
	g.tick(2)
	g.Pause()
	for range 3000 {
		g.tick(1)
		g.update(func(tx *world.Tx) { g.score.Edit(tx).Points++ })
	}
	g.must(g.back(6))
	if g.saved() != before {
		t.Errorf("got\n%s\nwant\n%s", g.saved(), before)
	}
}

func TestHistoryIsOnOnlyForClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t)
		g.spawn(1, g.position, g.velocity.Of(Velocity{X: 1}))
		g.addMovement()
		for _, step := range []struct {
			name string
			do   func()
			runs int
		}{
			{"at first", func() {}, 0},
			{"with a feed", func() {
				_, err := feed.Follow(t.Context(), g.World, nil)
				g.must(err)
			}, 0},
			{"with a client", g.attach, 1},
			{"after it left", g.detach, 2},
			{"9 minutes on", func() { time.Sleep(9 * time.Minute) }, 3},
			{"11 minutes on", func() { time.Sleep(2 * time.Minute) }, 0},
		} {
			step.do()
			g.tick(1)
			if _, runs := g.history(); runs != step.runs {
				t.Errorf("%s: history holds %d runs, want %d", step.name, runs, step.runs)
			}
		}
	})
}

// BenchmarkSteadyChurn spawns and despawns 20 entities in each of 100,000 ticks,
// with history full. It reports the live heap at the end over that at tick 10,000.
func BenchmarkSteadyChurn(b *testing.B) {
	const limit = 16 << 20
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		g := newGame(b, world.KeepHistory(), world.HistoryLimit(limit))
		g.addMovement()
		g.AddSystem(world.System{Name: "emit", Writes: world.Uses(g.position, g.velocity, g.health, g.bag), Run: body(func(tx *world.Tx) {
			for range 19 {
				tx.Spawn(g.position, g.velocity.Of(Velocity{X: 1}), g.health.Of(Health{1 + tx.Rand().IntN(100)}))
			}
			tx.Spawn(g.health, g.bag.Of(Bag{Items: []string{strconv.Itoa(tx.Rand().Int())}}))
		})})
		g.AddSystem(world.System{Name: "age", Writes: world.Uses(g.health), Run: body(func(tx *world.Tx) {
			for e, h := range g.health.EditEach(tx) {
				h.HP--
				if h.HP == 0 {
					tx.Despawn(e)
				}
			}
		})})
		g.tick(10_000)
		early := heap()
		g.tick(90_000)
		late := heap()
		runtime.KeepAlive(g)
		b.ReportMetric(late/early, "late/early-heap")
		b.ReportMetric(late/limit, "heap/history-limit")
	}
}
