package remote

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/repl"
)

var (
	errTooManyClients = &rpcError{Code: codeRefused, Message: fmt.Sprintf("the game already has %d clients", maxClients)}
	errNoSession      = &rpcError{Code: codeNoSession, Message: "the session has ended, or its lease has lapsed"}
)

// sessions is a server's clients.
type sessions struct {
	mu     sync.Mutex
	byID   map[string]*session
	seats  int // taken by sessions, lone requests and feeds
	closed bool
}

// session is a client's connection to the world, for as long as it renews its lease.
type session struct {
	repl.Conn
	id    string
	lease *time.Timer
	leave func()
	// ctx ends with the session, and cancels what it is running.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// abandoner is a [repl.Conn] from [repl.Open], which can close without handing anything over.
type abandoner interface{ Abandon() error }

// seat counts a client in, unless there are too many.
func (all *sessions) seat() (leave func(), err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.seats == maxClients {
		return nil, errTooManyClients
	}
	all.seats++
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.seats--
	}, nil
}

func (all *sessions) open(lease time.Duration, connect func() (repl.Conn, error)) (*session, error) {
	leave, err := all.seat()
	if err != nil {
		return nil, err
	}
	conn, err := connect()
	if err != nil {
		leave()
		return nil, err
	}
	s := &session{Conn: conn, id: rand.Text(), leave: leave}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())

	all.mu.Lock()
	defer all.mu.Unlock()
	if all.closed {
		lease = 0
	}
	if all.byID == nil {
		all.byID = map[string]*session{}
	}
	all.byID[s.id], s.lease = s, time.AfterFunc(lease, func() { all.end(s, false) })
	return s, nil
}

// renew returns the session with the id, its lease begun afresh.
func (all *sessions) renew(id string, lease time.Duration) (*session, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byID[id]
	if s == nil {
		return nil, errNoSession
	}
	s.lease.Reset(lease)
	return s, nil
}

// end ends a session, once. Only a client that says goodbye may hand anything over.
func (all *sessions) end(s *session, goodbye bool) {
	all.mu.Lock()
	_, open := all.byID[s.id]
	delete(all.byID, s.id)
	s.lease.Stop()
	all.mu.Unlock()
	if !open {
		return
	}
	defer s.leave()
	s.cancel(errNoSession)
	if goodbye {
		_ = s.Close() // a local connection's cannot fail
	} else {
		_ = s.Conn.(abandoner).Abandon()
	}
}

// close ends every session. That takes the world's lock, which the caller may
// be holding, so it waits only so long.
func (all *sessions) close(patience time.Duration) {
	all.mu.Lock()
	all.closed = true
	open := slices.Collect(maps.Values(all.byID))
	all.mu.Unlock()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, s := range open {
			all.end(s, false)
		}
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}
