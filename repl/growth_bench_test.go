package repl_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// numbered formats each of the numbers from 0 to n-1, and joins the results.
func numbered(n int, format, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

// pausedShell returns a function that runs scripts on a new paused world.
func pausedShell(b *testing.B) (w *world.World, run func(script string)) {
	w = world.New(world.KeepHistory())
	w.Pause()
	conn, err := repl.Open(b.Context(), w, repl.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = conn.Close() })
	return w, func(script string) {
		if err := (&repl.Shell{Conn: conn}).RunScript(b.Context(), "growth.ecs", script, func(repl.Result) {}); err != nil {
			b.Fatal(err)
		}
	}
}

// growthCases lists work that once took quadratic time. For each, prepare sets up an input of size
// n, and returns the part to measure.
var growthCases = []struct {
	name    string
	size    int
	prepare func(b *testing.B, n int) func()
}{
	{"load-types", 1000, func(b *testing.B, n int) func() {
		w, run := pausedShell(b)
		run("atomic {\n" + numbered(n, "define c%d: int", "\n") + "\n" + numbered(n, "spawn 5 c%d", "\n") + "\n}")
		var file strings.Builder
		if err := save.Write(&file, w); err != nil {
			b.Fatal(err)
		}
		return func() {
			if err := save.Load(world.New(), strings.NewReader(file.String())); err != nil {
				b.Fatal(err)
			}
		}
	}},
	{"variables", 2000, func(b *testing.B, n int) func() {
		_, run := pausedShell(b)
		return func() { run("define hp: int\n" + numbered(n, "let v%d = 1; spawn hp(v%[1]d)", "\n")) }
	}},
	{"define-systems", 500, func(b *testing.B, n int) func() {
		_, run := pausedShell(b)
		return func() { run("define hp: int; spawn hp\n" + numbered(n, "system s%d { set hp += 1 }", "\n")) }
	}},
	{"tick-systems", 500, func(b *testing.B, n int) func() {
		_, run := pausedShell(b)
		run("define hp: int; spawn hp\n" + numbered(n, "system s%d { set hp += 1 }", "\n"))
		return func() { run("tick 10") }
	}},
	{"define-fields", 1000, func(b *testing.B, n int) func() {
		_, run := pausedShell(b)
		return func() { run("define wide { " + numbered(n, "f%d: int", ", ") + " }") }
	}},
}

// BenchmarkGrowth reports how much longer four times the input takes. Linear work gives 4, and
// quadratic work gives 16.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range growthCases {
		b.Run(c.name, func(b *testing.B) {
			var small, large time.Duration
			for range b.N {
				small += timeOf(c.prepare(b, c.size))
				large += timeOf(c.prepare(b, 4*c.size))
			}
			b.ReportMetric(float64(large.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(large)/float64(small), "x-for-4x")
		})
	}
}

func timeOf(work func()) time.Duration {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start)
}
