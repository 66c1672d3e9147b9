package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// A sampled game runs in another process, and calls no frame hooks. Its recorded tables
// are compared with their shadows now and then, and each such sample counts as a tick.

const (
	// sampleAuthor is the system that history credits with a sample's changes.
	sampleAuthor = "sample"
	// minSampleInterval is the least time between samples. After a slow sample, the wait is
	// twice what that sample took.
	minSampleInterval = 50 * time.Millisecond
)

// Clock is the little control that there is over the time of a sampled game.
type Clock interface {
	// Paused reports whether the game is paused. It is called first whenever the game may have run.
	Paused(ctx context.Context) (bool, error)
	SetPaused(ctx context.Context, paused bool) error
	// Step has the game run the named system or, given "", whichever it chooses.
	Step(ctx context.Context, system string) error
}

// sampledGame is the [Control] of a game that is reached through an [backend.External] backend and a [Clock].
type sampledGame struct {
	*externalGame
	clock Clock
	// clockPaused is the state of clock, as it was last read or set.
	clockPaused bool
}

// NewSampled returns a world over a game in another process.
func NewSampled(b backend.External, syncPoint SyncPoint, clock Clock) *World {
	w, hooks := NewExternal(b, syncPoint)
	w.control = &sampledGame{externalGame: hooks.(*externalGame), clock: clock}
	w.pacedByGame = true
	return w
}

// Lock implements [Control].
func (g *sampledGame) Lock(ctx context.Context) error {
	gameRan, err := g.enter(ctx)
	if err == nil {
		err = g.beginSampledLease(ctx, gameRan)
	}
	if err != nil {
		g.Unlock()
	}
	return err
}

// Unlock implements [Control].
func (g *sampledGame) Unlock() {
	g.endSampledLease()
	g.unlock()
}

// beginSampledLease takes a sample before a client's command, unless that is a background read.
func (g *sampledGame) beginSampledLease(ctx context.Context, gameRan bool) error {
	if gameRan {
		if err := g.pullPause(ctx); err != nil {
			return err
		}
	}
	if err := g.discover(ctx); err != nil || IsBackground(ctx) {
		return err
	}
	tables, coverage := g.recordedTables()
	g.shadow.Retain(tables, &g.w.history)
	if tables == nil {
		return nil
	}

	if g.w.Paused() {
		// The game's systems run on during its pause, but no tick passes.
		_, err := g.sample(ctx, gameAuthor, tables, coverage, nil)
		return err
	}
	author := journal.Author{Cause: journal.ByTick, Name: sampleAuthor}
	_, err := g.sample(ctx, author, tables, coverage, func(m *journal.Meta) { completeTick(m, 0) })
	return err
}

// endSampledLease runs before the lock is released. It shadows the tables that the client has
// just begun to record, so that the next sample has something to be compared with.
func (g *sampledGame) endSampledLease() {
	ctx := context.Background()
	_ = g.SyncPause(ctx) // The pause and resume commands report this error themselves.
	if !g.accessible {
		return
	}
	tables, _ := g.recordedTables()
	tables = slices.DeleteFunc(tables, g.isShadowed)
	if len(tables) > 0 {
		// If this fails, the next sample makes the shadows.
		_, _ = g.sample(ctx, gameAuthor, tables, journal.CoversAll, nil)
	}
}

// sample is capture, after one scan that fetches all the tables together.
func (g *sampledGame) sample(
	ctx context.Context,
	author journal.Author,
	layouts []*column.Layout,
	coverage journal.Coverage,
	moveClock func(*journal.Meta),
) (*journal.Entry, error) {
	ctx = Background(ctx)
	err := g.w.View(ctx, func(tx *journal.Tx) error {
		var tables []*journal.Table
		for _, table := range tx.Tables() {
			if !table.Resource && slices.Contains(layouts, table.Layout) {
				tables = append(tables, table)
			}
		}
		return tx.Scan(nil, nil, tables, func(*backend.Batch) error { return nil })
	})
	if err != nil {
		return nil, err
	}
	return g.capture(ctx, author, layouts, coverage, moveClock)
}

// pullPause pauses or resumes the world if the game, or another tool, has done so to the game.
func (g *sampledGame) pullPause(ctx context.Context) error {
	paused, err := g.clock.Paused(ctx)
	if err == nil && paused != g.clockPaused {
		g.adoptPause(paused)
	}
	return err
}

// SyncPause implements [Control]. It pauses or resumes the game to match its world. If that fails, the world goes
// back to matching the game.
func (g *sampledGame) SyncPause(ctx context.Context) error {
	paused := g.w.Paused()
	if paused == g.clockPaused {
		return nil
	}
	if err := g.clock.SetPaused(context.WithoutCancel(ctx), paused); err != nil {
		g.adoptPause(g.clockPaused)
		return err
	}
	g.clockPaused = paused
	return nil
}

func (g *sampledGame) adoptPause(paused bool) {
	g.clockPaused = paused
	if paused {
		g.w.Pause(Game)
	} else {
		g.w.Resume()
	}
}

// Step implements [Control]. It has the game run a system, between two samples of everything.
func (g *sampledGame) Step(ctx context.Context, system string) (*journal.Entry, error) {
	if err := g.SyncPause(ctx); err != nil {
		return nil, err
	}
	tables := g.allTables()
	g.invalidate()
	if _, err := g.sample(ctx, gameAuthor, tables, journal.CoversAll, nil); err != nil {
		return nil, err
	}
	if err := g.clock.Step(ctx, system); err != nil {
		return nil, fmt.Errorf("the game refused the step: %w", err)
	}
	g.invalidate()
	g.w.stop = nil
	author := journal.Author{Cause: journal.ByStep, Name: cmp.Or(system, "step")}
	return g.sample(ctx, author, tables, journal.CoversAll, nil)
}

// Drive implements [Control]. It samples the game for as long as anything is recorded, until ctx ends.
// It reports only the first error of a run of failures.
func (g *sampledGame) Drive(ctx context.Context, _ bool, report func(error)) {
	failing := false
	interval := minSampleInterval
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if g.w.tryAcquire(ctx) != nil {
			return
		}
		tables, _ := g.recordedTables()
		paused := g.w.Paused()
		g.Unlock()
		if tables == nil {
			continue
		}

		leaseCtx := ctx
		if paused {
			leaseCtx = Background(ctx) // This lease only checks whether the game has resumed.
		}
		start := time.Now()
		err := g.Lock(leaseCtx)
		if err == nil {
			g.Unlock()
		}
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing = err != nil
		interval = max(minSampleInterval, 2*time.Since(start))
	}
}
