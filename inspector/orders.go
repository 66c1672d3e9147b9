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

// maxOrders bounds what a key that is held down can leave for a slow game to do later.
const maxOrders = 16

var (
	errCancelled = errors.New("cancelled")
	errCutOff    = errors.New("cancelled; it may have run if it had reached the world")
	errBehind    = errors.New("not sent: the world has yet to answer the commands before it")
)

// order is a command given by key. Orders run one at a time.
type order struct {
	command string // as the user could have typed it
	exec    func(context.Context) ([]repl.Result, error)
	// done, if set, follows the order. Later keys wait for it.
	done func([]repl.Result, error)
	// cancel is set while the order runs, until it is called.
	cancel func()
}

// run sends a command after those before it, and shows it as the user could have typed it.
func (s *session) run(template string, args ...any) { s.send(link.Fill(template, args...)) }

func (s *session) send(code link.Code) { s.runThen(code, nil) }

func (s *session) runThen(code link.Code, done func([]repl.Result, error)) {
	s.give(order{command: code.String(), done: done, exec: func(ctx context.Context) ([]repl.Result, error) {
		return s.Conn.Exec(ctx, code.Request())
	}})
}

func (s *session) give(o order) {
	if len(s.orders) == maxOrders {
		s.say(ui.Yellow, errBehind.Error())
		o.finish(nil, errBehind)
	} else {
		s.orders = append(s.orders, o)
		if len(s.orders) == 1 {
			s.next()
		}
	}
}

func (o order) finish(results []repl.Result, err error) {
	if o.done != nil {
		o.done(results, err)
	}
}

func (s *session) next() {
	s.orders[0].cancel = ui.Go(s.Loop, s.orders[0].exec, func(results []repl.Result, err error) {
		o := s.orders[0]
		cancelled := o.cancel == nil
		if err != nil && cancelled {
			err = errCutOff
		}
		s.report(o.command, results, err)
		if err != nil && !cancelled {
			s.abandon()
		}
		s.orders = s.orders[1:]
		if len(s.orders) > 0 {
			s.next()
		}
		o.finish(results, err)
		s.Refresh()
	})
}

// abandon drops the orders and keys that are waiting, since they were meant to follow something that has not happened.
func (s *session) abandon() {
	dropped := len(s.ahead)
	s.ahead = nil
	if len(s.orders) > 1 {
		rest := s.orders[1:]
		s.orders, dropped = s.orders[:1:1], dropped+len(rest)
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

// cancel ends all that keys have started or are waiting to, and reports whether there was any.
func (s *session) cancel() (some bool) {
	some = len(s.ahead) > 0 || len(s.orders) > 1 || s.awaited != nil
	if len(s.orders) > 0 && s.orders[0].cancel != nil {
		s.orders[0].cancel()
		s.orders[0].cancel, s.orders[0].done, some = nil, nil, true
	}
	if s.awaited != nil {
		s.awaited()
		s.awaited = nil
	}
	if some {
		s.say(ui.Yellow, errCancelled.Error())
		s.abandon()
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
		s.awaited = nil
		done(v, err)
		if err != nil {
			s.abandon()
		}
	})
	s.awaited = func() { cancelled = true; cancel() }
}

// fetch is await that shows an error on the message line.
func fetch[V any](s *session, read func(context.Context, repl.Conn) (V, error), done func(V)) {
	await(s, read, func(v V, err error) {
		if err != nil {
			s.say(ui.Red, link.Message(err))
			return
		}
		done(v)
	})
}
