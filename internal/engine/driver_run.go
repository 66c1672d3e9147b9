package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	// stepTimeout is how long a client waits for the game to finish a step or a tick.
	stepTimeout = 3 * time.Second
	// maxGrace caps how long a game that has been held runs before a client may hold it again.
	maxGrace = 50 * time.Millisecond
	// restFactor makes a background read wait longer: this many times the last hold, up to maxRest.
	restFactor = 9
	maxRest    = 500 * time.Millisecond
)

// movement is one stretch of time: a step, the rest of a tick, or free running until a client knocks.
type movement struct {
	by core.Mover
	// system is the one to run out of turn, or "".
	system string

	// tick and stops are the world's, when the movement began.
	tick  int64
	stops uint64
	// lastRun is the entry of the last system run.
	lastRun *journal.Entry
}

// keepRunning is the driver's loop for a [Stepper]. It lets the game run whenever the world is not
// paused and no client holds the turn.
func (d *Driver) keepRunning() {
	heldSince := time.Now()
	for d.acquire() == nil {
		paused := d.world.Paused()
		if paused {
			d.notePause()
		} else {
			d.runFreely(time.Since(heldSince))
			heldSince = time.Now()
		}
		d.hasTurn = false
		d.scheduler.Release()
		<-d.turn

		if paused {
			select {
			case <-d.wakeups:
			case <-d.ended.Done():
			}
			heldSince = time.Now()
		}
	}
}

// acquire takes the turn and the world's lock for the loop.
func (d *Driver) acquire() error {
	if err := d.takeTurn(d.ended); err != nil {
		return err
	}
	d.world.LockState()
	d.hasTurn = true
	return nil
}

func (d *Driver) wake() {
	select {
	case d.wakeups <- struct{}{}:
	default:
	}
}

// runFreely lets the game run until the world pauses or a client knocks. held is how long the game
// has just been held.
func (d *Driver) runFreely(held time.Duration) {
	ctx, cancel := context.WithCancelCause(d.ended)
	listening := make(chan struct{})
	go func() {
		defer close(listening)
		cancel(d.awaitKnock(ctx, held))
	}()
	err := d.move(ctx, &movement{by: core.GameLoop})
	cancel(nil)
	<-listening

	if errors.Is(err, ErrEnded) {
		d.world.Pause(core.Game)
	} else if err != nil {
		_ = d.fail(err) // The next command reports it.
	}
}

// awaitKnock returns the reason of the next knock, or nil if ctx ends first. It ignores knocks for a
// time that grows with the last hold, so that busy clients cannot starve the game.
func (d *Driver) awaitKnock(ctx context.Context, held time.Duration) error {
	graceEnded := time.After(min(held, maxGrace))
	restEnded := time.After(min(restFactor*held, maxRest))
	var knocks, patientKnocks chan error
	for {
		select {
		case <-graceEnded:
			knocks = d.knocks
		case <-restEnded:
			patientKnocks = d.patientKnocks
		case reason := <-knocks:
			return reason
		case reason := <-patientKnocks:
			return reason
		case <-ctx.Done():
			return nil
		}
	}
}

// command carries out a client's step or tick, and returns the entry of the last system run.
func (d *Driver) command(ctx context.Context, m *movement) (*journal.Entry, error) {
	late := fmt.Errorf("the game has not come to a system for %s", stepTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, stepTimeout, late)
	defer cancel()
	d.scheduler.ClearStop()
	if err := d.move(ctx, m); err != nil {
		return nil, err
	}
	if !d.isOver(m) {
		return nil, context.Cause(ctx)
	}
	return m.lastRun, nil
}

// move runs the game's systems and the script systems in turn, until m is over or ctx ends.
func (d *Driver) move(ctx context.Context, m *movement) error {
	m.tick = d.scheduler.Meta().Tick
	m.stops = d.scheduler.Stops()
	wanted := everything
	if m.by == core.GameLoop {
		wanted = d.recorded()
		d.history.retain(wanted, d.store)
	}

	for ctx.Err() == nil && !d.isOver(m) {
		// A game that was never held reports its own changes.
		if !d.stillRunning {
			// A knock ends ctx, and must not cut a pull short.
			if err := d.refresh(d.ended, wanted); err != nil {
				return err
			}
		}
		next := d.scheduler.Next()
		var err error
		switch {
		case d.isOver(m):
		case m.system == "" && next != nil && !next.External:
			m.lastRun, err = d.runScript(ctx, m)
		case !d.stopsBefore(next, m):
			err = d.runGame(ctx, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runScript runs the next script system. A command can be cancelled, but a knock waits for the run.
func (d *Driver) runScript(ctx context.Context, m *movement) (*journal.Entry, error) {
	if m.by == core.GameLoop {
		ctx = d.ended
	}
	return d.scheduler.RunNextScript(ctx, m.by)
}

// isOver reports whether m has done what was asked, or has met a breakpoint.
func (d *Driver) isOver(m *movement) bool {
	switch {
	case d.scheduler.Stops() != m.stops:
		return true
	case m.by == core.GameLoop:
		return d.world.Paused()
	case m.by == core.StepCommand && m.lastRun != nil && (m.system != "" || d.isAtStepBoundary()):
		return true
	}
	return d.scheduler.Meta().Tick != m.tick
}

// isAtStepBoundary reports whether a step may end here. A game that announces its systems runs on,
// through its engine's own work, to the next system of the game's.
func (d *Driver) isAtStepBoundary() bool {
	return !d.announces || (d.isAnnounced(d.scheduler.Next()) && !d.scheduler.Next().Builtin)
}

// isAnnounced reports whether the session has said that the game waits in front of sys, which may be nil.
func (d *Driver) isAnnounced(sys *journal.System) bool {
	return sys != nil && sys.Name == d.scheduler.Announced()
}

// stopsBefore reports whether a breakpoint stops the world in front of next, which may be nil.
// It checks once for each turn, however often clients hold the game there.
func (d *Driver) stopsBefore(next *journal.System, m *movement) bool {
	clock := d.scheduler.Meta().Clock
	if next == nil || m.by == core.StepCommand || (d.passed != nil && *d.passed == clock) {
		return false
	}
	if d.announces && !d.isAnnounced(next) {
		return false // The game may skip that system.
	}
	if d.scheduler.StopsBefore(next) {
		return true
	}
	d.passed = &clock
	return false
}

// runGame lets the game run until m is over, a script system is next, or ctx ends. While the game
// runs freely, the world's lock is held only to apply each delta.
func (d *Driver) runGame(ctx context.Context, m *movement) error {
	plan := d.plan(m)
	coverage := d.history.coverage(d.store.layouts())
	d.rewound = false

	var invalid error
	yield := func(delta *Delta) bool {
		if invalid == nil {
			invalid = d.applyRun(ctx, m, delta, coverage)
		}
		next := d.scheduler.Next()
		scriptIsNext := next != nil && !next.External
		return invalid == nil && !d.isOver(m) && !scriptIsNext && !d.stopsBefore(next, m) && !d.outdatesPlan(delta, &plan)
	}

	var err error
	if m.by == core.GameLoop {
		d.withoutLock(func() {
			err = d.stepper.Run(ctx, plan, func(delta *Delta) (more bool) {
				d.withLock(func() { more = yield(delta) })
				return more
			})
		})
	} else {
		err = d.stepper.Run(ctx, plan, yield)
	}

	d.stillRunning = errors.Is(err, ErrStillRunning)
	if d.stillRunning {
		err = nil
	} else {
		d.snapshot.outdated = true
	}
	_, refused := errors.AsType[RefusedError](err)
	switch {
	case invalid != nil:
		return d.fail(invalid)
	case err != nil && !refused && !errors.Is(err, ErrEnded):
		return d.fail(err)
	}
	return err
}

// withoutLock releases the world's lock during fn, and keeps the turn.
func (d *Driver) withoutLock(fn func()) {
	d.hasTurn = false
	d.scheduler.Release()
	fn()
	d.world.LockState()
	d.hasTurn = true
}

// withLock takes the world's lock during fn, for a goroutine that holds the turn.
func (d *Driver) withLock(fn func()) {
	d.world.LockState()
	d.hasTurn = true
	fn()
	d.hasTurn = false
	d.scheduler.Release()
}

func (d *Driver) plan(m *movement) Plan {
	meta := d.scheduler.Meta()
	hasScripts := slices.ContainsFunc(meta.Systems, func(sys *journal.System) bool {
		return !sys.External && !meta.Disabled[sys.Name]
	})
	plan := Plan{
		Watch:    d.history.subscription(selection{}),
		Lockstep: m.by != core.GameLoop || hasScripts || d.scheduler.HasBreakpoints(),
		Free:     m.by == core.GameLoop,
		Disabled: meta.Disabled,
		System:   m.system,
		Before:   d.scheduler.BreaksBefore(),
	}
	plan.Watch.Rows = d.watchedRows()
	if plan.Free && plan.Lockstep && d.queueing != nil {
		plan.Guard = d.guard()
	}
	if m.by == core.StepCommand {
		plan.Before = nil
		for _, sys := range meta.Systems {
			if !sys.Builtin {
				plan.Before = append(plan.Before, sys.Name)
			}
		}
	}
	if d.rewound || d.seeker != nil {
		plan.From = positionOf(&meta)
	}
	return plan
}

// positionOf returns where the engine stands at the world's clock. The engine knows no script systems.
func positionOf(meta *journal.Meta) *Position {
	position := &Position{Tick: meta.Tick, Replayed: meta.Replayed}
	for _, sys := range meta.Systems[:meta.Index(meta.LastSystem)+1] {
		if sys.External {
			position.LastSystem = sys.Name
		}
	}
	return position
}

// applyRun applies a delta that the game made while it ran.
func (d *Driver) applyRun(ctx context.Context, m *movement, delta *Delta, coverage journal.Coverage) error {
	if d.announces && m.system == "" {
		d.scheduler.Announce(delta.Next)
		d.passed = nil
	}
	if delta.Unchanged {
		d.noteTiming(delta, nil)
		return nil
	}
	if !delta.Author.IsSystem() {
		coverage = journal.CoversAll
	}
	entry, err := d.apply(ctx, delta, coverage, func(meta *journal.Meta) {
		if delta.Author.Cause == journal.ByTick && delta.Meta == nil {
			d.endTurn(meta, delta)
		}
	})
	switch {
	case err != nil:
		return err
	case entry.IsSystem():
		d.noteTiming(delta, entry)
		if entry.IsRun() {
			m.lastRun = entry
		}
	case entry.Cause == journal.ByRewind || entry.After.Tick < entry.Before.Tick:
		d.world.History().Clear() // A recorded game went back here, and history cannot.
	}
	return nil
}

// noteTiming adds a delta to its system's statistics, if it is a run. The entry may be nil.
func (d *Driver) noteTiming(delta *Delta, entry *journal.Entry) {
	if delta.Author.IsSystem() && delta.Author.Role != journal.AsCommands {
		d.scheduler.NoteRun(delta.Author.Name, delta.Took, entry)
	}
}

// endTurn moves the world's clock past a system run, or past the end of the engine's tick.
func (d *Driver) endTurn(meta *journal.Meta, delta *Delta) {
	tickEnded := delta.LastSystem == ""
	ticksBefore := delta.Tick
	if tickEnded {
		ticksBefore--
	}
	if delta.Author.Name == "" && meta.Tick > ticksBefore {
		return // A script system has ended this tick already.
	}
	meta.Tick = ticksBefore
	d.scheduler.EndTurn(meta, delta.Author.Name, delta.DT, tickEnded)
}
