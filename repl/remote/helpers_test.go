package remote

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/ecsctl/ecsctl/internal/socketdir"
	"github.com/ecsctl/ecsctl/repl"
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
	t.Setenv(socketdir.Variable, dir)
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
	for !done() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(time.Millisecond)
	}
}
