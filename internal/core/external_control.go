package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file makes externalGame the [Control] of its world.

// Lock implements [Control].
func (g *externalGame) Lock(ctx context.Context) error {
	err := g.beginLease(ctx)
	if err != nil {
		g.unlock()
	}
	return err
}

// Unlock implements [Control].
func (g *externalGame) Unlock() { g.unlock() }

// PrepareTx implements [Control].
func (g *externalGame) PrepareTx() error {
	if !g.accessible {
		return ErrNoAccess
	}
	return nil
}

// SyncPause implements [Control]. The game's loop reads the pause state itself.
func (*externalGame) SyncPause(context.Context) error { return nil }

// Step implements [Control].
func (g *externalGame) Step(ctx context.Context, name string) (*journal.Entry, error) {
	g.w.keepTickState(true)
	sys, err := g.w.systemToStep(name)
	switch {
	case err != nil:
		return nil, err
	case sys == nil:
		return g.requestStep(ctx, byStepCommand, "")
	case sys.External:
		return g.requestStep(ctx, byStepCommand, sys.Name)
	}
	return g.w.stepOutOfTurn(ctx, sys)
}

// FinishTick implements [Control].
func (g *externalGame) FinishTick(ctx context.Context) error {
	g.w.keepTickState(true)
	_, err := g.requestStep(ctx, byTickCommand, "")
	return err
}

// Drive implements [Control]. The game's loop moves time, so each tick only reports that as an error.
func (g *externalGame) Drive(ctx context.Context, runAlways bool, report func(error)) {
	g.w.driveAtRate(ctx, runAlways, report)
}

// RecordAll implements [Control].
func (g *externalGame) RecordAll() {
	_ = g.catchUp(context.Background(), g.allTables()) // If this fails, the next system run tries again.
}
