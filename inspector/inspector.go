// Package inspector is the terminal interface of ecsctl: a full screen of panes,
// and the prompt alone. It reaches a world only through a [repl.Conn].
package inspector

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/inspector/internal/link"
	"github.com/ecsctl/ecsctl/inspector/internal/ui"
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
	err := show(ctx, func(loop *ui.Loop) tea.Model { return newScreen(loop, conn, o) })
	return errors.Join(err, conn.Close())
}

// Prompt runs the prompt alone, below what the terminal already shows.
func Prompt(ctx context.Context, o Options) error {
	conn := link.Open(o.Conn, o.Redial)
	err := show(ctx, func(loop *ui.Loop) tea.Model { return newInline(loop, conn, o) })
	return errors.Join(err, conn.Close())
}

// Pick asks the user for one of the choices, and returns its index, or -1 if they cancel.
func Pick(ctx context.Context, title string, choices []string) (int, error) {
	m := newChooser(title, choices)
	err := show(ctx, func(*ui.Loop) tea.Model { return m })
	return m.chosen, err
}

// show runs a model on the terminal, and cancels what work it leaves behind.
// A signal or the end of ctx is a way to leave, and no error.
func show(ctx context.Context, model func(*ui.Loop) tea.Model) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err := tea.NewProgram(model(ui.NewLoop(work)), tea.WithContext(ctx)).Run()
	if errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return nil
	}
	return err
}
