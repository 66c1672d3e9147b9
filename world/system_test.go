package world_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/world"
)

func TestUndeclaredAccess(t *testing.T) {
	const undeclared = "it uses position, which is not among its declared reads or writes"
	for name, test := range map[string]struct {
		run  func(*game, *world.Tx)
		want string
	}{
		"get":    {func(g *game, tx *world.Tx) { g.position.Get(tx, 1) }, undeclared},
		"spawn":  {func(g *game, tx *world.Tx) { tx.Spawn(g.position) }, undeclared},
		"filter": {func(g *game, tx *world.Tx) { tx.Count(world.None(g.position)) }, undeclared},
		"join that matches nothing": {func(g *game, tx *world.Tx) {
			world.EditEach2(tx, g.frozen, g.position, func(world.Entity, *Frozen, Position) {})
		}, undeclared},
		"edit":   {func(g *game, tx *world.Tx) { g.bag.Edit(tx, 1) }, "it writes bag, which it declared only as read"},
		"remove": {func(g *game, tx *world.Tx) { g.bag.Remove(tx, 1) }, "it writes bag, which it declared only as read"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, world.KeepHistory())
			g.spawn(1, g.position, g.bag.Of(Bag{Items: []string{"key"}}))
			g.AddSystem(world.System{Name: "sly", Reads: world.Uses(g.bag), Writes: world.Uses(g.score, g.frozen), Run: body(func(tx *world.Tx) {
				g.score.Edit(tx).Points++
				test.run(g, tx)
			})})
			before := g.data()
			wantError(t, g.Tick(frame), "system sly: "+test.want)
			if g.data() != before {
				t.Error("the run was not rolled back")
			}
		})
	}
}

func TestOrderTogglesAndPause(t *testing.T) {
	g := newGame(t)
	var ran string
	for _, s := range []world.System{{Name: "b"}, {Name: "d", Always: true}, {Name: "a", Before: "b"}, {Name: "c", After: "b"}} {
		s.Run = body(func(tx *world.Tx) { ran += fmt.Sprint(s.Name, tx.Ticks()) })
		g.AddSystem(s)
	}
	for _, step := range []struct {
		do   func()
		want string
	}{
		{func() {}, "a0b0c0d0"},
		{func() { g.must(g.SetEnabled("b", false)) }, "a1c1d1"},
		{g.Pause, "d2"},
		{func() {}, "d2"},
		{func() { g.must(g.SetEnabled("d", false)) }, ""},
		{g.Resume, "a2c2"},
		{func() { g.must(g.SetEnabled("b", true)) }, "a3b3c3"},
	} {
		ran = ""
		step.do()
		g.tick(1)
		if ran != step.want {
			t.Fatalf("ran %q, want %q", ran, step.want)
		}
	}
	wantError(t, g.SetEnabled("nobody", true), "unknown system nobody")
}

func TestAddSystemRefuses(t *testing.T) {
	g, run := newGame(t), body(func(*world.Tx) {})
	g.AddSystem(world.System{Name: "a", Run: run})
	before := g.saved()
	for want, s := range map[string]world.System{
		"it needs a Name and a Run": {Name: "b"},
		"the name is taken":         {Name: "a", Run: run},
		"its name is not UTF-8":     {Name: "\xff", Run: run},
		"at most one of Every":      {Name: "b", Run: run, Every: time.Second, EveryTicks: 1},
		"unknown system c":          {Name: "b", Run: run, After: "c"},
		"not both":                  {Name: "b", Run: run, Before: "a", After: "a"},
	} {
		wantError(t, panicOf(func() { g.AddSystem(s) }), want)
	}
	if g.saved() != before {
		t.Error("a refused system left a trace")
	}
}

func TestIntervals(t *testing.T) {
	for _, test := range []struct {
		system world.System
		dt     time.Duration
		ticks  int
		want   string // tick:dt
	}{
		{world.System{}, time.Second / 4, 2, "1:0.25 2:0.25"},
		{world.System{EveryTicks: 3}, time.Second / 4, 7, "3:0.75 6:0.75"},
		{world.System{Every: time.Second}, frame, 180, "60:1 120:1 180:1"},
		{world.System{Every: time.Second}, 400 * time.Millisecond, 8, "3:1 5:1 8:1"},
		{world.System{Every: time.Second}, 2500 * time.Millisecond, 2, "1:2 2:3"},
	} {
		g := newGame(t)
		var runs []string
		test.system.Name, test.system.Run = "s", body(func(tx *world.Tx) { runs = append(runs, fmt.Sprint(tx.Ticks()+1, ":", tx.DT())) })
		g.AddSystem(test.system)
		for range test.ticks {
			g.must(g.Tick(test.dt))
		}
		if got := strings.Join(runs, " "); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestFailure(t *testing.T) {
	jam := errors.New("jammed")
	for how, fail := range map[string]func() error{
		"system b: jammed":             func() error { return jam },
		"system b: panic: jammed (at ": func() error { panic(jam) },
	} {
		for _, test := range []struct {
			name    string
			options []world.Option
			client  bool
			points  int
		}{
			{name: "alone", points: 111},
			{name: "with history", options: []world.Option{world.KeepHistory()}, points: 101},
			{name: "with a client", client: true, points: 1},
		} {
			t.Run(test.name, func(t *testing.T) {
				g, broken := newGame(t, test.options...), true
				g.update(func(tx *world.Tx) { g.score.Set(tx, Score{}) })
				for i, name := range []string{"a", "b", "c"} {
					g.AddSystem(world.System{Name: name, Writes: world.Uses(g.score), Run: func(tx *world.Tx) error {
						g.score.Edit(tx).Points += []int{1, 10, 100}[i]
						if name == "b" && broken {
							return fail()
						}
						return nil
					}})
				}
				if test.client {
					g.attach()
				}
				err := g.Tick(frame)
				if g.points() != test.points || g.Paused() != test.client {
					t.Fatalf("%d points, paused %t", g.points(), g.Paused())
				}
				if !test.client {
					wantError(t, err, how)
					if !errors.Is(err, jam) && !strings.Contains(err.Error(), "system_test.go:") {
						t.Errorf("%v neither wraps the error nor places the panic", err)
					}
					return
				}
				g.must(err)
				g.client(func(c *core.World) { wantError(t, c.State().Stop.Err, how) })
				broken = false
				g.detach()
				g.tick(1)
				if g.points() != 111 {
					t.Errorf("finishing the tick after the client left gave %d points", g.points())
				}
			})
		}
	}
}

func TestRandomStreamsAreSeparate(t *testing.T) {
	draws := func(seed int64, noise bool) (numbers []int) {
		g := newGame(t, world.Seed(seed))
		if noise {
			g.AddSystem(world.System{Name: "noise", Run: body(func(tx *world.Tx) { tx.Rand().Int() })})
		}
		g.AddSystem(world.System{Name: "dice", Run: body(func(tx *world.Tx) { numbers = append(numbers, tx.Rand().Int()) })})
		g.tick(2)
		return numbers
	}
	if plain := draws(1, false); plain[0] == plain[1] || !slices.Equal(plain, draws(1, true)) || slices.Equal(plain, draws(2, false)) {
		t.Errorf("seed 1 draws %v, beside another system %v, and seed 2 %v", plain, draws(1, true), draws(2, false))
	}
}

func TestParallel(t *testing.T) {
	for _, test := range []struct {
		name     string
		second   func(*game) world.System
		together bool
	}{
		{"same read", func(g *game) world.System { return world.System{Parallel: true, Reads: world.Uses(g.velocity)} }, true},
		{"not opted in", func(*game) world.System { return world.System{} }, false},
		{"reads its write", func(g *game) world.System { return world.System{Parallel: true, Reads: world.Uses(g.position)} }, false},
		{"writes its read", func(g *game) world.System { return world.System{Parallel: true, Writes: world.Uses(g.velocity)} }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			g, work := newGame(t), body(func(*world.Tx) { time.Sleep(time.Second) })
			g.AddSystem(world.System{Name: "first", Parallel: true, Reads: world.Uses(g.velocity), Writes: world.Uses(g.position), Run: work})
			second := test.second(g)
			second.Name, second.Run = "second", work
			g.AddSystem(second)
			start := time.Now()
			g.tick(1)
			if (time.Since(start) == time.Second) != test.together {
				t.Errorf("%s: two systems of a second each took %s", test.name, time.Since(start))
			}
		})
	}
}

func TestParallelFailureTakesBackLaterRuns(t *testing.T) {
	g := newGame(t)
	g.spawn(1, g.health)
	g.AddSystem(world.System{Name: "a", Parallel: true, Writes: world.Uses(g.health), Run: body(func(tx *world.Tx) { g.health.Edit(tx, 1).HP = 7 })})
	g.AddSystem(world.System{Name: "b", Parallel: true, Run: body(func(tx *world.Tx) { tx.Spawn() })})
	g.AddSystem(world.System{Name: "c", Parallel: true, Writes: world.Uses(g.score), Run: body(func(tx *world.Tx) { g.score.Edit(tx).Points++ })})
	g.attach()
	g.tick(1)
	g.client(func(c *core.World) {
		wantError(t, c.State().Stop.Err, "system b: it spawns an entity, which a parallel system may not")
	})
	if file := g.saved(); g.points() != 5 || !strings.Contains(file, `"health":{"hp":7}`) || !strings.Contains(file, `"after":"a"`) {
		t.Errorf("want the run of a, and not that of c:\n%s", file)
	}
}

func TestRunKeepsTheRateAndReturnsFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame(t, world.Rate(10))
		g.AddSystem(world.System{Name: "count", Writes: world.Uses(g.score), Run: func(tx *world.Tx) error {
			g.score.Edit(tx).Points++
			if tx.Ticks() == 15 {
				return errors.New("enough")
			}
			return nil
		}})
		ctx, cancel := context.WithTimeout(t.Context(), 950*time.Millisecond)
		defer cancel()
		g.must(g.Run(ctx))
		if g.points() != 5+10 {
			t.Errorf("%d ticks in a second", g.points()-5)
		}
		wantError(t, g.Run(t.Context()), "system count: enough")
	})
}
