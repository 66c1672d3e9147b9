package core

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// ErrEnded is the error of moving time forward when there is nothing more to run, as at the end of a recording.
var ErrEnded = errors.New("there is nothing after this tick")

// Archive is the file behind a recording.
type Archive interface {
	// Unrecorded names the components whose changes the recording may lack.
	Unrecorded() []string
	// Stops returns the ticks in which the recorded game paused by itself.
	Stops() []int64
	// Content returns the bytes of the whole file. They can be read without the world's lock.
	Content() io.Reader
}

// Seeker is the [Control] of a recording, which can reach ticks that its history does not hold.
// Each move leaves the world paused. The caller holds the world's lock.
type Seeker interface {
	Archive() Archive
	// EditTicks returns the tick of each recorded edit.
	EditTicks() []int64
	// Preview calls fn with a second world, whose history holds a tick and the runs on either side of
	// it. That world's lock is held meanwhile. The first world does not move.
	Preview(ctx context.Context, tick int64, fn func(*World) error) error
	// Span returns the first and the last number of complete ticks that can be reached.
	Span() (first, last int64)
	// Seek moves to a moment, back or forward.
	Seek(ctx context.Context, moment journal.Moment) error
	// SeekBack moves to just before the nth most recent system run.
	SeekBack(ctx context.Context, runs int64) error
}

// CheckSpan returns an error if a moment is outside the span of a [Seeker].
func CheckSpan(moment journal.Moment, first, last int64) error {
	switch {
	case moment.Tick >= first && moment.Tick <= last:
		return nil
	case moment.Steps > 0:
		return fmt.Errorf("the recording holds the system runs of ticks %d to %d", first+1, last)
	}
	return fmt.Errorf("the recording holds ticks %d to %d", first, last)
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
