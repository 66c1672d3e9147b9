package transcript

import (
	"context"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// Test is what a testing.TB and a property test share.
type Test interface {
	Helper()
	Context() context.Context
	Fatal(args ...any)
}

// Open is [repl.Open] for a test, which it ends on failure.
func Open(t Test, w *world.World, options repl.Options) repl.Conn {
	t.Helper()
	conn, err := repl.Open(t.Context(), w, options)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}
