package host_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

// stall stops the game from calling Frame until fn has returned.
func (r *fixture) stall(fn func()) {
	r.stuck.Store(true)
	time.Sleep(2 * frameLength)
	fn()
	r.stuck.Store(false)
	time.Sleep(time.Second)
}

// untouched asserts that the game is still as newGame made it.
const untouched = "assert tick == 0 && @hero.position.x == 0 && @hero.health.hp == 30"

func TestAStoppedGameRunsNothingLater(t *testing.T) {
	inBothModes(t, nil, func(t *testing.T, r *fixture) {
		for _, text := range []string{"set @hero.health.hp = 1", "step", "tick 5", "resume", "count"} {
			r.stall(func() { r.refused(t.Context(), text, "the game has not") })
			r.do(untouched)
		}
	})
}

func TestAClientComesAndGoesWhileTheGameIsStopped(t *testing.T) {
	inBothModes(t, nil, func(t *testing.T, r *fixture) {
		r.do("resume; pause")
		r.stall(func() {
			if _, err := r.connect().Status(t.Context()); err == nil {
				t.Error("Status succeeded while the game was stopped")
			}
			if err := r.conn.Close(); err != nil || r.World().Paused() {
				t.Errorf("the pause outlasts its client: %v", err)
			}
		})
	})
}

// A step is cancelled if the game serves clients but never reaches its systems, as in a menu.
func TestAPendingStepIsCancelled(t *testing.T) {
	inMenu := func(g *game) {
		g.Frame(frameLength)
		if g.score.Points == 0 {
			g.System("walk", g.walk)
		}
	}
	inBothModes(t, inMenu, func(t *testing.T, r *fixture) {
		for _, text := range []string{"step", "step walk", "tick"} {
			check := func(ctx context.Context, reason string) {
				r.do("set score.points = 1")
				r.refused(ctx, text, reason)
				r.do("set score.points = 0")
				time.Sleep(time.Second)
				r.do(untouched)
			}
			check(t.Context(), "the game has not come to")

			ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, errors.New("interrupted"))
			check(ctx, "interrupted")
			cancel()

			time.AfterFunc(time.Second, func() { r.stuck.Store(true) })
			time.AfterFunc(5*time.Second, func() { r.stuck.Store(false) })
			check(t.Context(), "the game has not come to")
		}
	})
}

func TestOneClientStepsAtATime(t *testing.T) {
	inBothModes(t, loopVariants["time_conditional"], func(t *testing.T, r *fixture) {
		r.do("step")
		other := r.connect()
		var waiting sync.WaitGroup
		defer waiting.Wait()
		waiting.Go(func() { r.refused(t.Context(), "step fight", "the game has not come to system fight") })
		time.Sleep(time.Second)
		if _, err := other.Exec(t.Context(), repl.Request{Text: "step"}); err == nil || !strings.Contains(err.Error(), "another client") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCancel(t *testing.T) {
	inBothModes(t, nil, func(t *testing.T, r *fixture) {
		interrupt := func(text string) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), 500*time.Millisecond, errors.New("interrupted"))
			defer cancel()
			r.refused(ctx, text, "interrupted")
		}
		r.stall(func() { interrupt("set @hero.health.hp = 1") })
		r.do(untouched)

		interrupt("tick 1000")
		r.do("let reached = tick")
		time.Sleep(time.Second)
		r.do("assert tick == reached && tick > 10 && tick < 40 && @hero.position.x == tick")

		interrupt("resume; wait")
		r.do("assert tick > reached + 10")
	})
}

func TestEachTickTakesOneFrame(t *testing.T) {
	inBothModes(t, nil, func(t *testing.T, r *fixture) {
		start := time.Now()
		r.do("tick 60")
		if time.Since(start) > 63*frameLength {
			t.Errorf("60 ticks took %s", time.Since(start))
		}
	})
}

// goroutineID returns the id of the calling goroutine.
func goroutineID() string {
	var stack [32]byte
	return strings.Fields(string(stack[:runtime.Stack(stack[:], false)]))[1]
}

func TestTheGameIsCalledOnlyOnItsGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		var gameGoroutine string
		calls := map[string]bool{}
		check := func(method string) {
			calls[method] = true
			if goroutineID() != gameGoroutine {
				t.Errorf("%s was called on another goroutine", method)
			}
		}
		g.Host = host.New(spy{g.ecs(), check}, host.Names(func(uint64) string {
			check("name")
			return ""
		}))
		g.World().Pause()
		runAt60Hz(t, func(context.Context) {
			gameGoroutine = goroutineID()
			g.frame()
		})
		time.Sleep(time.Second)
		r := &fixture{game: g, t: t}
		r.conn = transcript.Open(t, g.World(), repl.Options{})
		defer r.conn.Close()
		r.do(`step; back; spawn position; set position.y = 1; remove position from @2; despawn @1; undo
			system drift { set position.y += 1 }; break when @0.position.y == 9; resume; wait 5s; show @0; save`)
		if _, err := r.conn.Complete(t.Context(), "show @"); err != nil {
			t.Error(err)
		}
		r.do("count")
		if len(calls) != 9 {
			t.Errorf("only %v were called", calls)
		}
	})
}

func TestTheDefaultRecordingEndsWhenTheGlueIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		g.Host = host.New(spy{g.ecs(), func(method string) {
			if method == "Get" {
				time.Sleep(50 * time.Millisecond)
			}
		}})
		runAt60Hz(t, func(context.Context) { g.frame() })
		r := &fixture{game: g, t: t}
		r.conn = r.connect()
		time.Sleep(8 * time.Second)
		if got := r.do("print tick > 200"); strings.TrimSpace(got) != "true" {
			t.Errorf("the game is still slowed down:\n%s", r.do("info"))
		}
	})
}

func TestASlowScriptSystemIsSuspended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		g.Host = host.New(spy{g.ecs(), func(method string) {
			if method == "Get" {
				time.Sleep(20 * time.Millisecond)
			}
		}})
		g.World().Pause()
		repl.EnableScripts(g.World(), repl.ScriptOptions{Budget: time.Second})
		runAt60Hz(t, func(context.Context) { g.frame() })
		r := &fixture{game: g, t: t}
		r.conn = r.connect()
		r.do("system slow { set @2.position.y += 1 }; tick 5; resume")
		time.Sleep(3 * time.Second)
		got := r.do("@2.position.y; info")
		// The system ran for five ticks under the client, and for three more in the running game.
		if !strings.HasPrefix(got, "8\n") || !strings.Contains(got, "paused       false") || !strings.Contains(got, "system slow: it is suspended") ||
			!strings.Contains(got, "enable slow") {
			t.Errorf("got:\n%s", got)
		}
	})
}
