package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Seeker is the [Control] of a recording, which can reach ticks that its history does not hold.
// Each move leaves the world paused. The caller holds the world's lock.
type Seeker interface {
	// Unrecorded names the components whose changes the recording may lack.
	Unrecorded() []string
	// Span returns the first and the last number of complete ticks that can be reached.
	Span() (first, last int64)
	// Seek moves to a moment, back or forward.
	Seek(ctx context.Context, moment journal.Moment) error
	// SeekBack moves to just before the nth most recent system run.
	SeekBack(ctx context.Context, runs int64) error
}

// Seeker returns the world's seeker, or nil if it lacks [capability.Seek].
func (w *World) Seeker() Seeker {
	if !w.Capabilities().Can(capability.Seek) {
		return nil
	}
	seeker, _ := w.control.(Seeker)
	return seeker
}

// WithoutDebugger calls fn, and hides its changes from breakpoints and watches.
func (s Scheduler) WithoutDebugger(fn func() error) error {
	debugger := s.w.debugger
	s.w.debugger = nil
	defer func() { s.w.debugger = debugger }()
	return fn()
}
