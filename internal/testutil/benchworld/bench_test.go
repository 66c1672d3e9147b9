package benchworld_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

// loops returns the data of the hand-written baselines.
var loops = sync.OnceValue(func() *joined { return join(million) })

// standard returns the standard world, which the benchmarks that only read it share.
var standard = sync.OnceValue(func() *world.World { return benchworld.World(million, 0) })

func countLoop() { loops().countQ() }

// countQ returns work that counts Q in w, and checks the answer.
func countQ(b *testing.B, w *world.World, want int64) func() {
	b.Helper()
	conn := open(b, w)
	return func() {
		if got := exec(b, conn, repl.Request{Text: "count " + benchworld.Q}); got != (repl.Value{Value: want}) {
			b.Fatalf("counted %v, want %d", got, want)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	want := loops().countQ()
	b.Run("OneCore", func(b *testing.B) {
		compare(b, 1.6, countQ(b, standard(), want), countLoop)
	})
	b.Run("AgainstNaive", func(b *testing.B) {
		w, err := newNaive(million)
		if err != nil || w.count() != want {
			b.Fatal("the naive world does not agree:", err)
		}
		compareSpeedup(b, 250, countQ(b, standard(), want), func() { w.count() })
	})
	b.Run("SparseTypes", func(b *testing.B) {
		compare(b, 4, countQ(b, benchworld.World(million, 100), want), countLoop)
	})
	b.Run("GoStructs", func(b *testing.B) {
		compare(b, 2.5, countQ(b, benchworld.NewGame(million).World, want), countLoop)
	})
	b.Run("TwoCores", func(b *testing.B) {
		twoCores := countQ(b, benchworld.World(million, 0, world.Cores(2)), want)
		oneCore := countQ(b, standard(), want)
		compareSpeedup(b, 1.5, twoCores, oneCore)
	})
	b.Run("HostTables", func(b *testing.B) {
		game := newArchetypes(million)
		h := host.New(game, host.Lock(new(sync.Mutex)), host.Tables(game.eachTable))
		compare(b, 8, countQ(b, h.World(), want), countLoop)
	})
	b.Run("HostByEntity", func(b *testing.B) {
		h := host.New(newArchetypes(million), host.Lock(new(sync.Mutex)))
		measure(b, countQ(b, h.World(), want))
	})
}

// BenchmarkVM measures Q without kernels.
func BenchmarkVM(b *testing.B) {
	conn := open(b, standard())
	want := repl.Value{Value: loops().countQ()}
	countOnVM := func(ctx context.Context, condition string) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			compare(b, 100, func() {
				if got, err := conn.Exec(ctx, repl.Request{Text: "count " + condition}); err != nil || got[0] != want {
					b.Fatalf("counted %v, want %v; error: %v", got, want, err)
				}
			}, countLoop)
		}
	}
	b.Run("KernelsOff", countOnVM(context.WithValue(b.Context(), query.VMOnly{}, true), benchworld.Q))
	b.Run("Let", countOnVM(b.Context(), "(let hp = health.hp; hp < 10 && position.x > 500.0)"))
}

// BenchmarkSpawn compares spawning into a new world, with history, against appending to new slices.
func BenchmarkSpawn(b *testing.B) {
	spawn := func(command string) func() time.Duration {
		return func() time.Duration {
			conn, err := repl.Open(b.Context(), world.New(world.KeepHistory()), repl.Options{})
			check(b, err)
			defer func() { check(b, conn.Close()) }()
			exec(b, conn, repl.Request{Text: "define p { x: float }"})
			return timed(func() { exec(b, conn, repl.Request{Text: command}) })()
		}
	}
	b.Run("Constant", func(b *testing.B) {
		ms := mediansOf(b, spawn("spawn 1000000 p{x: 1}"), timed(func() { appendRows(million) }))
		reportRatio(b, ms[0], ms[1], 10)
	})
	b.Run("Random", func(b *testing.B) {
		b.ReportMetric(mediansOf(b, spawn("spawn 1000000 p{x: rand()}"))[0], "ms")
		b.ReportMetric(0, "ns/op")
	})
}

func BenchmarkSelect(b *testing.B) {
	conn := open(b, standard())
	rows := func(b *testing.B, text string) [][]any {
		b.Helper()
		return exec(b, conn, repl.Request{Text: text}).(repl.Rows).Rows
	}
	b.Run("OrderByLimit", func(b *testing.B) {
		want := loops().lowest()
		compare(b, 4, func() {
			if got := rows(b, "select self, position.x order by position.x limit 20"); got[19][1] != want[19] {
				b.Fatalf("got %v, want %v", got, want)
			}
		}, func() { loops().lowest() })
	})
	b.Run("GroupBy", func(b *testing.B) {
		want := loops().byKind()["chase"]
		compare(b, 4, func() {
			got := rows(b, "select ai.kind, count(), sum(position.x) where ai group by ai.kind")
			if got[0][1] != want.n || got[0][2] != want.sum {
				b.Fatalf("got %v, want %v", got[0], want)
			}
		}, func() { loops().byKind() })
	})
}

const frame = time.Second / 60

func updateLoop() { loops().update(frame.Seconds()) }

// warmedTick returns work that ticks w once. It first ticks until the history is full and the heap
// has stopped growing.
func warmedTick(b *testing.B, w *world.World) func() {
	b.Helper()
	tick := func() {
		if err := w.Tick(frame); err != nil {
			b.Fatal(err)
		}
	}
	for range 40 {
		tick()
	}
	return tick
}

// scriptTick returns work that runs a command as a script system, with a history limit in bytes.
func scriptTick(b *testing.B, command string, history int) func() {
	b.Helper()
	w := benchworld.World(million, 0, world.HistoryLimit(history))
	conn := open(b, w)
	exec(b, conn, repl.Request{Text: "system move { " + command + " }"})
	before := exec(b, conn, repl.Request{Text: "print sum(position.y)"})
	tick := warmedTick(b, w)
	if exec(b, conn, repl.Request{Text: "print sum(position.y)"}) == before {
		b.Fatal("nothing moved")
	}
	return tick
}

// goTick returns work that runs U as a Go system.
func goTick(b *testing.B, options ...world.Option) func() {
	b.Helper()
	return warmedTick(b, worldWithGoSystem(million, options...))
}

// worldWithGoSystem returns a world that has U as a Go system.
func worldWithGoSystem(entities int, options ...world.Option) *world.World {
	g := benchworld.NewGame(entities, options...)
	move := func(tx *world.Tx) error {
		dt := tx.DT()
		world.EditEach2(tx, g.Position, g.Velocity, func(_ world.Entity, p *benchworld.Position, v benchworld.Velocity) {
			p.X += v.X * dt
			p.Y += v.Y * dt
		})
		return nil
	}
	g.AddSystem(world.System{Name: "move", Reads: world.Uses(g.Velocity), Writes: world.Uses(g.Position), Run: move})
	return g.World
}

func BenchmarkUpdate(b *testing.B) {
	const history = 256 << 20
	historyCost := func(b *testing.B, with, without func()) {
		b.Helper()
		ms := medians(b, with, without, updateLoop)
		reportRatio(b, ms[0]-ms[1], ms[2], 3)
	}
	b.Run("Script", func(b *testing.B) { compare(b, 3, scriptTick(b, benchworld.U, history), updateLoop) })
	b.Run("Vectors", func(b *testing.B) { compare(b, 3, scriptTick(b, benchworld.VectorU, history), updateLoop) })
	b.Run("Go", func(b *testing.B) { compare(b, 2.5, goTick(b), updateLoop) })
	b.Run("HistoryAddsToScript", func(b *testing.B) {
		historyCost(b, scriptTick(b, benchworld.U, history), scriptTick(b, benchworld.U, 0))
	})
	b.Run("HistoryAddsToGo", func(b *testing.B) { historyCost(b, goTick(b, world.KeepHistory()), goTick(b)) })
}

func BenchmarkMemory(b *testing.B) {
	perEntity := func(sparse int, maxBytes float64) func(*testing.B) {
		return func(b *testing.B) {
			var bytes float64
			for b.Loop() {
				var w *world.World
				w, bytes = retainedBytes(func() *world.World { return benchworld.World(million, sparse) })
				runtime.KeepAlive(w)
			}
			report(b, bytes/million, "B/entity", "<=", maxBytes)
		}
	}
	b.Run("Standard", perEntity(0, 64))
	b.Run("SparseTypes", perEntity(100, 110))
}

func BenchmarkTenMillion(b *testing.B) {
	small, smallBytes := retainedBytes(func() *world.World { return benchworld.World(million, 0) })
	large, largeBytes := retainedBytes(func() *world.World { return benchworld.World(10*million, 0) })
	compare(b, 12, countQ(b, large, join(10*million).countQ()), countQ(b, small, loops().countQ()))
	report(b, largeBytes/smallBytes, "x-memory", "<=", 12)
}
