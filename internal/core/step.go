package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Step runs the named system out of turn or, given no name, the next one that is due.
// The entry is nil if a breakpoint or the end of the tick came first.
func (w *World) Step(ctx context.Context, name string) (*journal.Entry, error) {
	if g := w.sampledGame(); g != nil {
		return g.stepSampled(ctx, name)
	}
	if name == "" {
		return w.stepNext(ctx)
	}
	sys, err := w.store.Meta.Resolve(name)
	if err != nil {
		return nil, err
	}
	if sys.External {
		return w.external.requestStep(ctx, byStepCommand, sys.Name)
	}
	return w.stepOutOfTurn(ctx, sys)
}

func (w *World) stepNext(ctx context.Context) (*journal.Entry, error) {
	meta := &w.store.Meta
	if !slices.ContainsFunc(meta.Systems, func(sys *journal.System) bool { return w.runnable(meta, sys) }) {
		return nil, errors.New("there is no system to run")
	}
	if w.external != nil {
		return w.external.requestStep(ctx, byStepCommand, "")
	}
	w.stop = nil
	for stops := w.stopCount; w.stopCount == stops; {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		done, err := w.runNext(ctx, byStepCommand)
		if done.entry != nil || done.tickCompleted || err != nil {
			return done.entry, err
		}
	}
	return nil, nil
}

// stepOutOfTurn runs sys for one of its intervals, without moving the world's clock.
func (w *World) stepOutOfTurn(ctx context.Context, sys *journal.System) (*journal.Entry, error) {
	if !w.loaded(sys) {
		return nil, fmt.Errorf(
			"system %s is not loaded: its Go code is in the game, so load this world there to step it",
			names.Quote(sys.Name))
	}
	dt := w.tickLength() * math.Max(1, float64(sys.Every.Ticks))
	if sys.Every.Duration > 0 {
		dt = sys.Every.Duration.Seconds()
	}
	w.stop = nil
	done, err := w.runBatch(ctx, journal.ByStep, byStepCommand, []run{{sys: sys, dt: dt}}, nil)
	return done.entry, err
}
