package inspector

import (
	"context"
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// maxQueuedCommands bounds what a key that is held down can leave for a slow game to do later.
const maxQueuedCommands = 16

var (
	errCancelled   = errors.New("cancelled")
	errInterrupted = errors.New("cancelled; it may have run if it had reached the world")
	errQueueFull   = errors.New("not sent: the world has yet to answer the commands before it")
)

// queuedCommand is a command given by key. Orders run one at a time.
type queuedCommand struct {
	text string // as the user could have typed it
	exec func(context.Context) ([]repl.Result, error)
	// done, if set, follows the order. Later keys wait for it.
	done func([]repl.Result, error)
	// cancel is set while the order runs, until it is called.
	cancel func()
}

// run sends a command after those before it, and shows it as the user could have typed it.
func (s *session) run(template string, args ...any) { s.send(link.Fill(template, args...)) }

func (s *session) send(code link.Code) { s.runThen(code, nil) }

func (s *session) runThen(code link.Code, done func([]repl.Result, error)) {
	s.enqueue(queuedCommand{text: code.String(), done: done, exec: func(ctx context.Context) ([]repl.Result, error) {
		return s.Conn.Exec(ctx, code.Request())
	}})
}

func (s *session) enqueue(o queuedCommand) {
	if len(s.commands) == maxQueuedCommands {
		s.setMessage(ui.Yellow, errQueueFull.Error())
		o.finish(nil, errQueueFull)
	} else {
		s.commands = append(s.commands, o)
		if len(s.commands) == 1 {
			s.startNextCommand()
		}
	}
}

func (o queuedCommand) finish(results []repl.Result, err error) {
	if o.done != nil {
		o.done(results, err)
	}
}

func (s *session) startNextCommand() {
	s.commands[0].cancel = ui.Go(s.Loop, s.commands[0].exec, func(results []repl.Result, err error) {
		o := s.commands[0]
		cancelled := o.cancel == nil
		if err != nil && cancelled {
			err = errInterrupted
		}
		s.report(o.text, results, err)
		if err != nil && !cancelled {
			s.dropPending()
		}
		s.commands = s.commands[1:]
		if len(s.commands) > 0 {
			s.startNextCommand()
		}
		o.finish(results, err)
		s.Refresh()
	})
}

// dropPending drops the orders and keys that are waiting, since they were meant to follow something that has not happened.
func (s *session) dropPending() {
	dropped := len(s.typeAhead)
	s.typeAhead = nil
	if len(s.commands) > 1 {
		rest := s.commands[1:]
		s.commands, dropped = s.commands[:1:1], dropped+len(rest)
		for _, o := range rest {
			o.finish(nil, errCancelled)
		}
	}
	if dropped > 0 {
		note := ui.Yellow.Text("dropped " + countNoun(dropped, "later key"))
		s.log.print(note)
		s.message = ui.Spaced(3, s.message.Fit(s.size.X-note.Width()-5), note)
	}
}

// cancelPending ends all that keys have started or are waiting to, and reports whether there was any.
func (s *session) cancelPending() (some bool) {
	some = len(s.typeAhead) > 0 || len(s.commands) > 1 || s.cancelAwait != nil
	if len(s.commands) > 0 && s.commands[0].cancel != nil {
		s.commands[0].cancel()
		s.commands[0].cancel, s.commands[0].done, some = nil, nil, true
	}
	if s.cancelAwait != nil {
		s.cancelAwait()
		s.cancelAwait = nil
	}
	if some {
		s.setMessage(ui.Yellow, errCancelled.Error())
		s.dropPending()
	}
	return some
}

// report puts a command and its results in the log, and their gist on the message line.
func (s *session) report(command string, results []repl.Result, err error) {
	echo := prompt.Echo(command)
	s.log.print(echo...)
	var gist []ui.Line
	for _, result := range results {
		lines := prompt.Result(result)
		s.log.print(lines...)
		if _, table := result.(repl.Rows); !table {
			gist = append(gist, lines[0])
		}
	}
	if err != nil {
		lines := prompt.Error(errors.New(link.Message(err)))
		s.log.print(lines...)
		gist = lines[:1]
	}
	slices.Reverse(gist) // the outcome matters more than the warnings before it
	const shortestEcho = 20
	outcome := ui.Spaced(3, gist...)
	s.message = ui.Spaced(3, echo[0].Fit(max(s.size.X-outcome.Width()-5, shortestEcho)), outcome)
}

// await reads something that later keys wait for. If that is cancelled, done is not called.
func await[V any](s *session, read func(context.Context, repl.Conn) (V, error), done func(V, error)) {
	cancelled := false
	cancel := ui.Go(s.Loop, func(ctx context.Context) (V, error) { return read(ctx, s.Conn) }, func(v V, err error) {
		if cancelled {
			return
		}
		s.cancelAwait = nil
		done(v, err)
		if err != nil {
			s.dropPending()
		}
	})
	s.cancelAwait = func() { cancelled = true; cancel() }
}

// fetch is await that shows an error on the message line.
func fetch[V any](s *session, read func(context.Context, repl.Conn) (V, error), done func(V)) {
	await(s, read, func(v V, err error) {
		if err != nil {
			s.setMessage(ui.Red, link.Message(err))
			return
		}
		done(v)
	})
}
