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

// loopVariants holds the main loops other than [game.frame], by the name of the transcript that uses each.
var loopVariants = map[string]func(*game){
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

// chanLock is a lock made from a channel. Unlike a mutex, it lets synctest's clock advance while a
// goroutine is waiting for it.
type chanLock chan struct{}

func (l chanLock) Lock()   { l <- struct{}{} }
func (l chanLock) Unlock() { <-l }

// fixture is a game that runs at 60 Hz on synctest's clock, with a client.
type fixture struct {
	*game
	t    *testing.T
	conn repl.Conn
	// While stuck is set, the game starts no frame, and keeps its lock if it has one.
	stuck atomic.Bool
}

// inBothModes runs a test twice on a paused game: once with clients served in Frame, and once with
// [host.Lock]. If frame is nil, the loop is [game.frame].
func inBothModes(t *testing.T, frame func(*game), test func(*testing.T, *fixture)) {
	if frame == nil {
		frame = (*game).frame
	}
	for _, mode := range []string{"frames", "lock"} {
		t.Run(mode, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lock := make(chanLock, 1)
				r := &fixture{t: t}
				var options []host.Option
				if mode == "lock" {
					options = append(options, host.Lock(lock))
				}
				r.game = newGame(options...)
				frame(r.game)
				runAt60Hz(t, func(ctx context.Context) {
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

// runAt60Hz calls frame 60 times a second until the test ends.
func runAt60Hz(t testing.TB, frame func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() {
		frames := time.Tick(frameLength)
		ctx := t.Context()
		for ctx.Err() == nil {
			<-frames
			frame(ctx)
		}
	})
	t.Cleanup(running.Wait)
}

func (r *fixture) connect() repl.Conn {
	conn := transcript.Open(r.t, r.World(), repl.Options{})
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// do runs commands that must succeed, and returns what they print.
func (r *fixture) do(format string, args ...any) string {
	r.t.Helper()
	out, err := r.try(r.t.Context(), fmt.Sprintf(format, args...))
	if err != nil {
		r.t.Fatal(render.Error(err))
	}
	return out
}

func (r *fixture) try(ctx context.Context, text string) (string, error) {
	var out strings.Builder
	results, err := r.conn.Exec(ctx, repl.Request{Text: text})
	for _, result := range results {
		(&render.Printer{Out: &out, Err: &out}).Print(result)
	}
	return out.String(), err
}

// refused runs commands that must fail for the given reason within four seconds.
func (r *fixture) refused(ctx context.Context, text, reason string) {
	r.t.Helper()
	start := time.Now()
	if _, err := r.try(ctx, text); err == nil || !strings.Contains(err.Error(), reason) || time.Since(start) > 4*time.Second {
		r.t.Errorf("%s: got %v after %s, want %q", text, err, time.Since(start), reason)
	}
}
