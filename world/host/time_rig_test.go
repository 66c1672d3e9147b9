package host_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

const frameLength = time.Second / 60

// shapes has the loops other than [game.frame], by the name of their transcript.
var shapes = map[string]func(*game){
	"time_frames": func(g *game) {
		if g.Frame(frameLength) {
			g.walk()
			g.fight()
		}
	},
	"time_conditional": func(g *game) {
		g.Frame(frameLength)
		if g.score.Points < 0 {
			g.System("mercy", func() { g.score.Points = 0 })
		}
		g.System("walk", g.walk)
		if g.actors[0].Position.X%3 == 0 {
			g.System("fight", g.fight)
		}
	},
	"time_repeated": func(g *game) {
		g.Frame(frameLength)
		for range 2 {
			g.System("walk", g.walk)
		}
		g.System("fight", g.fight)
	},
	"time_nested": func(g *game) {
		g.Frame(frameLength)
		g.System("update", func() {
			g.System("walk", g.walk)
			g.System("fight", g.fight)
		})
		g.Always("draw", func() { g.System("count", func() { g.score.Points += 100 }) })
	},
	"time_outside": func(g *game) {
		if g.Frame(frameLength) && g.actors[0].Position.X == 5 {
			g.actors[1].Health.HP = 1
		}
		g.System("walk", g.walk)
		g.System("fight", g.fight)
	},
}

// chanLock is a lock that synctest's clock does not wait for.
type chanLock chan struct{}

func (l chanLock) Lock()   { l <- struct{}{} }
func (l chanLock) Unlock() { <-l }

// rig is a game that runs at 60 Hz on synctest's clock, with a client.
type rig struct {
	*game
	t    *testing.T
	conn repl.Conn
	// While stuck, the game starts no frame, and keeps its lock if it has one.
	stuck atomic.Bool
}

// bothWays runs a test on a paused game that serves clients in Frame, and on one that hands over a lock.
func bothWays(t *testing.T, frame func(*game), test func(*testing.T, *rig)) {
	if frame == nil {
		frame = (*game).frame
	}
	for _, way := range []string{"frames", "lock"} {
		t.Run(way, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lock, r := make(chanLock, 1), &rig{t: t}
				var options []host.Option
				if way == "lock" {
					options = append(options, host.Lock(lock))
				}
				r.game = newGame(options...)
				frame(r.game)
				atRate(t, func(ctx context.Context) {
					lock.Lock()
					defer lock.Unlock()
					for r.stuck.Load() && ctx.Err() == nil {
						time.Sleep(frameLength)
					}
					frame(r.game)
				})
				r.conn = r.connect()
				test(t, r)
			})
		})
	}
}

// atRate calls frame 60 times a second until the test ends.
func atRate(t testing.TB, frame func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() {
		frames, ctx := time.Tick(frameLength), t.Context()
		for ctx.Err() == nil {
			<-frames
			frame(ctx)
		}
	})
	t.Cleanup(running.Wait)
}

func (r *rig) connect() repl.Conn {
	conn := transcript.Open(r.t, r.World(), repl.Options{})
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// do runs commands that must succeed, and returns what they print.
func (r *rig) do(format string, args ...any) string {
	r.t.Helper()
	out, err := r.try(r.t.Context(), fmt.Sprintf(format, args...))
	if err != nil {
		r.t.Fatal(render.Error(err))
	}
	return out
}

func (r *rig) try(ctx context.Context, text string) (string, error) {
	var out strings.Builder
	results, err := r.conn.Exec(ctx, repl.Request{Text: text})
	for _, result := range results {
		(&render.Printer{Out: &out, Err: &out}).Print(result)
	}
	return out.String(), err
}

// refused runs commands that must fail for the given reason within four seconds.
func (r *rig) refused(ctx context.Context, text, reason string) {
	r.t.Helper()
	start := time.Now()
	if _, err := r.try(ctx, text); err == nil || !strings.Contains(err.Error(), reason) || time.Since(start) > 4*time.Second {
		r.t.Errorf("%s: got %v after %s, want %q", text, err, time.Since(start), reason)
	}
}
