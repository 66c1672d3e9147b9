package benchworld_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

const million = 1_000_000

var (
	epoch = time.Now()
	clock = func() time.Duration { return time.Since(epoch) }
)

// medians runs some work in turns for as long as b lasts, and returns the median milliseconds of each.
func medians(b *testing.B, work ...func()) []float64 {
	b.Helper()
	const fewest = 5
	samples := make([][]float64, len(work))
	round := func() {
		for i, fn := range work {
			start := clock()
			fn()
			samples[i] = append(samples[i], (clock()-start).Seconds()*1000)
		}
	}
	runtime.GC()
	for b.Loop() {
		round()
	}
	for len(samples[0]) < fewest {
		round()
	}
	out := make([]float64, len(work))
	for i, times := range samples {
		slices.Sort(times)
		out[i] = times[len(times)/2]
	}
	return out
}

// report shows a figure beside its target. A miss is not a failure, since a busy machine can cause one.
func report(b *testing.B, figure float64, unit, relation string, target float64) {
	b.Helper()
	verdict := "met"
	if (relation == "<=" && figure > target) || (relation == ">=" && figure < target) {
		verdict = "MISSED"
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure, fmt.Sprintf("%s(%s%g:%s)", unit, relation, target, verdict))
}

// ratio reports the time of some work, that of its baseline, and their ratio against the most it may be.
func ratio(b *testing.B, ms, baseline, most float64) {
	b.Helper()
	b.ReportMetric(ms, "ms")
	b.ReportMetric(baseline, "ms-baseline")
	report(b, ms/baseline, "x", "<=", most)
}

func within(b *testing.B, most float64, work, baseline func()) {
	b.Helper()
	ms := medians(b, work, baseline)
	ratio(b, ms[0], ms[1], most)
}

func open(tb testing.TB, w *world.World) repl.Conn {
	tb.Helper()
	conn, err := repl.Open(tb.Context(), w, repl.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = conn.Close() })
	return conn
}

// exec parses, checks and runs a command, and returns its last result.
func exec(tb testing.TB, conn repl.Conn, request repl.Request) repl.Result {
	tb.Helper()
	results, err := conn.Exec(tb.Context(), request)
	if err != nil {
		tb.Fatal(err)
	}
	return results[len(results)-1]
}

// weigh returns what build makes, and the bytes that it keeps alive.
func weigh[T any](build func() T) (T, float64) {
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools take two
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := live()
	made := build()
	return made, live() - before
}
