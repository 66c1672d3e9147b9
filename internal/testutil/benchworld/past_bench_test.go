package benchworld_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// BenchmarkPast measures looking at history, in a world where a different 1% of the entities, spread
// over every page, change in each tick. Each case reports its cost as a ratio to its yardstick.
func BenchmarkPast(b *testing.B) {
	const (
		entities = 100_000
		ticks    = 2000
	)
	w := benchworld.World(entities, 0)
	conn, err := repl.Open(b.Context(), w, repl.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close()
	run := func(b *testing.B, text string, tick int) {
		request := repl.Request{Text: text, Args: map[string]any{"$1": int64(tick)}}
		if _, err := conn.Exec(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
	timed := func(work func()) time.Duration {
		start := time.Now()
		work()
		return time.Since(start)
	}
	report := func(b *testing.B, yardstick time.Duration, unit string) {
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(yardstick), unit)
	}

	run(b, "define phase: int; add phase where position; set phase = randInt(0, 99)", 0)
	run(b, "system drift { set position.x += 1 where phase == tick % 100 }", 0)
	running := timed(func() { run(b, "tick $1", ticks) })
	var file bytes.Buffer
	if err := save.Write(&file, w); err != nil {
		b.Fatal(err)
	}
	loading := timed(func() {
		if err := save.Load(world.New(), &file); err != nil {
			b.Fatal(err)
		}
	})

	// The query reads every page that the ticks changed, as a filter or the map does.
	const lookAtAll = "at $1 count position.x > 500"
	b.Run("earlier", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			run(b, lookAtAll, ticks-1-i%ticks)
		}
		report(b, running/ticks, "x-tick")
	})
	b.Run("later", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			run(b, lookAtAll, i%ticks)
		}
		report(b, running/ticks, "x-tick")
	})
	b.Run("jump", func(b *testing.B) {
		random := rand.New(rand.NewPCG(1, 2))
		for b.Loop() {
			run(b, lookAtAll, random.IntN(ticks))
		}
		report(b, loading, "x-load")
	})
	b.Run("longestJump", func(b *testing.B) {
		for b.Loop() {
			run(b, "at -1 count position.x > 500; "+lookAtAll, 0)
		}
		report(b, loading, "x-load")
	})
	b.Run("trace", func(b *testing.B) {
		for b.Loop() {
			run(b, "trace @54321.position.x", 0)
		}
		report(b, running, "x-ticks")
	})
}
