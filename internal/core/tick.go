package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Tick advances the world by dt for the game, as world.World.Tick documents.
func (w *World) Tick(dt time.Duration) error {
	w.acquire()
	defer w.release()
	w.dt, w.paced = max(dt, 0).Seconds(), true
	return w.tick(context.Background(), w.dt, true)
}

func (w *World) drive(ctx context.Context, idle bool, report func(error)) {
	if g := w.sampled(); g != nil {
		g.keepSampling(ctx, report)
		return
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	next := time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		w.acquire()
		dt := 1 / w.store.Meta.Rate
		err := w.tick(ctx, dt, idle)
		dormant := w.Paused() && (!idle || !slices.ContainsFunc(w.store.Meta.Systems, w.runsPaused))
		if dormant {
			select {
			case <-w.stirred:
			default:
			}
		}
		<-w.lock // release would stir
		if err != nil && ctx.Err() == nil {
			report(err)
		}
		if dormant && w.Paused() {
			select {
			case <-ctx.Done():
			case <-w.stirred:
			}
		}
		// A slow tick slows the world down, and is not made up for later.
		next = next.Add(time.Duration(dt * float64(time.Second)))
		if time.Until(next) < 0 {
			next = time.Now()
		}
		timer.Reset(time.Until(next))
	}
}

func (w *World) runsPaused(sys *journal.System) bool {
	return sys.Always && !sys.External && w.runnable(&w.store.Meta, sys)
}

func (w *World) tick(ctx context.Context, dt float64, idle bool) error {
	switch {
	case w.game != nil:
		return errors.New("this world's ticks are the frames of its game")
	case !w.Paused():
		return w.finishTick(ctx, free)
	case idle:
		return w.runAlways(ctx, dt)
	}
	return nil
}

// pace is who moves time, which decides who hears of a failure and what may run together.
type pace uint8

const (
	free     pace = iota // the game
	ticking              // the tick command
	stepping             // the step command
)

func (w *World) finishTick(ctx context.Context, p pace) error {
	var failures []error
	w.stop = nil
	for stops := w.stops; w.stops == stops; {
		_, completed, tolerated, err := w.turn(ctx, p)
		if tolerated != nil {
			failures = append(failures, tolerated)
		}
		if err != nil {
			failures = append(failures, err)
		}
		if err != nil || completed {
			break
		}
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...)
}

// advance runs what comes next in the tick, or completes the tick if nothing does.
// It returns the last run's entry. Time moves on past a tolerated failure.
func (w *World) advance(ctx context.Context, p pace) (last *journal.Entry, tolerated, err error) {
	dt := w.tickLength()
	breaking := w.debugger != nil && w.debugger.HasBreakpoints()
	group := w.nextGroup(dt, p != stepping && !breaking && !w.store.Backend.Traits().Sequential)
	if len(group) == 0 {
		_, err := w.edit(ctx, journal.Author{Cause: journal.ByTick}, w.mode(), func(tx *journal.Tx) error {
			completeTick(&tx.Meta, dt)
			return nil
		})
		return nil, nil, err
	}
	if w.stopsBefore(group[0], p) {
		return nil, nil, nil
	}
	runs := make([]run, len(group))
	for i, sys := range group {
		seconds, _, _ := due(&w.store.Meta, sys, dt)
		runs[i] = run{sys: sys, dt: seconds}
	}
	return w.execute(ctx, journal.ByTick, p, runs, func(m *journal.Meta, sys *journal.System) { w.pass(m, sys, dt) })
}

// stopsBefore stops the world if a breakpoint is in front of sys, and has not stopped it there already.
func (w *World) stopsBefore(sys *journal.System, p pace) bool {
	if w.debugger != nil && p != stepping && w.stoppedBefore != sys.Name {
		if stop := w.debugger.Before(sys, w.store.Meta.Tick+1); stop != nil {
			w.stoppedBefore = sys.Name
			w.halt(stop)
			return true
		}
	}
	w.stoppedBefore = ""
	return false
}

// runAlways gives the systems that run during a pause their turn. The world's clock stands still.
func (w *World) runAlways(ctx context.Context, dt float64) error {
	var failures []error
	for _, sys := range w.store.Meta.Systems {
		if !w.runsPaused(sys) {
			continue
		}
		r := w.runsOf(sys.Name)
		r.idleTime += dt
		r.idleTicks++
		if r.idleTicks < sys.Every.Ticks || r.idleTime+dt/1000 < sys.Every.Duration.Seconds() {
			continue
		}
		_, tolerated, err := w.execute(ctx, journal.ByAlways, free, []run{{sys: sys, dt: r.idleTime}}, nil)
		r.idleTime, r.idleTicks = 0, 0
		failures = append(failures, tolerated, err)
	}
	return errors.Join(failures...)
}

func (w *World) step(ctx context.Context, name string) (*journal.Entry, error) {
	m := &w.store.Meta
	if name != "" {
		sys, err := m.Resolve(name)
		if err != nil {
			return nil, err
		}
		if sys.External {
			return w.game.await(ctx, stepping, sys.Name)
		}
		return w.stepAlone(ctx, sys)
	}
	if !slices.ContainsFunc(m.Systems, func(sys *journal.System) bool { return w.runnable(m, sys) }) {
		return nil, errors.New("there is no system to run")
	}
	if w.game != nil {
		return w.game.await(ctx, stepping, "")
	}
	w.stop = nil
	for stops := w.stops; w.stops == stops; {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if e, completed, _, err := w.turn(ctx, stepping); e != nil || completed || err != nil {
			return e, err
		}
	}
	return nil, nil
}

func (w *World) stepAlone(ctx context.Context, sys *journal.System) (*journal.Entry, error) {
	if !w.loaded(sys) {
		return nil, fmt.Errorf("system %s is not loaded: its Go code is in the game, so load this world there to step it", names.Quote(sys.Name))
	}
	dt := w.tickLength() * math.Max(1, float64(sys.Every.Ticks))
	if sys.Every.Duration > 0 {
		dt = sys.Every.Duration.Seconds()
	}
	w.stop = nil
	e, _, err := w.execute(ctx, journal.ByStep, stepping, []run{{sys: sys, dt: dt}}, nil)
	return e, err
}

// fail pauses the world for the clients, in front of a system that failed.
func (w *World) fail(sys *journal.System, err error) {
	if w.stop == nil { // a client may not have seen the first reason yet
		w.halt(&Stop{Holder: Clients, System: sys.Name, Message: err.Error(), Err: err})
	}
}
