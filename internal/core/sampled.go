package core

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// A sampled game runs in another process, and has no gates. What is followed is
// compared with its shadow now and then, and each such sample counts as a tick.

const (
	sampleName = "sample"
	// sampleRest is the least time between samples. A slow one is followed by twice its own.
	sampleRest = 50 * time.Millisecond
)

// NewSampled returns a world over a game in another process.
func NewSampled(b backend.External, door SyncPoint, clock Clock) *World {
	w, _ := NewExternal(b, door)
	w.game.clock = clock
	w.paced = true
	return w
}

// sampled returns the world's game, if that is sampled.
func (w *World) sampled() *game {
	if w.game == nil || w.game.clock == nil {
		return nil
	}
	return w.game
}

// arrive begins a client's visit.
func (g *game) arrive(ctx context.Context, moved bool) error {
	if moved {
		if err := g.readClock(ctx); err != nil {
			return err
		}
	}
	if err := g.discover(ctx); err != nil || IsBackground(ctx) {
		return err
	}
	tables, coverage := g.followed(false)
	g.shadow.Retain(tables, &g.w.history)
	if tables == nil {
		return nil
	}
	author, pass := journal.Author{Cause: journal.ByTick, Name: sampleName}, func(m *journal.Meta) { completeTick(m, 0) }
	if g.w.Paused() { // the game's systems run on
		author, pass = journal.Author{Cause: journal.ByGame}, nil
	}
	_, err := g.sample(ctx, author, tables, coverage, pass)
	return err
}

// depart ends a hold of the lock. What has just come to be followed gets its shadow, so that the first sample tells something.
func (g *game) depart() {
	ctx := context.Background()
	_ = g.tellClock(ctx) // pause and resume have reported it, and the next visit will
	if !g.inside {
		return
	}
	tables, _ := g.followed(false)
	tables = slices.DeleteFunc(tables, func(l *column.Layout) bool { return g.shadow[l] != nil })
	if len(tables) > 0 {
		_, _ = g.sample(ctx, journal.Author{Cause: journal.ByGame}, tables, journal.CoversAll, nil) // or the next one does
	}
}

// sample is capture, with the tables fetched together.
func (g *game) sample(ctx context.Context, author journal.Author, layouts []*column.Layout, coverage journal.Coverage, pass func(*journal.Meta)) (*journal.Entry, error) {
	ctx = Background(ctx)
	err := g.w.view(ctx, func(tx *journal.Tx) error {
		tables := slices.DeleteFunc(slices.Clone(tx.Tables()), func(t *journal.Table) bool { return t.Resource || !slices.Contains(layouts, t.Layout) })
		return tx.Scan(nil, nil, tables, func(*backend.Batch) error { return nil })
	})
	if err != nil {
		return nil, err
	}
	return g.capture(ctx, author, layouts, coverage, pass)
}

// readClock takes on a pause or a resumption that is the game's doing, or another tool's.
func (g *game) readClock(ctx context.Context) error {
	paused, err := g.clock.Paused(ctx)
	if err == nil && paused != g.clockPaused {
		g.adopt(paused)
	}
	return err
}

func (g *game) adopt(paused bool) {
	g.clockPaused = paused
	if paused {
		g.w.pause(Game)
	} else {
		g.w.resume()
	}
}

// tellClock has the game pause or resume as its world has. If it cannot, the world goes back to how the game is.
func (g *game) tellClock(ctx context.Context) error {
	paused := g.w.Paused()
	if paused == g.clockPaused {
		return nil
	}
	if err := g.clock.SetPaused(context.WithoutCancel(ctx), paused); err != nil {
		g.adopt(g.clockPaused)
		return err
	}
	g.clockPaused = paused
	return nil
}

// stepSampled has the game run a system, between two samples of everything.
func (g *game) stepSampled(ctx context.Context, system string) (*journal.Entry, error) {
	if err := g.tellClock(ctx); err != nil {
		return nil, err
	}
	all, coverage := g.followed(true)
	g.moved()
	if _, err := g.sample(ctx, journal.Author{Cause: journal.ByGame}, all, coverage, nil); err != nil {
		return nil, err
	}
	if err := g.clock.Step(ctx, system); err != nil {
		return nil, fmt.Errorf("the game refused the step: %w", err)
	}
	g.moved()
	if system == "" {
		system = "step"
	}
	g.w.stop = nil
	return g.sample(ctx, journal.Author{Cause: journal.ByStep, Name: system}, all, coverage, nil)
}

// keepSampling visits the game while it runs and anything is followed, until ctx ends.
func (g *game) keepSampling(ctx context.Context, report func(error)) {
	failing := false
	rest := sampleRest
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		if g.w.tryAcquire(ctx) != nil {
			return
		}
		tables, _ := g.followed(false)
		paused := g.w.Paused()
		g.leave()
		if tables == nil {
			continue
		}
		start, visit := time.Now(), ctx
		if paused {
			visit = Background(ctx) // only to see whether it has resumed
		}
		err := g.visit(visit)
		g.leave()
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing, rest = err != nil, max(sampleRest, 2*time.Since(start))
	}
}
