// Package repl is the command language of ecsctl.
//
// A [Conn] takes command text and returns typed results, as a database driver
// does. [Open] connects to a world in this process and remote.Dial to one in
// another; the interpreter runs where the data is. A [Shell] adds what needs the
// client's files: source and save.
//
// Values in requests and results are those of package schema, with a
// [schema.Ref] for each entity.
package repl

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/world"
)

// ErrDisconnected is in the error of every call once a connection has lost its game.
var ErrDisconnected = core.ErrDisconnected

// Conn is one client's connection to a world. It owns that client's variables,
// undo list, breakpoints, watches and pause. Its methods may be called concurrently.
type Conn interface {
	// Exec runs commands, stopping at the first error. The results of those
	// before it are returned with it. An error in a command is an [*Error].
	Exec(ctx context.Context, req Request) ([]Result, error)
	// Status is cheap enough to poll.
	Status(ctx context.Context) (Status, error)
	// Complete suggests what could follow text, the part of a line before the cursor.
	Complete(ctx context.Context, text string) (Completion, error)
	// Close releases what the client owns, or hands it to the world: see [Options].
	Close() error
}

// Open connects to w. It gives up if ctx ends, or if the game holds its world's lock for five
// seconds. History is recorded until the connection closes. Script systems run from now on,
// as they do after [EnableScripts].
func Open(ctx context.Context, w *world.World, options Options) (Conn, error) {
	session, err := interp.Open(ctx, (*core.World)(w), options)
	if err != nil {
		return nil, err
	}
	return session, nil
}

// ScriptOptions configures [EnableScripts].
type ScriptOptions struct {
	// Budget, if set, is the longest that one run of a script system may hold
	// the world. A run that takes longer is rolled back.
	Budget time.Duration
}

// EnableScripts lets w run the script systems of a loaded file while no client is attached.
// Until then, w skips them. If it is called more than once, the last options apply.
func EnableScripts(w *world.World, options ScriptOptions) {
	interp.EnableScripts((*core.World)(w), options.Budget)
}
