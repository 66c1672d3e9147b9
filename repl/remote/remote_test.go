package remote

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// privateDirectory gives the test a socket directory of its own, whose path is short enough for a
// socket.
func privateDirectory(t *testing.T) string {
	t.Helper()
	parent, err := os.MkdirTemp("", "ecs") //nolint:usetesting // the path of t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	dir := filepath.Join(parent, "s")
	t.Setenv(directoryVariable, dir)
	return dir
}

func serve(t *testing.T, w *world.World, options ...Option) *Server {
	t.Helper()
	privateDirectory(t)
	srv, err := Serve(w, "game", options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = srv.Close() })
	return srv
}

func dial(t *testing.T, options repl.Options) repl.Conn {
	t.Helper()
	conn, err := Dial(t.Context(), "game", options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func exec(t *testing.T, conn repl.Conn, text string) []repl.Result {
	t.Helper()
	results, err := conn.Exec(t.Context(), repl.Request{Text: text})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return results
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for ; !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestTranscriptsOverTheWire(t *testing.T) {
	transcript.Files(t, "../testdata/*.txt", func(t *testing.T) repl.Conn {
		w := world.New(world.KeepHistory())
		w.Pause()
		serve(t, w, Budget(0))
		ctx, cancel := context.WithCancel(context.Background())
		var driving sync.WaitGroup
		driving.Go(func() { (*core.World)(w).Drive(ctx, false, func(error) {}) })
		t.Cleanup(func() {
			cancel()
			driving.Wait()
		})
		return dial(t, repl.Options{})
	})
}

func TestValuesCrossUnchanged(t *testing.T) {
	serve(t, world.New())
	conn := dial(t, repl.Options{})
	exec(t, conn, "spawn @hero")
	for _, v := range []any{
		nil, true, int64(math.MinInt64), uint64(math.MaxUint64), 2.0, math.NaN(), math.Inf(-1), math.Copysign(0, -1),
		"a\xff\x1b", `"; despawn @hero; "`, schema.Ref{ID: "@1", Name: "hero"}, []any{int64(1), []any{}},
		&schema.Object{Keys: []any{"$int", "b"}, Values: []any{"7", nil}},
	} {
		results, err := conn.Exec(t.Context(), repl.Request{Text: "print v", Args: map[string]any{"v": v}})
		if err != nil || !schema.Equal(results[0].(repl.Value).Value, v) {
			t.Errorf("%#v came back as %#v, %v", v, results, err)
		}
	}
	_, err := conn.Exec(t.Context(), repl.Request{Text: "print v", Args: map[string]any{"v": time.Second}})
	wantError(t, err, "argument v: a time.Duration is not a value")
}

// dump encodes every field of the results as plain JSON, without wireOptions. A nil slice comes out
// the same as an empty one.
func dump(t *testing.T, results []repl.Result) string {
	t.Helper()
	text, err := json.Marshal(results)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAURLIsNotSentForCompletion(t *testing.T) {
	const text = `print "postgres://u:sekret`
	got, err := (&client{}).Complete(t.Context(), text) // This client has no game that it could ask.
	if err != nil || got.Start != len(text) || got.Candidates != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRemoteAnswersAsLocalDoes(t *testing.T) {
	w := world.New()
	serve(t, w)
	local := transcript.Open(t, w, repl.Options{})
	remote := dial(t, repl.Options{})
	defer local.Close()
	exec(t, local, `define tag; spawn @a tag`)
	exec(t, local, `define c { n: uint8(1..9) = 2, e: enum(x, y), to: entity? = @a, l: [map(float32)] }; spawn @b c`)
	for _, text := range []string{"show @b", "show @a", "find c", "help set", "count; print nope", "save x.json force"} {
		want, wantErr := local.Exec(t.Context(), repl.Request{Text: text})
		got, gotErr := remote.Exec(t.Context(), repl.Request{Text: text})
		if dump(t, got) != dump(t, want) || !reflect.DeepEqual(gotErr, wantErr) {
			t.Errorf("%s:\n got %s, %v\nwant %s, %v", text, dump(t, got), gotErr, dump(t, want), wantErr)
		}
	}
	wantStatus, _ := local.Status(t.Context())
	wantStatus.Edits = 0 // Each client counts its own edits.
	if got, err := remote.Status(t.Context()); err != nil || got != wantStatus {
		t.Errorf("status is %+v, %v; want %+v", got, err, wantStatus)
	}
	wantWords, _ := local.Complete(t.Context(), "show @")
	if got, err := remote.Complete(t.Context(), "show @"); err != nil || !reflect.DeepEqual(got, wantWords) || len(got.Candidates) != 2 {
		t.Errorf("completion is %+v, %v; want %+v", got, err, wantWords)
	}
}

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

// endlessTransaction changes the world, and then runs until it is stopped.
const endlessTransaction = "atomic { spawn; repeat 9999999999999 { let x = i } }"

func TestCancelRollsBack(t *testing.T) {
	w := world.New()
	serve(t, w, Budget(0))
	conn := dial(t, repl.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := conn.Exec(ctx, repl.Request{Text: endlessTransaction}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	transcript.Check(t, conn, "> count\n0\n")
}

func TestBudgetRollsBack(t *testing.T) {
	serve(t, world.New(), Budget(200*time.Millisecond))
	conn := dial(t, repl.Options{})
	_, err := conn.Exec(t.Context(), repl.Request{Text: endlessTransaction})
	wantError(t, err, "longer than the 200ms that the game allows")
	transcript.Check(t, conn, "> count\n0\n")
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

func TestServerReadOnlyBindsEveryClient(t *testing.T) {
	w := world.New()
	serve(t, w, ReadOnly())
	conn := dial(t, repl.Options{})
	for _, text := range []string{"spawn", "pause", "tick", "define a", "break when tick > 1"} {
		_, err := conn.Exec(t.Context(), repl.Request{Text: text})
		wantError(t, err, "read-only")
	}
	if status, err := conn.Status(t.Context()); err != nil || !status.ReadOnly || status.Entities != 0 || status.Paused {
		t.Errorf("status is %+v, %v", status, err)
	}
}

func TestRowsPerReplyAreBounded(t *testing.T) {
	serve(t, world.New(), Budget(time.Minute))
	rows := exec(t, dial(t, repl.Options{}), "spawn 100001; select 1")[1].(repl.Rows)
	if len(rows.Rows) != 100_000 || rows.Total != 100_001 {
		t.Errorf("got %d of %d rows", len(rows.Rows), rows.Total)
	}
}

func TestClientsAreBounded(t *testing.T) {
	serve(t, world.New())
	var last repl.Conn
	for range maxClients {
		last = dial(t, repl.Options{})
	}
	_, err := Dial(t.Context(), "game", repl.Options{})
	wantError(t, err, "already has 32 clients")
	if err := last.Close(); err != nil {
		t.Fatal(err)
	}
	dial(t, repl.Options{})
}
