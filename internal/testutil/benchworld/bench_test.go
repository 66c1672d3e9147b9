package benchworld_test

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

var plain = sync.OnceValue(func() *joined { return join(million) })

func limit() { plain().limit() }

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
	want := plain().limit()
	b.Run("OneCore", func(b *testing.B) { within(b, 3, countQ(b, benchworld.World(million, 0), want), limit) })
	b.Run("AgainstNaive", func(b *testing.B) {
		w, err := newNaive(million)
		if err != nil || w.count() != want {
			b.Fatal("the naive world does not agree:", err)
		}
		ms := medians(b, countQ(b, benchworld.World(million, 0), want), func() { w.count() })
		b.ReportMetric(ms[0], "ms")
		b.ReportMetric(ms[1], "ms-baseline")
		report(b, ms[1]/ms[0], "x-faster", ">=", 250)
	})
	b.Run("SparseTypes", func(b *testing.B) { within(b, 4, countQ(b, benchworld.World(million, 100), want), limit) })
	b.Run("GoStructs", func(b *testing.B) { within(b, 4, countQ(b, benchworld.NewGame(million).World, want), limit) })
	b.Run("TwoCores", func(b *testing.B) {
		ms := medians(b, countQ(b, benchworld.World(million, 0, world.Cores(2)), want), countQ(b, benchworld.World(million, 0), want))
		b.ReportMetric(ms[0], "ms")
		b.ReportMetric(ms[1], "ms-baseline")
		report(b, ms[1]/ms[0], "x-faster", ">=", 1.5)
	})
	b.Run("HostTables", func(b *testing.B) {
		game := newArchetypes(million)
		within(b, 8, countQ(b, host.New(game, host.Lock(new(sync.Mutex)), host.Tables(game.eachTable)).World(), want), limit)
	})
	b.Run("HostByEntity", func(b *testing.B) {
		h := host.New(newArchetypes(million), host.Lock(new(sync.Mutex)))
		timed(b, countQ(b, h.World(), want))
	})
}

// BenchmarkVM is a condition that no kernel covers.
func BenchmarkVM(b *testing.B) {
	conn := open(b, benchworld.World(million, 0))
	timed(b, func() { exec(b, conn, repl.Request{Text: "count (let hp = health.hp; hp < 10 && position.x > 500.0)"}) })
}

func timed(b *testing.B, work func()) {
	b.Helper()
	b.ReportMetric(medians(b, work)[0], "ms")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkSelect(b *testing.B) {
	conn := open(b, benchworld.World(million, 0))
	rows := func(b *testing.B, text string) [][]any {
		b.Helper()
		return exec(b, conn, repl.Request{Text: text}).(repl.Rows).Rows
	}
	b.Run("OrderByLimit", func(b *testing.B) {
		want := plain().lowest()
		within(b, 4, func() {
			if got := rows(b, "select self, position.x order by position.x limit 20"); got[19][1] != want[19] {
				b.Fatalf("got %v, want %v", got, want)
			}
		}, func() { plain().lowest() })
	})
	b.Run("GroupBy", func(b *testing.B) {
		want := plain().byKind()["chase"]
		within(b, 4, func() {
			if got := rows(b, "select ai.kind, count(), sum(position.x) where ai group by ai.kind"); got[0][1] != want.n || got[0][2] != want.sum {
				b.Fatalf("got %v, want %v", got[0], want)
			}
		}, func() { plain().byKind() })
	})
}

const frame = time.Second / 60

func update() { plain().update(frame.Seconds()) }

func ticking(b *testing.B, w *world.World) func() {
	b.Helper()
	tick := func() {
		if err := w.Tick(frame); err != nil {
			b.Fatal(err)
		}
	}
	for range 100 { // until history is full, and the heap has stopped growing
		tick()
	}
	return tick
}

// scripted returns work that runs U as a script system, and keeps so many bytes of history.
func scripted(b *testing.B, history int) func() {
	b.Helper()
	w := benchworld.World(million, 0, world.HistoryLimit(history))
	conn := open(b, w)
	exec(b, conn, repl.Request{Text: "system move { " + benchworld.U + " }"})
	before := exec(b, conn, repl.Request{Text: "print sum(position.y)"})
	tick := ticking(b, w)
	if exec(b, conn, repl.Request{Text: "print sum(position.y)"}) == before {
		b.Fatal("nothing moved")
	}
	return tick
}

func compiled(b *testing.B, options ...world.Option) func() {
	b.Helper()
	return ticking(b, moving(million, options...))
}

// moving returns a world that has U as a Go system.
func moving(entities int, options ...world.Option) *world.World {
	g := benchworld.NewGame(entities, options...)
	g.AddSystem(world.System{Name: "move", Reads: world.Uses(g.Velocity), Writes: world.Uses(g.Position), Run: func(tx *world.Tx) error {
		dt := tx.DT()
		world.EditEach2(tx, g.Position, g.Velocity, func(_ world.Entity, p *benchworld.Position, v benchworld.Velocity) {
			p.X += v.X * dt
			p.Y += v.Y * dt
		})
		return nil
	}})
	return g.World
}

func BenchmarkUpdate(b *testing.B) {
	adds := func(b *testing.B, with, without func()) {
		b.Helper()
		ms := medians(b, with, without, update)
		ratio(b, ms[0]-ms[1], ms[2], 4)
	}
	b.Run("Script", func(b *testing.B) { within(b, 6, scripted(b, 0), update) })
	b.Run("Go", func(b *testing.B) { within(b, 4, compiled(b), update) })
	b.Run("HistoryAddsToScript", func(b *testing.B) { adds(b, scripted(b, 256<<20), scripted(b, 0)) })
	b.Run("HistoryAddsToGo", func(b *testing.B) { adds(b, compiled(b, world.KeepHistory()), compiled(b)) })
}

func BenchmarkMemory(b *testing.B) {
	perEntity := func(sparse int, most float64) func(*testing.B) {
		return func(b *testing.B) {
			var bytes float64
			for b.Loop() {
				var w *world.World
				w, bytes = weigh(func() *world.World { return benchworld.World(million, sparse) })
				runtime.KeepAlive(w)
			}
			report(b, bytes/million, "B/entity", "<=", most)
		}
	}
	b.Run("Standard", perEntity(0, 64))
	b.Run("SparseTypes", perEntity(100, 110))
}

func BenchmarkTenMillion(b *testing.B) {
	small, smallBytes := weigh(func() *world.World { return benchworld.World(million, 0) })
	large, largeBytes := weigh(func() *world.World { return benchworld.World(10*million, 0) })
	within(b, 12, countQ(b, large, join(10*million).limit()), countQ(b, small, plain().limit()))
	report(b, largeBytes/smallBytes, "x-memory", "<=", 12)
}
