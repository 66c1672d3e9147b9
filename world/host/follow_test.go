package host_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/world/host"
)

// tally is all the data of a [shapedGame]. Hash depends on every call, and on their order.
type tally struct{ Hash, Work uint32 }

// marker is how a [shapedGame] calls a system.
type marker func(name string, fn func())

// shapedGame is a game whose frame has a random shape, which depends on the game's own data.
type shapedGame struct {
	tally tally
	frame func(marker)
}

func newShapedGame(seed uint64) *shapedGame {
	g := &shapedGame{}
	random := rand.New(rand.NewPCG(seed, 0))
	parts := append(g.randomParts(random, 2), g.call("last"))
	g.frame = func(mark marker) { runParts(parts, mark) }
	return g
}

func runParts(parts []func(marker), mark marker) {
	for _, part := range parts {
		part(mark)
	}
}

func (g *shapedGame) call(name string) func(marker) {
	return func(mark marker) {
		mark(name, func() { g.tally.Hash = (g.tally.Hash^uint32(name[0]))*16777619>>1 + 1 })
	}
}

func (g *shapedGame) randomParts(random *rand.Rand, depth int) (parts []func(marker)) {
	for range 1 + random.IntN(3) {
		parts = append(parts, g.randomPart(random, depth))
	}
	return parts
}

func (g *shapedGame) randomPart(random *rand.Rand, depth int) func(marker) {
	name := string(rune('a' + random.IntN(6)))
	if depth == 0 {
		return g.call(name)
	}
	inner := g.randomParts(random, depth-1)
	switch random.IntN(9) {
	case 0:
		return func(mark marker) {
			if g.tally.Hash%3 == 0 {
				runParts(inner, mark)
			}
		}
	case 1:
		return func(mark marker) {
			for range g.tally.Hash % 3 {
				runParts(inner, mark)
			}
		}
	case 2:
		return func(mark marker) { mark("outer", func() { runParts(inner, mark) }) }
	case 3:
		return func(mark marker) {
			first := int(g.tally.Hash) % len(inner)
			runParts(slices.Concat(inner[first:], inner[:first]), mark)
		}
	case 4:
		return func(mark marker) {
			mark("fill", func() { g.tally.Work = g.tally.Hash % 3 })
			for g.tally.Work > 0 {
				mark("drain", func() { g.tally.Work-- })
				g.call(name)(mark)
			}
		}
	}
	return g.call(name)
}

// aloneAfter returns the data of the game after some frames with no host.
func aloneAfter(seed uint64, frames int) tally {
	g := newShapedGame(seed)
	for range frames {
		g.frame(func(_ string, fn func()) { fn() })
	}
	return g.tally
}

// hostOf returns a host for a game that has only a resource.
func hostOf(resource any) *host.Host {
	return host.Maps[int]{
		Entities: func() iter.Seq[int] { return func(func(int) bool) {} },
		Alive:    func(int) bool { return false },
	}.Host(host.Resource("", resource))
}

func TestSteppingNeverChangesTheResult(t *testing.T) {
	loops := map[string]func(*host.Host, *shapedGame){
		"plain": func(h *host.Host, g *shapedGame) {
			h.Frame(frameLength)
			g.frame(h.System)
		},
		"guarded": func(h *host.Host, g *shapedGame) {
			if h.Frame(frameLength) {
				g.frame(h.System)
			}
		},
		"RunTick": func(h *host.Host, g *shapedGame) {
			h.RunTick(frameLength, func() { g.frame(h.System) }, nil)
		},
	}
	commands := []string{"step", "step", "step", "step; step", "tick", "tick 2", "pause", "resume"}
	const seeds = 60
	for name, loop := range loops {
		for seed := range uint64(seeds) {
			synctest.Test(t, func(t *testing.T) {
				g := newShapedGame(seed)
				h := hostOf(&g.tally)
				// Odd seeds are stepped from their first frame, when nothing is known of their shape.
				for range 30 * (1 - seed%2) {
					loop(h, g)
				}
				h.World().Pause()
				r := playing(t, h, func() { loop(h, g) })

				random := rand.New(rand.NewPCG(seed, 1))
				var output string
				for range 30 {
					output += r.do("%s", commands[random.IntN(len(commands))])
					time.Sleep(time.Duration(random.IntN(3)) * frameLength)
				}
				output += r.do("tick; tick")
				if strings.Contains(output, "cannot be followed") {
					t.Fatalf("%s loop, seed %d:\n%s", name, seed, output)
				}
				var ticks int
				if _, err := fmt.Sscan(r.do("print tick"), &ticks); err != nil {
					t.Fatal(err)
				}
				if got, want := r.do("print tally.hash"), fmt.Sprintln(aloneAfter(seed, ticks).Hash); got != want {
					t.Errorf("%s loop, seed %d: after %d ticks the hash is %s, and alone it is %s", name, seed, ticks, got, want)
				}
			})
		}
	}
}

func TestARepeatedSystemRunsEachTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type runs map[string]int
		counts := runs{}
		var drawn atomic.Int64
		h := hostOf(&counts)
		h.World().Pause()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			for _, name := range []string{"a", "count", "b", "count", "c"} {
				h.System(name, func() { counts[name]++ })
			}
			drawn.Add(1)
		})
		r.do("tick 30; assert runs == {a: 30, b: 30, c: 30, count: 60}")
		if got := r.do("systems"); strings.Index(got, "\nb ") > strings.Index(got, "\nc ") {
			t.Errorf("the systems are out of order:\n%s", got)
		}
		if got := r.do("step; step; step; step; pause"); !strings.HasSuffix(got, "paused in tick 31, after count\n") {
			t.Error(got)
		}
		synctest.Wait()
		before := drawn.Load()
		time.Sleep(time.Second)
		synctest.Wait()
		if frames := drawn.Load() - before; frames < 59 {
			t.Errorf("the game drew %d frames in a second of the pause", frames)
		}
		r.do("tick; assert runs == {a: 31, b: 31, c: 31, count: 62}")
	})
}

func TestAFrameThatCannotBeFollowedSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var data tally
		h := hostOf(&data)
		h.World().Pause()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			if data.Work == 0 {
				h.System("start", func() { data.Work = 1 })
				h.System("greet", func() { data.Hash++ })
			}
			h.System("finish", func() { data.Work = 0 })
		})
		want := "cannot be followed: it had yet to call [greet, finish], and now calls [finish]"
		if got := r.do("tick 30; step; step"); !strings.Contains(got, want) {
			t.Error(got)
		}
		r.do("tick; let before = tally.hash; repeat 6 { step }; assert tally.hash == before + 2 && tick == 33")
	})
}

func TestALoopThatWaitsForItsSystemDoesNotHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var data tally
		h := hostOf(&data)
		h.World().Pause()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			h.System("fill", func() { data.Work = 3 })
			for data.Work > 0 {
				h.System("drain", func() { data.Work--; data.Hash++ })
			}
		})
		r.do("tick 30; step; step; assert tally.work == 2; tick 2; assert tally.hash == 96 && tick == 32")
	})
}

func TestABreakpointInARareEventLosesNoSystem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var data tally
		h := hostOf(&data)
		h.World().Pause()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			h.System("usual", func() {})
			if data.Work > 0 {
				h.System("handle", func() { data.Work = 0 })
				h.System("after", func() { data.Hash++ })
			}
		})
		r.do("tick 30; set tally.work = 1; break on tally.work; tick 5; assert tally.hash == 0")

		// The next command comes from another client, a while after this one has left.
		h.World().Pause()
		_ = r.conn.Close()
		time.Sleep(time.Second)
		r.conn = r.connect()
		r.do("step; step; tick 3; assert tally.hash == 1")
	})
}

func TestAHeldGameStepsASystemByName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type runs map[string]int
		counts := runs{}
		h := hostOf(&counts)
		h.World().Pause()
		r := playing(t, h, func() {
			if !h.Frame(frameLength) {
				return
			}
			for _, name := range []string{"a", "b", "c"} {
				h.System(name, func() { counts[name]++ })
			}
		})
		r.do("tick; step; step a; step c; assert runs == {a: 3, b: 1, c: 2}")
		r.do("tick; assert runs == {a: 3, b: 2, c: 3} && tick == 2")
	})
}

func TestAPanicPausesTheGameOnlyForAClient(t *testing.T) {
	var data tally
	divide := func() { data.Hash += 6 / data.Work }
	synctest.Test(t, func(t *testing.T) {
		h := hostOf(&data)
		h.World().Pause()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			h.System("divide", divide)
		})
		for _, want := range []string{"system divide: panic: runtime error: integer divide by zero", "follow_test.go:"} {
			r.refused(t.Context(), "step", want)
			r.refused(t.Context(), "resume; wait 1s", want)
		}
		r.do("set tally.work = 2; tick; assert tally.hash == 3")
	})

	defer func() {
		if recover() == nil {
			t.Error("with no client, the panic was swallowed")
		}
	}()
	data.Work = 0
	h := hostOf(&data)
	h.Frame(frameLength)
	h.System("divide", divide)
}
