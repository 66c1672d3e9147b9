package ui

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Loop lets any part of a model start work without handing commands up to the
// top. Only the goroutine that runs Update may use it.
type Loop struct {
	Ctx context.Context
	// Now and Every are the clock, which a test can replace. Every's command
	// calls try at an interval until that gives a message.
	Now    func() time.Time
	Every  func(interval time.Duration, try func() tea.Msg) tea.Cmd
	queued []tea.Cmd
}

// Then is the message by which finished work comes back: the model calls it.
type Then func()

// NewLoop returns a loop whose work ends with ctx.
func NewLoop(ctx context.Context) *Loop {
	return &Loop{Ctx: ctx, Now: time.Now, Every: func(interval time.Duration, try func() tea.Msg) tea.Cmd {
		return func() (msg tea.Msg) {
			for msg == nil {
				select {
				case <-ctx.Done():
					return nil
				case <-time.After(interval):
					msg = try()
				}
			}
			return msg
		}
	}}
}

// Send queues a command.
func (l *Loop) Send(cmd tea.Cmd) { l.queued = append(l.queued, cmd) }

// After calls fn later.
func (l *Loop) After(d time.Duration, fn func()) {
	l.Send(l.Every(d, func() tea.Msg { return Then(fn) }))
}

// Flush returns the queued commands, for Update to return.
func (l *Loop) Flush() tea.Cmd {
	cmd := tea.Batch(l.queued...)
	l.queued = nil
	return cmd
}

// Go calls work on another goroutine, and then done on the loop's.
func Go[V any](l *Loop, work func(context.Context) (V, error), done func(V, error)) (cancel func()) {
	ctx, cancel := context.WithCancel(l.Ctx)
	l.Send(func() tea.Msg {
		defer cancel()
		v, err := work(ctx)
		return Then(func() { done(v, err) })
	})
	return cancel
}

// Show runs a model on the terminal, and cancels what work it leaves behind.
// A signal or the end of ctx is a way to leave, and no error.
func Show(ctx context.Context, model func(*Loop) tea.Model) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err := tea.NewProgram(model(NewLoop(work)), tea.WithContext(ctx)).Run()
	if errors.Is(err, tea.ErrInterrupted) || (ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic)) {
		return nil
	}
	return err
}
