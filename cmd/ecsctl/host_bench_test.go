//go:build unix

package main

import (
	"context"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world/host"
)

const crowd = 100_000

type (
	crowdPosition struct{ X, Y float64 }
	crowdHealth   struct{ HP, Max int }
	crowdEntity   struct {
		ID       int
		Name     string
		Position *crowdPosition
		Health   *crowdHealth
	}
)

// crowds makes games on each ready adapter, with a system that keeps the first entities moving.
var crowds = map[string]func() (*host.Host, func()){
	"structs": func() (*host.Host, func()) {
		all := make([]*crowdEntity, crowd)
		for i := range all {
			all[i] = &crowdEntity{ID: i + 1, Position: &crowdPosition{float64(i % 400), float64(i / 400)}, Health: &crowdHealth{i % 100, 100}}
		}
		all[0].Name = "first"
		return host.Structs[crowdEntity, int]{
				Entities: func() []*crowdEntity { return all },
				ID:       func(e *crowdEntity) int { return e.ID },
				Name:     func(e *crowdEntity) string { return e.Name },
			}.Host(), func() {
				for _, e := range all[:1000] {
					e.Position.X += 0.125
				}
			}
	},
	"maps": func() (*host.Host, func()) {
		alive, positions, healths := map[int]bool{}, map[int]*crowdPosition{}, map[int]crowdHealth{}
		for i := range crowd {
			alive[i+1], positions[i+1], healths[i+1] = true, &crowdPosition{float64(i % 400), float64(i / 400)}, crowdHealth{i % 100, 100}
		}
		return host.Maps[int]{
				Entities:   func() iter.Seq[int] { return maps.Keys(alive) },
				Alive:      func(e int) bool { return alive[e] },
				Components: []host.Store[int]{host.Map("position", &positions), host.Map("health", &healths)},
			}.Host(), func() {
				for e := range 1000 {
					positions[e+1].X += 0.125
				}
			}
	},
}

// BenchmarkInspectorOnHost runs a game of 100,000 entities at 60 Hz, a frame an
// iteration, with the inspector open in another process. It reports the time that
// Host.Frame and Host.System add: their share of the whole, and the cost of the slowest
// frames. worst-cpu-ms leaves out the time that other processes had the processor.
// refreshes/s shows that the inspector was not starved.
func BenchmarkInspectorOnHost(b *testing.B) {
	for _, adapter := range slices.Sorted(maps.Keys(crowds)) {
		for _, view := range []struct{ name, keys, shows string }{
			{"list", "", "100,000"},
			{"filter", "/health.hp < 10\r", "10,000"},
			{"sort", "ohealth.hp\r", "health.hp↑"},
			{"map", "2", "▒"},
		} {
			b.Run(adapter+"/"+view.name, func(b *testing.B) { benchmarkInspector(b, adapter, view.keys, view.shows) })
		}
	}
}

func benchmarkInspector(b *testing.B, adapter, keys, shows string) {
	const frameLength = time.Second / 60
	dir, err := socketDirectory(b.Cleanup)
	if err != nil {
		b.Fatal(err)
	}
	b.Setenv("ECSCTL_DIR", dir)
	h, move := crowds[adapter]()
	srv, err := remote.Serve(h.World(), "crowd")
	if err != nil {
		b.Fatal(err)
	}
	defer srv.Close()

	frames := time.Tick(frameLength)
	frame := func() (cost, busy time.Duration) {
		<-frames
		var own time.Duration
		used, start := processorTime(), time.Now()
		h.Frame(frameLength)
		h.System("move", func() {
			start := time.Now()
			move()
			own = time.Since(start)
		})
		cost = time.Since(start) - own
		return cost, min(cost, processorTime()-used)
	}
	ecsctl := exec.Command(filepath.Join(bin, "ecsctl"), "attach", "crowd")
	ecsctl.Env = append(os.Environ(), "HOME="+dir, "XDG_STATE_HOME="+b.TempDir(), "TERM=xterm-256color")
	c := openConsole(b, ecsctl)
	until := func(parts ...string) {
		ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
		defer cancel()
		for _, part := range parts {
			for !strings.Contains(c.text(), part) {
				frame()
				if ctx.Err() != nil {
					b.Fatalf("want %q on the screen:\n%s", part, c.text())
				}
			}
		}
		for range 60 {
			frame()
		}
	}
	until("running", "100,000", "position")
	pressed := time.Now()
	c.press(keys)
	until(shows)
	waited := time.Since(pressed) - time.Second // The last second of until is only a warm-up.

	var costs []time.Duration
	var total, busiest time.Duration
	shown, fresh := "", -1
	for b.Loop() {
		cost, busy := frame()
		costs, total, busiest = append(costs, cost), total+cost, max(busiest, busy)
		if len(costs)%15 == 1 {
			if x := shownX.FindString(c.text()); x != shown {
				shown, fresh = x, fresh+1
			}
		}
	}
	if screen := c.text(); !strings.Contains(screen, "running") || shown == "" {
		b.Fatalf("the inspector lost track:\n%s", screen)
	}
	slices.Sort(costs)
	milliseconds := func(quantile float64) float64 { return costs[int(quantile*float64(len(costs)-1))].Seconds() * 1000 }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*total.Seconds()/(frameLength.Seconds()*float64(b.N)), "%time")
	b.ReportMetric(busiest.Seconds()*1000, "worst-cpu-ms")
	b.ReportMetric(milliseconds(0.99), "p99-ms")
	b.ReportMetric(milliseconds(1), "worst-ms")
	b.ReportMetric(float64(fresh)/b.Elapsed().Seconds(), "refreshes/s")
	b.ReportMetric(waited.Seconds(), "s-to-show")
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// shownX matches the x of the selected entity.
var shownX = regexp.MustCompile(`\bx +[\d.]+`)
