package worldfile

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Save streams w to out as a world file, and stops if ctx ends. The caller must hold the world's
// lock.
func Save(ctx context.Context, w *core.World, out io.Writer) error {
	if err := w.SettleTypes(ctx); err != nil {
		return err
	}
	return w.View(ctx, func(tx *journal.Tx) error {
		// The writer may be the game's code, which could try to lock the world.
		return w.CallGame(func() error { return Write(contextWriter{ctx, out}, tx) })
	})
}

// contextWriter is a writer that fails once its context has ended.
type contextWriter struct {
	ctx context.Context
	out io.Writer
}

func (c contextWriter) Write(p []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	return c.out.Write(p)
}
