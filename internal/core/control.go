package core

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// ErrNoAccess is the error of a transaction that begins when the game does not allow one.
var ErrNoAccess = errors.New("this world's data is the game's own, and is reached only where the game allows")

// Control decides when a world's data may be touched, and moves its time. Every world has one: its
// own scheduler, a game's main loop, a sampler, or the driver of an engine's session.
//
// The caller holds the world's lock, except for Lock and Drive.
type Control interface {
	// Lock takes the world's lock, with access to current data. After an error the lock is free.
	Lock(ctx context.Context) error
	// Unlock releases the lock, however it was taken.
	Unlock()
	// PrepareTx is called before each transaction. It fails if the holder of the lock may not begin one.
	PrepareTx() error

	// SyncPause passes the world's pause state on to whatever runs the systems.
	SyncPause(ctx context.Context) error
	// Step implements [World.Step].
	Step(ctx context.Context, system string) (*journal.Entry, error)
	// FinishTick implements [World.FinishTick].
	FinishTick(ctx context.Context) error
	// Drive implements [World.Drive].
	Drive(ctx context.Context, runAlways bool, report func(error))

	// RecordAll starts recording every table, for a new subscriber.
	RecordAll()
	// NoteEdit is told of each committed transaction. It returns the part that history can hold.
	NoteEdit(ctx context.Context, entry *journal.Entry) *journal.Entry
}

// SyncPause passes a Pause or Resume on to a game in another process now. [World.Unlock] does so
// too, but cannot report an error.
func (w *World) SyncPause(ctx context.Context) error { return w.control.SyncPause(ctx) }

// Step runs the named system out of turn or, given no name, the next one that is due.
// The entry is nil if a breakpoint or the end of the tick came first.
func (w *World) Step(ctx context.Context, name string) (*journal.Entry, error) {
	return w.control.Step(ctx, name)
}

// FinishTick runs the rest of the tick for a client, unless a breakpoint comes first.
func (w *World) FinishTick(ctx context.Context) error { return w.control.FinishTick(ctx) }

// Drive keeps the world going until ctx ends, and takes the lock whenever it needs it. A world that
// runs its own systems ticks at its rate; with runAlways, those marked Always run during a pause
// too. report gets the errors that no command is there to receive.
func (w *World) Drive(ctx context.Context, runAlways bool, report func(error)) {
	w.control.Drive(ctx, runAlways, report)
}

// runsOwnSystems reports whether the world, and not a game's loop, moves time.
func (w *World) runsOwnSystems() bool { return w.control == ownControl{w} }

// ownControl is the [Control] of a world that holds its own data and runs its own systems.
type ownControl struct{ w *World }

func (c ownControl) Lock(ctx context.Context) error {
	if err := c.w.take(ctx, c.w.clientQueue); err != nil {
		return err
	}
	if err := c.w.tryAcquire(ctx); err != nil {
		<-c.w.clientQueue
		return err
	}
	c.w.holderIsQueued = true
	c.w.beginHold(ctx)
	return nil
}

func (c ownControl) Unlock() { c.w.release() }

func (ownControl) PrepareTx() error { return nil }

func (ownControl) SyncPause(context.Context) error { return nil }

func (c ownControl) Step(ctx context.Context, name string) (*journal.Entry, error) {
	sys, err := c.w.systemToStep(name)
	switch {
	case err != nil:
		return nil, err
	case sys == nil:
		return c.w.stepNext(ctx)
	}
	return c.w.stepOutOfTurn(ctx, sys)
}

func (c ownControl) FinishTick(ctx context.Context) error { return c.w.finishTick(ctx, byTickCommand) }

func (c ownControl) Drive(ctx context.Context, runAlways bool, report func(error)) {
	c.w.driveAtRate(ctx, runAlways, report)
}

func (ownControl) RecordAll() {}

func (ownControl) NoteEdit(_ context.Context, entry *journal.Entry) *journal.Entry { return entry }
