package core

import (
	"context"
	"errors"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// trigger says what started a system run: the game loop or a command. It decides where a failure is
// reported, and whether systems may run in parallel.
type trigger uint8

const (
	byGameLoop trigger = iota
	byTickCommand
	byStepCommand
)

// progress is the outcome of running the next system, or the next group of parallel ones.
type progress struct {
	// entry is the journal entry of the last run, or nil if nothing ran.
	entry *journal.Entry
	// tickCompleted is set if no system is left in the tick. Only runNext sets it.
	tickCompleted bool
	// tolerated holds the failures that did not pause the world. They are returned to the game.
	tolerated error
}

// Tick advances the world by dt for the game, as package world documents. It takes the lock itself.
func (w *World) Tick(dt time.Duration) error {
	w.acquire()
	defer w.release()
	w.setGameDT(dt)
	return w.tick(context.Background(), w.gameDT, true)
}

func (w *World) setGameDT(dt time.Duration) {
	w.gameDT = max(dt, 0).Seconds()
	w.pacedByGame = true
}

func (w *World) tick(ctx context.Context, dt float64, runAlways bool) error {
	switch {
	case !w.runsOwnSystems():
		return errors.New("this world's ticks are the frames of its game")
	case !w.Paused():
		return w.finishTick(ctx, byGameLoop)
	case runAlways:
		return w.runAlwaysSystems(ctx, dt)
	}
	return nil
}

func (w *World) finishTick(ctx context.Context, initiator trigger) error {
	var failures []error
	w.stop = nil
	for stops := w.stopCount; w.stopCount == stops; {
		done, err := w.runNext(ctx, initiator)
		if done.tolerated != nil {
			failures = append(failures, done.tolerated)
		}
		if err != nil {
			failures = append(failures, err)
		}
		if err != nil || done.tickCompleted {
			break
		}
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...)
}

// runNext calls advance, and reports whether that completed a tick. On a database, it blocks other
// writers from the moment the system is chosen until its run ends.
func (w *World) runNext(ctx context.Context, initiator trigger) (progress, error) {
	if db := w.store.Durable; db != nil {
		if err := w.beginDatabase(ctx, journal.Unrecorded); err != nil {
			return progress{}, err
		}
		defer db.Rollback()
	}
	tick := w.store.Meta.Tick
	done, err := w.advance(ctx, initiator)
	if done.entry != nil {
		done.tickCompleted = done.entry.After.Tick != done.entry.Before.Tick
	} else {
		done.tickCompleted = w.store.Meta.Tick != tick
	}
	return done, err
}

// advance runs what comes next in the tick, or completes the tick if nothing does.
func (w *World) advance(ctx context.Context, initiator trigger) (progress, error) {
	dt := w.tickLength()
	parallel := initiator != byStepCommand && !w.hasBreakpoints() && !w.store.Backend.Traits().Sequential
	group := w.nextGroup(dt, parallel)
	if len(group) == 0 {
		_, err := w.edit(ctx, journal.Author{Cause: journal.ByTick}, w.recordingMode(), func(tx *journal.Tx) error {
			completeTick(&tx.Meta, dt)
			return nil
		})
		return progress{}, err
	}
	if w.stopsBefore(group[0], initiator) {
		return progress{}, nil
	}

	runs := make([]run, len(group))
	for i, sys := range group {
		seconds, _, _ := due(&w.store.Meta, sys, dt)
		runs[i] = run{sys: sys, dt: seconds}
	}
	advanceClock := func(m *journal.Meta, sys *journal.System) { w.advanceClock(m, sys, dt) }
	return w.runBatch(ctx, journal.ByTick, initiator, runs, advanceClock)
}

// runsWhilePaused reports whether the world itself runs sys during a pause.
func (w *World) runsWhilePaused(sys *journal.System) bool {
	return sys.Always && !sys.External && w.runnable(&w.store.Meta, sys)
}

// runAlwaysSystems runs the systems marked Always during a pause. The world's clock does not
// advance then, so each system's interval is measured with separate counters.
func (w *World) runAlwaysSystems(ctx context.Context, dt float64) error {
	var failures []error
	for _, sys := range w.store.Meta.Systems {
		if !w.runsWhilePaused(sys) {
			continue
		}
		stats := w.statsOf(sys.Name)
		stats.pausedTime += dt
		stats.pausedTicks++
		if stats.pausedTicks < sys.Every.Ticks || stats.pausedTime+dt/1000 < sys.Every.Duration.Seconds() {
			continue
		}
		done, err := w.runBatch(ctx, journal.ByAlways, byGameLoop, []run{{sys: sys, dt: stats.pausedTime}}, nil)
		stats.pausedTime = 0
		stats.pausedTicks = 0
		failures = append(failures, done.tolerated, err)
	}
	return errors.Join(failures...)
}
