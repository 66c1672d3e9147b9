package benchworld_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/recording"
	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

const pastTicks = 2000

// yardsticks are the times that the cost of looking at history is compared with.
type yardsticks struct {
	// running is for running and recording all the ticks, and loading for loading the world.
	running, loading time.Duration
}

// BenchmarkPast measures looking at history, in a world where a different 1% of the entities, spread
// over every page, change in each tick. Each case reports its cost as a ratio to its yardstick.
func BenchmarkPast(b *testing.B) {
	w := benchworld.World(100_000, 0)
	conn := connect(b, w)
	runAt(b, conn, "define phase: int; add phase where position; set phase = randInt(0, 99)", 0)
	runAt(b, conn, "system drift { set position.x += 1 where phase == tick % 100 }", 0)

	var usual yardsticks
	start := time.Now()
	runAt(b, conn, "tick $1", pastTicks)
	usual.running = time.Since(start)

	var file bytes.Buffer
	stopOn(b, save.Write(&file, w))
	start = time.Now()
	stopOn(b, save.Load(world.New(), &file))
	usual.loading = time.Since(start)

	b.Run("memory", func(b *testing.B) {
		benchmarkMoves(b, conn, usual)
		benchmarkTrace(b, conn, usual)
	})

	path := filepath.Join(b.TempDir(), "past.ecsrec")
	stopOn(b, save.Record(w, path).Save())
	b.Run("recording", func(b *testing.B) {
		replay := openRecording(b, path, 256<<20)
		benchmarkMoves(b, replay, usual)
		benchmarkTrace(b, replay, usual)
	})
	// History holds only the last few ticks of this one, so nearly every look starts from a keyframe.
	b.Run("beyondHistory", func(b *testing.B) { benchmarkMoves(b, openRecording(b, path, 16<<20), usual) })
}

func benchmarkMoves(b *testing.B, conn repl.Conn, usual yardsticks) {
	// The query reads every page that the ticks changed, as a filter or the map does.
	const lookAtAll = "at $1 count position.x > 500"
	b.Run("earlier", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			runAt(b, conn, lookAtAll, pastTicks-1-i%pastTicks)
		}
		reportCost(b, usual.running/pastTicks, "x-tick")
	})
	b.Run("later", func(b *testing.B) {
		runAt(b, conn, lookAtAll, 0)
		for i := 1; b.Loop(); i++ {
			runAt(b, conn, lookAtAll, i%pastTicks)
		}
		reportCost(b, usual.running/pastTicks, "x-tick")
	})
	b.Run("jump", func(b *testing.B) {
		random := rand.New(rand.NewPCG(1, 2))
		var worst time.Duration
		for b.Loop() {
			start := time.Now()
			runAt(b, conn, lookAtAll, random.IntN(pastTicks))
			worst = max(worst, time.Since(start))
		}
		reportCost(b, usual.loading, "x-load")
		b.ReportMetric(float64(worst)/float64(usual.loading), "worst-x-load")
	})
	b.Run("longestJump", func(b *testing.B) {
		for b.Loop() {
			runAt(b, conn, "at -1 count position.x > 500; "+lookAtAll, 0)
		}
		reportCost(b, usual.loading, "x-load")
	})
}

func benchmarkTrace(b *testing.B, conn repl.Conn, usual yardsticks) {
	b.Run("trace", func(b *testing.B) {
		for b.Loop() {
			runAt(b, conn, "trace @54321.position.x", 0)
		}
		reportCost(b, usual.running, "x-ticks")
	})
}

// openRecording returns a client of a recording at its end, with a limit on history in bytes.
func openRecording(b *testing.B, path string, historyLimit int) repl.Conn {
	file, err := os.Open(path)
	stopOn(b, err)
	session, err := recording.Open(b.Context(), file)
	stopOn(b, err)
	driver, err := engine.Open(b.Context(), session)
	stopOn(b, err)
	b.Cleanup(func() { _ = driver.Close() })
	driver.World().History().SetLimit(historyLimit)
	stopOn(b, driver.SeekEnd(b.Context()))
	return connect(b, (*world.World)(driver.World()))
}

func connect(b *testing.B, w *world.World) repl.Conn {
	conn, err := repl.Open(b.Context(), w, repl.Options{})
	stopOn(b, err)
	b.Cleanup(func() { _ = conn.Close() })
	return conn
}

// runAt runs commands with a tick as $1.
func runAt(b *testing.B, conn repl.Conn, text string, tick int) {
	_, err := conn.Exec(b.Context(), repl.Request{Text: text, Args: map[string]any{"$1": int64(tick)}})
	stopOn(b, err)
}

func reportCost(b *testing.B, yardstick time.Duration, unit string) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(yardstick), unit)
}

func stopOn(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
