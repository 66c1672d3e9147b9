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

// summaryTimeout is how long hello waits for the world's lock.
const summaryTimeout = 250 * time.Millisecond

// rpcHandlers maps the name of each JSON-RPC method to its handler.
var rpcHandlers = map[string]rpcHandler{
	"hello":    typedHandler((*Server).hello),
	"open":     typedHandler((*Server).openSession),
	"renew":    typedHandler((*Server).renewSession),
	"pin":      typedHandler((*Server).pinSession),
	"close":    typedHandler((*Server).closeSession),
	"exec":     typedHandler((*Server).exec),
	"batch":    typedHandler((*Server).batch),
	"status":   typedHandler((*Server).status),
	"complete": typedHandler((*Server).complete),
}

// hello describes the game. It opens no connection to the world, because that would turn the
// world's history on whenever somebody lists the games.
func (s *Server) hello(ctx context.Context, _ struct{}) (helloResult, error) {
	return helloResult{
		Protocol: protocolVersion,
		Name:     s.name,
		PID:      os.Getpid(),
		ReadOnly: s.readOnly,
		Summary:  s.summarize(ctx),
	}, nil
}

// summarize returns the state of the world, or nil if the game is too busy to give it in time.
func (s *Server) summarize(ctx context.Context) *worldSummary {
	ctx, cancel := context.WithTimeout(ctx, summaryTimeout)
	defer cancel()

	var summary *worldSummary
	w := (*core.World)(s.world)
	_ = w.Do(ctx, func() error {
		return w.View(ctx, func(tx *journal.Tx) error {
			summary = &worldSummary{
				Tick:     tx.Meta.Tick,
				Entities: tx.Len(tx.Entities()),
				Paused:   s.world.Paused(),
			}
			return nil
		})
	})
	return summary
}

// connect opens a connection to the world on behalf of a client.
func (s *Server) connect(ctx context.Context, params openParams) (repl.Conn, error) {
	return repl.Open(ctx, s.world, repl.Options{
		ReadOnly: params.ReadOnly || s.readOnly,
		HandOver: params.HandOver,
		Budget:   s.budget,
	})
}

func (s *Server) openSession(ctx context.Context, params openParams) (openResult, error) {
	session, err := s.sessions.open(s.lease, func() (repl.Conn, error) { return s.connect(ctx, params) })
	if err != nil {
		return openResult{}, err
	}
	return openResult{Session: session.id, Lease: s.lease.Seconds()}, nil
}

// renewSession restarts a session's lease. With Hold it is a long poll, which answers after a
// quarter of the lease. If the client hangs up meanwhile, the session ends. That is how a killed
// client releases the game at once, and not only when its lease lapses.
func (s *Server) renewSession(ctx context.Context, params renewParams) (struct{}, error) {
	session, err := s.sessions.renew(params.Session, s.lease)
	if err != nil || !params.Hold {
		return struct{}{}, err
	}
	select {
	case <-time.After(s.lease / 4):
		return struct{}{}, nil
	case <-ctx.Done():
		s.sessions.end(session, abandoned)
	case <-session.ctx.Done():
	}
	return struct{}{}, errNoSession
}

func (s *Server) closeSession(_ context.Context, params sessionParams) (struct{}, error) {
	session, err := s.sessions.renew(params.Session, s.lease)
	if err == nil {
		s.sessions.end(session, closedByClient)
	}
	return struct{}{}, err
}

func (s *Server) exec(ctx context.Context, params execParams) (execResult, error) {
	if params.Text == nil {
		return execResult{}, &rpcError{Code: codeInvalidParams, Message: "bad params: text is missing"}
	}
	request := params.Request
	request.Text = *params.Text

	run := func(ctx context.Context, conn repl.Conn) (execResult, error) {
		results, err := conn.Exec(ctx, request)
		if err != nil {
			commandErr, _ := errors.AsType[*repl.Error](err)
			failure := &execFailure{CommandError: commandErr, Results: results}
			err = &rpcError{Code: codeFailed, Message: err.Error(), Data: failure}
		}
		return execResult{Results: results}, err
	}
	return withConn(ctx, s, params.sessionParams, params.HandOver, run)
}

func (s *Server) status(ctx context.Context, params sessionParams) (repl.Status, error) {
	run := func(ctx context.Context, conn repl.Conn) (repl.Status, error) {
		return conn.Status(ctx)
	}
	return withConn(ctx, s, params, false, run)
}

func (s *Server) complete(ctx context.Context, params completeParams) (repl.Completion, error) {
	run := func(ctx context.Context, conn repl.Conn) (repl.Completion, error) {
		return conn.Complete(ctx, params.Text)
	}
	return withConn(ctx, s, params.sessionParams, false, run)
}

// A connFunc is the part of a method that needs a connection to the world.
type connFunc[R any] func(context.Context, repl.Conn) (R, error)

// withConn calls run with the connection of the request's session. A request with no session gets
// a connection for this one call, and handOver is then the HandOver option of that connection.
func withConn[R any](ctx context.Context, s *Server, params sessionParams, handOver bool, run connFunc[R]) (R, error) {
	if params.Session == "" {
		return withTemporaryConn(ctx, s, handOver, run)
	}
	return withSessionConn(ctx, s, params.Session, run)
}

func withTemporaryConn[R any](ctx context.Context, s *Server, handOver bool, run connFunc[R]) (result R, err error) {
	releaseSlot, err := s.sessions.reserveSlot()
	if err != nil {
		return result, err
	}
	defer releaseSlot()

	conn, err := s.connect(ctx, openParams{HandOver: handOver})
	if err != nil {
		return result, err
	}
	defer conn.Close()
	return run(ctx, conn)
}

// withSessionConn cancels run if the session ends, and then reports that in place of run's error.
func withSessionConn[R any](ctx context.Context, s *Server, id string, run connFunc[R]) (result R, err error) {
	session, err := s.sessions.renew(id, s.lease)
	if err != nil {
		return result, err
	}
	runCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(session.ctx, cancel)
	defer stopWatching()

	result, err = run(runCtx, session)
	sessionEnded := session.ctx.Err() != nil || errors.Is(context.Cause(ctx), errClosing)
	if err != nil && sessionEnded {
		err = errNoSession
	}
	return result, err
}
