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

// A sessionTable holds a server's sessions, and limits the number of its clients.
type sessionTable struct {
	mu   sync.Mutex
	byID map[string]*session
	// usedSlots counts the clients: sessions, feeds, and running requests that have no session.
	usedSlots int
	closed    bool
}

// A session is a client's connection to the world. It lasts as long as the client renews its lease,
// or keeps it pinned.
type session struct {
	repl.Conn
	id string
	// expiry ends the session when its lease lapses.
	expiry *time.Timer
	// pins counts the open pin calls, which keep the session alive even when its lease has lapsed.
	pins        int
	lapsed      bool
	releaseSlot func()
	// ctx is cancelled when the session ends, which cancels the session's running command.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// An endReason says how a session ended.
type endReason int

const (
	// abandoned means that the client hung up, its lease lapsed, or the server closed. The session's
	// pause, breakpoints and watches are released, even if the client asked for HandOver.
	abandoned endReason = iota
	// closedByClient means that the client ended the session in order, so HandOver applies.
	closedByClient
)

// An abandoner can close without handing anything over to the world. Every connection from
// [repl.Open] is one.
type abandoner interface{ Abandon() error }

// reserveSlot counts one more client, or fails if the server already has maxClients.
func (t *sessionTable) reserveSlot() (release func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.usedSlots == maxClients {
		return nil, errTooManyClients
	}
	t.usedSlots++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.usedSlots--
	}, nil
}

// open starts a session on the connection that connect returns.
func (t *sessionTable) open(lease time.Duration, connect func() (repl.Conn, error)) (*session, error) {
	releaseSlot, err := t.reserveSlot()
	if err != nil {
		return nil, err
	}
	conn, err := connect()
	if err != nil {
		releaseSlot()
		return nil, err
	}
	s := &session{Conn: conn, id: rand.Text(), releaseSlot: releaseSlot}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		lease = 0 // The server closed while this session was opening, so the session expires at once.
	}
	if t.byID == nil {
		t.byID = map[string]*session{}
	}
	t.byID[s.id] = s
	s.expiry = time.AfterFunc(lease, func() { t.expire(s) })
	return s, nil
}

// renew restarts the lease of the session with this id, and returns the session.
func (t *sessionTable) renew(id string, lease time.Duration) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byID[id]
	if s == nil {
		return nil, errNoSession
	}
	s.lapsed = false
	s.expiry.Reset(lease)
	return s, nil
}

// expire ends a session whose lease has lapsed, unless it is pinned.
func (t *sessionTable) expire(s *session) {
	t.mu.Lock()
	s.lapsed = true
	pinned := s.pins > 0
	t.mu.Unlock()
	if !pinned {
		t.end(s, abandoned)
	}
}

// pin keeps a session alive until unpin is called. If the lease has lapsed by then, unpin ends it.
func (t *sessionTable) pin(s *session) (unpin func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.pins++
	return func() {
		t.mu.Lock()
		s.pins--
		expired := s.lapsed && s.pins == 0
		t.mu.Unlock()
		if expired {
			t.end(s, abandoned)
		}
	}
}

// end ends a session. It does nothing if the session has already ended.
func (t *sessionTable) end(s *session, reason endReason) {
	t.mu.Lock()
	_, wasOpen := t.byID[s.id]
	delete(t.byID, s.id)
	s.expiry.Stop()
	t.mu.Unlock()
	if !wasOpen {
		return
	}

	defer s.releaseSlot()
	s.cancel(errNoSession)
	if reason == closedByClient {
		_ = s.Close() // Closing a local connection cannot fail.
	} else {
		_ = s.Conn.(abandoner).Abandon()
	}
}

// close ends every session. Ending a session takes the world's lock, which the caller may be
// holding, so close stops waiting after the timeout.
func (t *sessionTable) close(timeout time.Duration) {
	t.mu.Lock()
	t.closed = true
	open := slices.Collect(maps.Values(t.byID))
	t.mu.Unlock()

	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, s := range open {
			t.end(s, abandoned)
		}
	}()
	select {
	case <-done:
	case <-time.After(timeout):
	}
}
