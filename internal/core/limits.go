package core

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/budget"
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

// Frames returns a number that grows with each pass through the game's loop, even during a pause.
func (w *World) Frames() int64 { return w.frames }

// Suspension is the error with which the debugger declines to run a script system. Unlike a
// failure, it disables the system without stopping the world.
type Suspension struct{ Reason error }

func (s Suspension) Error() string { return s.Reason.Error() }

func isSuspension(err error) bool {
	_, ok := errors.AsType[Suspension](err)
	return ok
}
