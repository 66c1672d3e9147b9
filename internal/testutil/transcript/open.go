package transcript

import (
	"context"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// Test holds the methods that a testing.TB and a property test both have.
type Test interface {
	Helper()
	Context() context.Context
	Fatal(args ...any)
}

// Open calls [repl.Open], and fails the test if that returns an error.
func Open(t Test, w *world.World, options repl.Options) repl.Conn {
	t.Helper()
	conn, err := repl.Open(t.Context(), w, options)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}
