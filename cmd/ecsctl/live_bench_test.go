//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
)

const (
	smallCrowd = 2_000
	largeCrowd = 100_000
	// settleTime lets the pacing settle before a measurement.
	settleTime = time.Second
	// addColumn adds position.x to the list, so that its rows change as the entities move.
	addColumn = "Cposition.x\r"
)

// BenchmarkLiveScreen runs the real inspector on a pseudo-terminal, attached to a 60 Hz game in
// another process. An iteration is one tick of real time, so run it with -benchtime 300x or more.
//
// It reports the ticks between two changes of each pane, and the ticks from a key to its result.
// %lost and p99-ms are what the game's frames lose by its own clock, and %header is the share that
// the inspector shows.
func BenchmarkLiveScreen(b *testing.B) {
	b.Run("demo", benchmarkDemo)
	for _, kind := range []string{"world", "structs", "maps"} {
		b.Run(kind+"/small", func(b *testing.B) { benchmarkSmallCrowd(b, kind) })
		b.Run(kind+"/attach", func(b *testing.B) { benchmarkAttaching(b, kind) })
		for _, view := range largeViews {
			b.Run(kind+"/"+view.name, func(b *testing.B) { benchmarkLargeCrowd(b, kind, view) })
		}
	}
	b.Run("bevy", benchmarkBevy)
}

// benchmarkDemo watches the roguelike at its full 60 Hz. Its
// creatures do not move in every tick, but their energy changes.
func benchmarkDemo(b *testing.B) {
	s := newSandbox(b)
	c := openConsole(b, s.command("ecsctl", "demo", "--speed", "1")).sees("running", "energy")
	time.Sleep(settleTime)
	watchPanes(b, c, "entity", "changes")
	reportHeader(b, c)
}

func attachToCrowd(b *testing.B, kind string, entities int) (*crowd, *console) {
	s := newSandbox(b)
	game := startCrowd(s, kind, entities)
	c := openConsole(b, s.command("ecsctl", "attach", "crowd"))
	c.sees("running", "▾ position").press(addColumn).sees("position.x  components")
	return game, c
}

func benchmarkSmallCrowd(b *testing.B, kind string) {
	game, c := attachToCrowd(b, kind, smallCrowd)
	c.press(":watch @1.position.x\r").sees("watch 1").press("\x1b")
	time.Sleep(settleTime)

	game.takeLosses()
	watchPanes(b, c, "entity", "list", "map", "systems", "changes", "watches")
	reportLosses(b, game.takeLosses())
	reportHeader(b, c)
}

// benchmarkAttaching measures a large game from the moment that the inspector starts, while history
// still grows into new memory.
func benchmarkAttaching(b *testing.B, kind string) {
	s := newSandbox(b)
	game := startCrowd(s, kind, largeCrowd)
	game.takeLosses()
	c := openConsole(b, s.command("ecsctl", "attach", "crowd")).sees("running", "▾ position")
	watchPanes(b, c, "entity")
	reportLosses(b, game.takeLosses())
}

// step is some keys, and the text that shows their result.
type step struct {
	keys, shows string
}

// largeView is a view of a large world. Its first step needs fields that are not yet mirrored.
type largeView struct {
	name  string
	first step
	// again changes the view once its fields are mirrored, and returns the ticks that each change took.
	again func(c *console) []float64
}

var largeViews = []largeView{
	{name: "list"},
	{name: "filter", first: step{"/health.hp < 10\r", "of 10,000"}, again: changeFilter},
	{name: "sort", first: step{"ohealth.hp\r", "health.hp↑"}, again: changeOrder},
	{name: "map", first: step{"2", "⣿"}, again: zoomAndPan},
}

func changeFilter(c *console) (ticks []float64) {
	const backspace = "\x7f"
	for hp := 11; hp <= 15; hp++ {
		keys := fmt.Sprintf("/%s%d\r", backspace, hp%10)
		ticks = append(ticks, ticksUntil(c, keys, showing(fmt.Sprintf("of %d,000", hp))))
		time.Sleep(settleTime / 5)
	}
	return ticks
}

func changeOrder(c *console) (ticks []float64) {
	for _, arrow := range []string{"↓", "↑", "↓", "↑", "↓"} {
		ticks = append(ticks, ticksUntil(c, "ohealth.hp\r", showing("health.hp"+arrow)))
		time.Sleep(settleTime / 5)
	}
	return ticks
}

// mapFooter matches the position and the scale of the map. They are hidden while it reads a new view.
var mapFooter = regexp.MustCompile(`y [-\d.]+ +[\d.]+ a cell`)

func zoomAndPan(c *console) (ticks []float64) {
	for _, key := range []string{"+", "J", "K", "-", "+"} {
		before := mapFooter.FindString(c.text())
		ticks = append(ticks, ticksUntil(c, key, func(screen string) bool {
			footer := mapFooter.FindString(screen)
			return footer != "" && footer != before
		}))
		time.Sleep(settleTime / 5)
	}
	return ticks
}

func benchmarkLargeCrowd(b *testing.B, kind string, view largeView) {
	game, c := attachToCrowd(b, kind, largeCrowd)
	time.Sleep(settleTime)

	game.takeLosses()
	var first float64
	var again []float64
	if view.again != nil {
		first = ticksUntil(c, view.first.keys, showing(view.first.shows))
		again = view.again(c)
	}
	watchPanes(b, c, "entity", "list")
	reportLosses(b, game.takeLosses())
	reportHeader(b, c)
	if view.again != nil {
		slices.Sort(again)
		b.ReportMetric(first, "ticks-to-show")
		b.ReportMetric(again[len(again)/2], "ticks-to-change")
	}
}

// benchmarkBevy reports, as %cpu, the share of a processor that the inspector adds to the game's use.
func benchmarkBevy(b *testing.B) {
	game := bevytest.Start(b, "", 60)
	s := newSandbox(b)
	target := "bevy://" + game.Address
	s.expect(target, fmt.Sprintf("spawn %d Transform{translation: {x: i %% 50, y: i / 50}}, Velocity{x: 1}", smallCrowd))
	processorShare := func(during func()) float64 {
		before, start := game.ProcessorTime(), time.Now()
		during()
		return (game.ProcessorTime() - before).Seconds() / time.Since(start).Seconds()
	}
	alone := processorShare(func() { time.Sleep(2 * settleTime) })

	c := openConsole(b, s.command("ecsctl", "attach", target))
	c.sees("running", "hero").press("/@orc\r").sees("1 of 1 ", "Velocity").press("\x1b")
	c.sees("of 2,0").press("Ctransform.translation.x\r").sees("name         Transform.")
	time.Sleep(settleTime)
	watched := processorShare(func() { watchPanes(b, c, "entity", "list") })
	b.ReportMetric(100*(watched-alone), "%cpu")
}
