package ui

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Loop is a queue of Bubble Tea commands. It lets any part of a model start background work without
// returning a command through all of its callers. The model's Update must end by returning
// [Loop.Flush], and only the goroutine that runs Update may use the loop.
type Loop struct {
	// Ctx is the parent context of all background work.
	Ctx context.Context
	// Now returns the current time. A test can replace it.
	Now func() time.Time
	// Every returns a command that calls poll at an interval until poll returns a message. A test
	// can replace it.
	Every func(interval time.Duration, poll func() tea.Msg) tea.Cmd

	queued []tea.Cmd
}

// Then is a callback sent as a message, by which background work delivers its result. The model's
// Update must call each one that it receives.
type Then func()

// NewLoop returns a loop whose background work is cancelled when ctx is.
func NewLoop(ctx context.Context) *Loop {
	every := func(interval time.Duration, poll func() tea.Msg) tea.Cmd {
		return func() tea.Msg { return pollUntilMessage(ctx, interval, poll) }
	}
	return &Loop{Ctx: ctx, Now: time.Now, Every: every}
}

// pollUntilMessage returns the first message that poll produces, or nil if ctx ends first.
func pollUntilMessage(ctx context.Context, interval time.Duration, poll func() tea.Msg) tea.Msg {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
			if msg := poll(); msg != nil {
				return msg
			}
		}
	}
}

// Send queues a command.
func (l *Loop) Send(cmd tea.Cmd) { l.queued = append(l.queued, cmd) }

// After calls callback on the loop's goroutine after a delay.
func (l *Loop) After(delay time.Duration, callback func()) {
	l.Send(l.Every(delay, func() tea.Msg { return Then(callback) }))
}

// Flush empties the queue and returns its commands as one batch.
func (l *Loop) Flush() tea.Cmd {
	cmd := tea.Batch(l.queued...)
	l.queued = nil
	return cmd
}

// Go calls work on another goroutine, and then passes its result to done on the loop's goroutine.
// The returned function cancels the context of work; done is still called.
func Go[V any](l *Loop, work func(context.Context) (V, error), done func(V, error)) (cancel func()) {
	ctx, cancel := context.WithCancel(l.Ctx)
	l.Send(func() tea.Msg {
		defer cancel()
		value, err := work(ctx)
		return Then(func() { done(value, err) })
	})
	return cancel
}

// Show runs a model on the terminal until it quits, and then cancels its remaining background work.
// An interrupt signal or the end of ctx is a normal exit and not an error.
func Show(ctx context.Context, newModel func(*Loop) tea.Model) error {
	workCtx, cancel := context.WithCancel(ctx)
	defer cancel()

	_, err := tea.NewProgram(newModel(NewLoop(workCtx)), programOptions(tea.WithContext(ctx))...).Run()
	cancelled := ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic)
	if cancelled || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}
