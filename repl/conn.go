// Package repl runs ecsctl's command language against a world.
//
// A [Conn] takes command text and returns typed results, as a database driver does. [Open]
// connects to a world in this process, and remote.Dial to one in another. Either way, the
// interpreter runs where the data is.
//
//	conn, err := repl.Open(ctx, w, repl.Options{})
//	if err != nil {
//		return err
//	}
//	defer conn.Close()
//	results, err := conn.Exec(ctx, repl.Request{
//		Text: "count health.hp < low",
//		Args: map[string]any{"low": 5},
//	})
//
// A [Shell] wraps a Conn, and adds the commands that need the client's files: source, save and export.
//
// The values in requests and results are those of package schema, with a [schema.Ref] for each entity.
package repl

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/batch"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/world"
)

// ErrDisconnected is in the error of every call once a connection has lost its game.
var ErrDisconnected = core.ErrDisconnected

// Conn is one client's connection to a world. It owns that client's variables, undo list,
// breakpoints, watches and pause. Its methods may be called concurrently.
type Conn interface {
	// Exec runs commands, and stops at the first error. It returns that error together with the
	// results of the commands before it. An error in a command is an [*Error].
	Exec(ctx context.Context, req Request) ([]Result, error)
	// Status returns the world's tick, pause state and size. It is cheap enough to poll.
	Status(ctx context.Context) (Status, error)
	// Complete suggests what could follow text, which is the part of a line before the cursor.
	Complete(ctx context.Context, text string) (Completion, error)
	// Close releases what the client owns or, with the option HandOver, leaves it with the world.
	Close() error
}

// Open connects to w. It gives up if ctx ends, or if the game holds its world's lock for five
// seconds. History is recorded until the connection closes. Script systems run from now on,
// as they do after [EnableScripts].
func Open(ctx context.Context, w *world.World, options Options) (Conn, error) {
	session, err := interp.Open(ctx, (*core.World)(w), message.Options(options))
	if err != nil {
		return nil, err
	}
	return &localConn{session: session, batches: batch.NewReader((*core.World)(w), session)}, nil
}

// ScriptOptions configures [EnableScripts].
type ScriptOptions struct {
	// Budget, if set, is the longest that script systems, breakpoints and watches may hold the
	// world in one tick. A run that takes longer is rolled back. If together they take over a
	// twentieth of it for three ticks in a row, the most expensive one is suspended.
	Budget time.Duration
	// Memory is the most bytes that one run of a script system may use, and the most that script
	// systems and clients with a budget may add to the world. It is 256 MiB if only Budget is set.
	Memory int
}

// EnableScripts lets w run the script systems of a loaded file while no client is attached.
// Until then, w skips them. If it is called more than once, the last options apply.
func EnableScripts(w *world.World, options ScriptOptions) {
	interp.EnableScripts((*core.World)(w), budget.NewLimits(options.Budget, options.Memory))
}
