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

// systemToStep returns the system that a user means by name. Given no name it returns nil, after
// checking that there is some system to run.
func (w *World) systemToStep(name string) (*journal.System, error) {
	meta := &w.store.Meta
	if name != "" {
		return meta.Resolve(name)
	}
	if !slices.ContainsFunc(meta.Systems, func(sys *journal.System) bool { return w.runnable(meta, sys) }) {
		return nil, errors.New("there is no system to run")
	}
	return nil, nil
}

// stepNext runs the next system that is due.
func (w *World) stepNext(ctx context.Context) (*journal.Entry, error) {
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
