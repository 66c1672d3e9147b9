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
	// clock is what the benchmarks measure. The -cputime flag replaces it.
	clock             = func() time.Duration { return time.Since(epoch) }
	usesProcessorTime bool
)

// medians runs the functions in turn for as long as b lasts, and returns the median time of each in
// milliseconds.
func medians(b *testing.B, work ...func()) []float64 {
	b.Helper()
	var all []func() time.Duration
	for _, fn := range work {
		all = append(all, timed(fn))
	}
	return mediansOf(b, all...)
}

// timed returns a function that calls fn, and returns how long that took.
func timed(fn func()) func() time.Duration {
	return func() time.Duration {
		start := clock()
		fn()
		return clock() - start
	}
}

// mediansOf is medians for functions that time themselves.
func mediansOf(b *testing.B, work ...func() time.Duration) []float64 {
	b.Helper()
	const minSamples = 5
	samples := make([][]float64, len(work))
	round := func() {
		for i, fn := range work {
			samples[i] = append(samples[i], fn().Seconds()*1000)
		}
	}
	runtime.GC()
	for b.Loop() {
		round()
	}
	for len(samples[0]) < minSamples {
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

// reportRatio reports a time, its baseline, and their ratio beside the target.
func reportRatio(b *testing.B, ms, baseline, maxRatio float64) {
	b.Helper()
	b.ReportMetric(ms, "ms")
	b.ReportMetric(baseline, "ms-baseline")
	report(b, ms/baseline, "x", "<=", maxRatio)
}

// compare measures work and a baseline, and reports their ratio beside the target.
func compare(b *testing.B, maxRatio float64, work, baseline func()) {
	b.Helper()
	ms := medians(b, work, baseline)
	reportRatio(b, ms[0], ms[1], maxRatio)
}

// compareSpeedup measures work and a slower baseline, and reports the speedup beside the target.
func compareSpeedup(b *testing.B, minSpeedup float64, work, baseline func()) {
	b.Helper()
	ms := medians(b, work, baseline)
	b.ReportMetric(ms[0], "ms")
	b.ReportMetric(ms[1], "ms-baseline")
	report(b, ms[1]/ms[0], "x-faster", ">=", minSpeedup)
}

// measure reports the time of work that has no target.
func measure(b *testing.B, work func()) {
	b.Helper()
	b.ReportMetric(medians(b, work)[0], "ms")
	b.ReportMetric(0, "ns/op")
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

// retainedBytes returns the result of build, and the bytes of heap that the result keeps alive.
func retainedBytes[T any](build func() T) (T, float64) {
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // a sync.Pool is emptied only by the second collection
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := live()
	made := build()
	return made, live() - before
}
