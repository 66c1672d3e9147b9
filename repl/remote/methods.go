package remote

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/repl"
)

// glancePatience is how long a greeting waits for the world.
const glancePatience = 250 * time.Millisecond

var methods = map[string]method{
	"hello":    typed((*Server).hello),
	"open":     typed((*Server).open),
	"renew":    typed((*Server).renew),
	"close":    typed((*Server).goodbye),
	"exec":     typed((*Server).exec),
	"status":   typed((*Server).status),
	"complete": typed((*Server).complete),
}

// hello attaches no client, so that listing games does not turn their history on.
func (s *Server) hello(ctx context.Context, _ struct{}) (greeting, error) {
	g := greeting{Protocol: protocol, Name: s.name, PID: os.Getpid(), ReadOnly: s.readOnly}
	ctx, cancel := context.WithTimeout(ctx, glancePatience)
	defer cancel()
	c := (*core.World)(s.world)
	_ = c.Do(ctx, func() error { // the greeting stands without it
		return c.View(ctx, func(tx *journal.Tx) error {
			g.Glance = &glance{tx.Meta.Tick, tx.Len(tx.Entities()), s.world.Paused()}
			return nil
		})
	})
	return g, nil
}

func (s *Server) connect(ctx context.Context, p openParams) (repl.Conn, error) {
	return repl.Open(ctx, s.world, repl.Options{ReadOnly: p.ReadOnly || s.readOnly, HandOver: p.HandOver, Budget: s.budget})
}

func (s *Server) open(ctx context.Context, p openParams) (opened, error) {
	client, err := s.sessions.open(s.lease, func() (repl.Conn, error) { return s.connect(ctx, p) })
	if err != nil {
		return opened{}, err
	}
	return opened{client.id, s.lease.Seconds()}, nil
}

// renew with hold answers only after a while. Hanging up meanwhile ends the
// session, which is how a killed client lets go of the game at once.
func (s *Server) renew(ctx context.Context, p renewParams) (struct{}, error) {
	client, err := s.sessions.renew(p.Session, s.lease)
	if err != nil || !p.Hold {
		return struct{}{}, err
	}
	select {
	case <-time.After(s.lease / 4):
		return struct{}{}, nil
	case <-ctx.Done():
		s.sessions.end(client, false)
	case <-client.ctx.Done():
	}
	return struct{}{}, errNoSession
}

func (s *Server) goodbye(_ context.Context, p sessionParams) (struct{}, error) {
	client, err := s.sessions.renew(p.Session, s.lease)
	if err == nil {
		s.sessions.end(client, true)
	}
	return struct{}{}, err
}

// within calls fn in the named session. With none it opens one for this call
// alone, which hands over to the world if asked.
func within[R any](ctx context.Context, s *Server, p sessionParams, handOver bool, fn func(context.Context, repl.Conn) (R, error)) (result R, err error) {
	if p.Session == "" {
		leave, err := s.sessions.seat()
		if err != nil {
			return result, err
		}
		defer leave()
		conn, err := s.connect(ctx, openParams{HandOver: handOver})
		if err != nil {
			return result, err
		}
		defer conn.Close()
		return fn(ctx, conn)
	}
	client, err := s.sessions.renew(p.Session, s.lease)
	if err != nil {
		return result, err
	}
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(client.ctx, cancel)()
	if result, err = fn(running, client); err != nil && (client.ctx.Err() != nil || errors.Is(context.Cause(ctx), errClosing)) {
		err = errNoSession
	}
	return result, err
}

func (s *Server) exec(ctx context.Context, p execParams) (executed, error) {
	if p.Text == nil {
		return executed{}, &rpcError{Code: codeParams, Message: "bad params: text is missing"}
	}
	p.Request.Text = *p.Text
	return within(ctx, s, p.sessionParams, p.HandOver, func(ctx context.Context, conn repl.Conn) (executed, error) {
		results, err := conn.Exec(ctx, p.Request)
		if err != nil {
			place, _ := errors.AsType[*repl.Error](err)
			err = &rpcError{Code: codeFailed, Message: err.Error(), Data: &failure{place, results}}
		}
		return executed{results}, err
	})
}

func (s *Server) status(ctx context.Context, p sessionParams) (repl.Status, error) {
	return within(ctx, s, p, false, func(ctx context.Context, conn repl.Conn) (repl.Status, error) { return conn.Status(ctx) })
}

func (s *Server) complete(ctx context.Context, p completeParams) (repl.Completion, error) {
	return within(ctx, s, p.sessionParams, false, func(ctx context.Context, conn repl.Conn) (repl.Completion, error) {
		return conn.Complete(ctx, p.Text)
	})
}
