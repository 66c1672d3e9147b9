package core

import (
	"context"
	"errors"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Limits returns the budgets that the game has set for clients and script systems. It needs no lock.
func (w *World) Limits() budget.Limits {
	if limits := w.limits.Load(); limits != nil {
		return *limits
	}
	return budget.Limits{}
}

// SetLimits sets the game's budgets.
func (w *World) SetLimits(limits budget.Limits) { w.limits.Store(&limits) }

// Suspension is the error with which the debugger declines to run a script system. Unlike a
// failure, it disables the system without stopping the world.
type Suspension struct{ Reason error }

func (s Suspension) Error() string { return s.Reason.Error() }

func isSuspension(err error) bool {
	_, ok := errors.AsType[Suspension](err)
	return ok
}

// commitBackend commits the backend's transaction after a run of sys. Writing to an external game
// can cost more than the run itself, so a script system is charged for it.
func (w *World) commitBackend(sys *journal.System) error {
	if sys.Script == nil {
		return w.store.Backend.Commit()
	}
	start := time.Now()
	defer func() { w.debugger.ChargeCommit(sys.Script, time.Since(start)) }()
	return w.store.Backend.Commit()
}

// ReserveCopy waits until no other client has a copy of the whole world, so that several slow
// readers cannot multiply the game's memory. The caller must not hold the lock.
func (w *World) ReserveCopy(ctx context.Context) (release func(), err error) {
	select {
	case w.copying <- struct{}{}:
		return func() { <-w.copying }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
