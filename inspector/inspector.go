// Package inspector is the terminal interface of ecsctl: a full screen of panes,
// and the prompt alone. It reaches a world only through a [repl.Conn].
package inspector

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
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
	// Watch is a script to load, and to load again whenever it is saved or the game restarts.
	Watch string
	// Redial, for a running game, connects again after [repl.ErrDisconnected].
	Redial func(context.Context) (repl.Conn, error)
}

// Run shows the inspector until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error {
	conn := link.Open(o.Conn, o.Redial)
	err := ui.Show(ctx, func(loop *ui.Loop) tea.Model { return newScreen(loop, conn, o) })
	return errors.Join(err, conn.Close())
}

// Prompt runs the prompt alone, below what the terminal already shows.
func Prompt(ctx context.Context, o Options) error {
	conn := link.Open(o.Conn, o.Redial)
	err := ui.Show(ctx, func(loop *ui.Loop) tea.Model { return newInline(loop, conn, o) })
	return errors.Join(err, conn.Close())
}
