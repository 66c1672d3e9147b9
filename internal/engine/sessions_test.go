package engine_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// frameTime is how long the test games rest between two ticks.
const frameTime = 200 * time.Microsecond

// exactSession runs its game one system at a time.
type exactSession struct {
	*agent
	// lastTick, if set, is the tick at which the game ends.
	lastTick int64
}

func (s exactSession) Run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	g := s.game
	indexOf := func(name string) int {
		return slices.IndexFunc(g.systems, func(sys system) bool { return sys.name == name })
	}
	if from := plan.From; from != nil {
		g.change(func() {
			next := indexOf(from.LastSystem) + 1
			g.tick = from.Tick + int64(next/len(g.systems))
			g.next = next % len(g.systems)
		})
	}

	for ctx.Err() == nil {
		if s.lastTick > 0 && g.tick == s.lastTick {
			return engine.ErrEnded
		}
		var d engine.Delta
		g.change(func() {
			if plan.System != "" {
				g.systems[indexOf(plan.System)].run(g)
				d = s.scan(plan.Watch, journal.Author{Cause: journal.ByStep, Name: plan.System})
				return
			}
			ran := g.advance(plan.Disabled)
			d = s.scan(plan.Watch, journal.Author{Cause: journal.ByTick, Name: ran})
		})
		skipped := d.Author.Name == "" && d.LastSystem != ""
		if !skipped && !yield(&d) {
			break
		}
		if d.LastSystem == "" {
			time.Sleep(frameTime)
		}
	}
	return nil
}

// replayedSession replays the standard game, by running it again from the start.
type replayedSession struct{ exactSession }

func newReplayedSession() replayedSession {
	return replayedSession{exactSession{agent: newAgent(newGame()), lastTick: 200}}
}

func (replayedSession) Capabilities() capability.Set {
	var set capability.Set
	set.Deny("a recording cannot be changed",
		capability.Edit, capability.Spawn, capability.StepByName, capability.SwitchSystems, capability.ScriptSystems)
	return set
}

func (s replayedSession) goTo(to engine.Position) {
	g := newGame()
	for g.tick < to.Tick {
		g.advance(nil)
	}
	for to.LastSystem != "" && g.advance(nil) != to.LastSystem {
		continue
	}
	s.game = g
}

func (s replayedSession) Seek(ctx context.Context, tick int64) (engine.Delta, error) {
	if tick > s.lastTick {
		return engine.Delta{}, fmt.Errorf("the recording ends at tick %d", s.lastTick)
	}
	s.goTo(engine.Position{Tick: tick})
	return s.Pull(ctx, engine.Subscription{Structure: true, All: true})
}

func (s replayedSession) Run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	if plan.From != nil {
		s.goTo(*plan.From)
		s.scan(plan.Watch, journal.Author{}) // The mirror has gone back already.
		plan.From = nil
	}
	return s.exactSession.Run(ctx, plan, yield)
}

// sampledSession is a session on a game that runs on its own goroutine, and has only a pause.
type sampledSession struct {
	*agent
	paused bool
}

func newSampledSession(t *testing.T) *sampledSession {
	s := &sampledSession{agent: newAgent(newGame())}
	go func() {
		for t.Context().Err() == nil {
			s.game.change(func() {
				if !s.paused {
					s.game.advance(nil)
				}
			})
			time.Sleep(frameTime)
		}
	}()
	return s
}

func (s *sampledSession) Paused(context.Context) (paused bool, err error) {
	s.game.change(func() { paused = s.paused })
	return paused, nil
}

func (s *sampledSession) SetPaused(_ context.Context, paused bool) error {
	s.game.change(func() { s.paused = paused })
	return nil
}
