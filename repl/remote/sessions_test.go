package remote

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestLeavingReleasesUnlessHandedOver(t *testing.T) {
	for _, handOver := range []bool{false, true} {
		w := world.New()
		serve(t, w)
		conn := dial(t, repl.Options{HandOver: handOver})
		exec(t, conn, "pause; break when tick > 5")
		if err := conn.Close(); err != nil {
			t.Fatal(err)
		}
		breaks := exec(t, dial(t, repl.Options{}), "breaks")[0].(repl.Rows).Total
		if w.Paused() != handOver || (breaks == 1) != handOver {
			t.Errorf("with HandOver %v: paused is %v, with %d breakpoints", handOver, w.Paused(), breaks)
		}
	}
}

func TestLapsedLeaseReleasesEvenWithHandOver(t *testing.T) {
	w := world.New()
	srv := serve(t, w)
	e := newEndpoint("unix", srv.socketPath, "")
	defer e.httpClient.CloseIdleConnections()
	var session openResult
	if err := call(t.Context(), e, "open", openParams{HandOver: true}, &session); err != nil {
		t.Fatal(err)
	}
	pause := execParams{sessionParams: sessionParams{session.Session}, Text: new("pause")}
	if err := call(t.Context(), e, "exec", pause, new(execResult)); err != nil || !w.Paused() {
		t.Fatalf("not paused: %v", err)
	}
	if _, err := srv.sessions.renew(session.Session, time.Millisecond); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the game resumes", func() bool { return !w.Paused() })
	if err := call(t.Context(), e, "exec", pause, new(execResult)); !errors.Is(err, repl.ErrDisconnected) {
		t.Errorf("a lapsed session gave %v", err)
	}
}

func TestPinnedSessionOutlivesItsLeaseUntilTheClientHangsUp(t *testing.T) {
	w := world.New()
	srv := serve(t, w)
	e := newEndpoint("unix", srv.socketPath, "")
	defer e.httpClient.CloseIdleConnections()
	var opened openResult
	if err := call(t.Context(), e, "open", openParams{}, &opened); err != nil {
		t.Fatal(err)
	}
	id := sessionParams{opened.Session}
	if err := call(t.Context(), e, "exec", execParams{sessionParams: id, Text: new("pause")}, new(execResult)); err != nil {
		t.Fatal(err)
	}
	await := func(what string, test func(*session) bool) {
		eventually(t, what, func() bool {
			srv.sessions.mu.Lock()
			defer srv.sessions.mu.Unlock()
			s := srv.sessions.byID[opened.Session]
			return s != nil && test(s)
		})
	}

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	go func() { _ = call(ctx, e, "pin", id, new(struct{})) }()
	await("the session is pinned", func(s *session) bool { return s.pins == 1 })
	if _, err := srv.sessions.renew(opened.Session, time.Millisecond); err != nil {
		t.Fatal(err)
	}
	await("the lease lapses", func(s *session) bool { return s.lapsed })
	if !w.Paused() {
		t.Error("the pause went with the lease")
	}
	hangUp()
	eventually(t, "the game resumes", func() bool { return !w.Paused() })
}

func TestClosingTheServerDisconnectsAndResumes(t *testing.T) {
	w := world.New()
	srv := serve(t, w)
	waiter := dial(t, repl.Options{})
	pauser := dial(t, repl.Options{HandOver: true})
	exec(t, pauser, "pause")
	waited := make(chan error)
	go func() {
		_, err := waiter.Exec(t.Context(), repl.Request{Text: "repeat 9999999999999 { let x = i }"})
		waited <- err
	}()
	if err := srv.Close(); err != nil {
		t.Fatal(err)
	}
	_, err := pauser.Status(t.Context())
	for _, err := range []error{<-waited, err} {
		if !errors.Is(err, repl.ErrDisconnected) {
			t.Errorf("got %v, want ErrDisconnected", err)
		}
	}
	eventually(t, "the game resumes", func() bool { return !w.Paused() })
}
