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

// maxQueuedCommands limits how much work a key that is held down can queue up for a slow game.
const maxQueuedCommands = 16

var (
	errCancelled   = errors.New("cancelled")
	errInterrupted = errors.New("cancelled; it may have run if it had reached the world")
	errQueueFull   = errors.New("not sent: the world has yet to answer the commands before it")
)

// queuedCommand is a command that the user gave by key. Such commands run one at a time, in order.
type queuedCommand struct {
	text string // as the user could have typed it
	exec func(context.Context) ([]repl.Result, error)
	// done, if set, is called with the outcome. Later keys wait until then.
	done func([]repl.Result, error)
	// cancel is set when the command starts, and cleared when the command is cancelled.
	cancel func()
}

// run queues the command that [link.Fill] builds from template and args.
func (s *session) run(template string, args ...any) { s.send(link.Fill(template, args...)) }

// send queues a command.
func (s *session) send(code link.Code) { s.runThen(code, nil) }

// runThen queues a command. If done is not nil, it is called with the outcome.
func (s *session) runThen(code link.Code, done func([]repl.Result, error)) {
	s.enqueue(queuedCommand{
		text: code.String(),
		exec: func(ctx context.Context) ([]repl.Result, error) { return s.Conn.Exec(ctx, code.Request()) },
		done: done,
	})
}

func (s *session) enqueue(c queuedCommand) {
	if len(s.commands) == maxQueuedCommands {
		s.setMessage(ui.Yellow, errQueueFull.Error())
		c.finish(nil, errQueueFull)
		return
	}
	s.commands = append(s.commands, c)
	if len(s.commands) == 1 {
		s.startNextCommand()
	}
}

func (c queuedCommand) finish(results []repl.Result, err error) {
	if c.done != nil {
		c.done(results, err)
	}
}

func (s *session) startNextCommand() {
	s.commands[0].cancel = ui.Go(s.Loop, s.commands[0].exec, s.onCommandDone)
}

// onCommandDone reports the outcome of the running command, and starts the next one.
func (s *session) onCommandDone(results []repl.Result, err error) {
	c := s.commands[0]
	cancelled := c.cancel == nil
	if err != nil && cancelled {
		err = errInterrupted
	}
	s.report(c.text, results, err)
	if err != nil && !cancelled {
		s.dropPending()
	}

	s.commands = s.commands[1:]
	if len(s.commands) > 0 {
		s.startNextCommand()
	}
	c.finish(results, err)
	s.Refresh()
}

// dropPending discards the commands and keys that are waiting, because they were meant to follow
// something that has failed. The running command is left to finish.
func (s *session) dropPending() {
	dropped := len(s.typeAhead)
	s.typeAhead = nil
	if len(s.commands) > 1 {
		waiting := s.commands[1:]
		s.commands = s.commands[:1:1]
		dropped += len(waiting)
		for _, c := range waiting {
			c.finish(nil, errCancelled)
		}
	}
	if dropped > 0 {
		note := ui.Yellow.Text("dropped " + countNoun(dropped, "later key"))
		s.log.print(note)
		s.message = ui.Spaced(3, s.message.Fit(s.size.X-note.Width()-5), note)
	}
}

// cancelPending cancels the running command, the awaited read and all that waits for them. It
// reports whether there was anything to cancel.
func (s *session) cancelPending() (cancelled bool) {
	cancelled = len(s.typeAhead) > 0 || len(s.commands) > 1
	if len(s.commands) > 0 && s.commands[0].cancel != nil {
		running := &s.commands[0]
		running.cancel()
		running.cancel = nil
		running.done = nil
		cancelled = true
	}
	if s.cancelAwait != nil {
		s.cancelAwait()
		s.cancelAwait = nil
		cancelled = true
	}
	if cancelled {
		s.setMessage(ui.Yellow, errCancelled.Error())
		s.dropPending()
	}
	return cancelled
}

// report prints a command and its results to the log, and puts a summary on the message line.
func (s *session) report(command string, results []repl.Result, err error) {
	echo := prompt.Echo(command)
	s.log.print(echo...)

	var summary []ui.Line
	for _, result := range results {
		s.log.printResult(result)
		if _, isTable := result.(repl.Rows); !isTable {
			summary = append(summary, prompt.Result(result)[0])
		}
	}
	if err != nil {
		lines := prompt.Error(errors.New(link.Message(err)))
		s.log.print(lines...)
		summary = lines[:1]
	} else {
		s.tour.recordCommand(command)
	}
	slices.Reverse(summary) // the outcome matters more than the warnings that came before it

	const minEchoWidth = 20
	outcome := ui.Spaced(3, summary...)
	echoWidth := max(s.size.X-outcome.Width()-5, minEchoWidth)
	s.message = ui.Spaced(3, echo[0].Fit(echoWidth), outcome)
}

// await runs read in the background, and then calls done. Later keys wait until then. If the user
// cancels the read, done is not called.
func await[V any](s *session, read func(context.Context, repl.Conn) (V, error), done func(V, error)) {
	cancelled := false
	conn := s.Shown()
	work := func(ctx context.Context) (V, error) { return read(ctx, conn) }
	cancel := ui.Go(s.Loop, work, func(v V, err error) {
		if cancelled {
			return
		}
		s.cancelAwait = nil
		done(v, err)
		if err != nil {
			s.dropPending()
		}
	})
	s.cancelAwait = func() {
		cancelled = true
		cancel()
	}
}

// fetch is like await, but it shows an error on the message line, and calls done only on success.
func fetch[V any](s *session, read func(context.Context, repl.Conn) (V, error), done func(V)) {
	await(s, read, func(v V, err error) {
		if err != nil {
			s.setMessage(ui.Red, link.Message(err))
			return
		}
		done(v)
	})
}

// fetchValue fetches the value of an expression.
func fetchValue[V any](s *session, expression link.Code, done func(V)) {
	read := func(ctx context.Context, conn repl.Conn) (V, error) { return link.Eval[V](ctx, conn, expression) }
	fetch(s, read, done)
}
