package inspector

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

var errStalled = errors.New("the game has not answered")

// spy is a connection that records requests. A test can also alter its replies, or make it fail.
type spy struct {
	repl.Conn
	requests []repl.Request
	replied  func(repl.Request, []repl.Result) // if set, it may alter each reply
	refusal  func(repl.Request) error          // if set, it may return an error to give in place of a reply
	cut      bool                              // calls fail with repl.ErrDisconnected
	stalled  bool                              // calls fail with errStalled
	closed   int                               // counts the calls of Close
}

func (s *spy) Exec(ctx context.Context, req repl.Request) ([]repl.Result, error) {
	if s.cut {
		return nil, repl.ErrDisconnected
	}
	if s.stalled {
		return nil, errStalled
	}
	s.requests = append(s.requests, req)
	if s.refusal != nil {
		if err := s.refusal(req); err != nil {
			return nil, err
		}
	}
	// The request ignores cancellation, as one does whose reply is already on its way.
	results, err := s.Conn.Exec(context.WithoutCancel(ctx), req)
	if s.replied != nil {
		s.replied(req, results)
	}
	return results, err
}

func (s *spy) Status(ctx context.Context) (repl.Status, error) {
	if s.cut {
		return repl.Status{}, repl.ErrDisconnected
	}
	if s.stalled {
		return repl.Status{}, errStalled
	}
	return s.Conn.Status(ctx)
}

func (s *spy) Close() error {
	s.closed++
	return s.Conn.Close()
}

// refuse makes each command that starts with prefix fail with a message.
func (s *spy) refuse(prefix, message string) {
	s.refusal = func(req repl.Request) error {
		if strings.HasPrefix(req.Text, prefix) {
			return &repl.Error{Message: message}
		}
		return nil
	}
}

func spyOn(tb testing.TB, w *world.World) (*journey, *spy) {
	tb.Helper()
	s := &spy{Conn: connect(tb, w, repl.Options{})}
	return attach(tb, w, Options{Conn: s}), s
}
