// Package inspector is the terminal interface of ecsctl: a full screen of panes,
// and the prompt alone. It reaches a world only through a [repl.Conn].
package inspector

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/repl"
)

// Options says which world to inspect.
type Options struct {
	// Conn is the caller's to close.
	Conn repl.Conn
	// Target names the world on the screen.
	Target string
	// SavePath is the file that the world came from, if any.
	SavePath string
	// Redial, for a running game, connects again after [repl.ErrDisconnected].
	Redial func(context.Context) (repl.Conn, error)
}

// Run shows the inspector until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error { return errors.ErrUnsupported }

// Prompt runs the prompt alone, below what the terminal already shows.
func Prompt(ctx context.Context, o Options) error { return errors.ErrUnsupported }

// Pick asks the user for one of the choices, and returns its index, or -1 if they cancel.
func Pick(ctx context.Context, title string, choices []string) (int, error) {
	return -1, errors.ErrUnsupported
}
