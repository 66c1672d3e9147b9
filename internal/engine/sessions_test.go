package engine_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// frameTime is how long the test games rest between two ticks.
const frameTime = 200 * time.Microsecond

// exactSession runs its game one system at a time.
type exactSession struct {
	*agent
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
