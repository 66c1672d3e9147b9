// Package inspector is the terminal interface of ecsctl. [Run] shows a full screen of panes, and
// [Prompt] shows the prompt alone. Both reach a world only through a [repl.Conn], by sending the
// same commands that a user could type.
//
// The full screen is one Bubble Tea model, the type screen. Its panes share a session, which holds
// the world's status, the schema and the selection. After every message, each visible pane requests
// the data that it needs, and the reads run in the background, so drawing never waits for a world.
// A key that changes the world puts a command in a queue (queue.go). A key whose meaning depends on
// a reply that has not arrived is buffered until it does (input.go).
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
	// Conn is the connection to the world. The caller must close it.
	Conn repl.Conn
	// Target is the name of the world, as shown on the screen.
	Target string
	// SavePath is the file that the world came from, if any.
	SavePath string
	// Unsaved says that the world already differs from the file at SavePath.
	Unsaved bool
	// Notes is what the Log of [Run] starts with, such as how the file was read.
	Notes []repl.Note
	// Watch is a script to load, and to load again whenever it is saved or the game restarts.
	Watch string
	// Tour makes [Run] start with the map in view and with hints for a new user.
	Tour bool
	// TourSearch is the text that the first hint suggests searching for, such as an entity's name.
	// It may be empty.
	TourSearch string
	// Redial connects to a running game again after [repl.ErrDisconnected]. It may be nil.
	Redial func(context.Context) (repl.Conn, error)
}

// Run shows the inspector until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error {
	conn := link.Open(o.Conn, o.Redial)
	err := ui.Show(ctx, func(loop *ui.Loop) tea.Model {
		m := newScreen(loop, conn, o)
		m.file.OpenedUnsaved = o.Unsaved
		return m
	})
	return errors.Join(err, conn.Close())
}

// Prompt runs the prompt alone, below what the terminal already shows.
func Prompt(ctx context.Context, o Options) error {
	conn := link.Open(o.Conn, o.Redial)
	err := ui.Show(ctx, func(loop *ui.Loop) tea.Model {
		m := newInline(loop, conn, o)
		m.file.OpenedUnsaved = o.Unsaved
		return m
	})
	return errors.Join(err, conn.Close())
}
