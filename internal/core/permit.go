package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// gatePatience is how long a client waits for a foreign game to come to a system.
const gatePatience = 3 * time.Second

// permit lets a paused foreign game run one system, or finish a tick, when its loop next comes by.
type permit struct {
	pace   pace
	system string // to run out of turn, or ""
	tick   int64
	stops  uint64

	done  chan struct{}
	entry *journal.Entry
	err   error
}

// moving reports whether systems may take their turns.
func (g *game) moving() bool { return !g.w.Paused() || (g.permit != nil && g.permit.system == "") }

func (g *game) pace() pace {
	if g.permit == nil {
		return free
	}
	return g.permit.pace
}

// settle ends the permit if it has been used up, given the run that has just ended, if any.
func (g *game) settle(e *journal.Entry, err error) {
	p := g.permit
	if p == nil {
		return
	}
	if err != nil || g.w.stops != p.stops || (p.pace == stepping && e != nil) || (p.pace == ticking && g.w.store.Meta.Tick != p.tick) {
		g.permit, p.entry, p.err = nil, e, err
		close(p.done)
	}
}

// await lets go of the lock until the game has used a permit. One that it does
// not use in time is withdrawn, so that nothing runs later by surprise.
func (g *game) await(ctx context.Context, pace pace, system string) (*journal.Entry, error) {
	w := g.w
	if g.permit != nil {
		return nil, errors.New("another client is stepping the game")
	}
	p := &permit{pace: pace, system: system, tick: w.store.Meta.Tick, stops: w.stops, done: make(chan struct{})}
	g.permit, w.stop = p, nil
	g.leave()
	select {
	case <-p.done:
	case <-ctx.Done():
	case <-time.After(gatePatience):
	}
	w.acquire()
	if g.permit == p {
		g.permit = nil
		what := "a system"
		if system != "" {
			what = "system " + names.Quote(system)
		}
		if g.open.sys != nil {
			what = "the end of system " + names.Quote(g.open.sys.Name)
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the game has not come to %s for %s", what, gatePatience)
	}
	w.release()
	if err := g.visit(ctx); err != nil {
		return nil, errors.Join(p.err, fmt.Errorf("time has moved, but then %w", err))
	}
	return p.entry, p.err
}
