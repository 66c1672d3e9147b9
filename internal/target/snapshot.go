package target

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// Snapshot returns the named target as a paused world that nothing else changes.
func Snapshot(ctx context.Context, name string) (*world.World, error) {
	t, err := Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	outlivesTarget := !t.Shared && (*core.World)(t.world).Seeker() == nil
	if outlivesTarget {
		return t.world, nil
	}

	conn, err := t.Connect(ctx, repl.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	return copyThrough(ctx, conn)
}

// WriteWorld writes the target's world to out as a world file. The connection must be the target's.
func (t *Target) WriteWorld(ctx context.Context, conn repl.Conn, out io.Writer) error {
	if t.isLocal() {
		w := (*core.World)(t.world)
		return w.Do(ctx, func() error { return worldfile.Save(ctx, w, out) })
	}

	results, err := conn.Exec(ctx, repl.Request{Text: "save"})
	for _, result := range results {
		if snapshot, ok := result.(repl.Snapshot); ok {
			_, err = io.WriteString(out, snapshot.World)
		}
	}
	return err
}

// copyThrough returns a paused copy of the world behind conn. The copy has what a world file
// holds, and so no history.
func copyThrough(ctx context.Context, conn repl.Conn) (*world.World, error) {
	results, err := conn.Exec(ctx, repl.Request{Text: "save"})
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if snapshot, ok := result.(repl.Snapshot); ok {
			w := newWorld()
			return w, save.Load(w, strings.NewReader(snapshot.World))
		}
	}
	return nil, errors.New("the game sent no world")
}

// copyWorld is copyThrough for a world that has no connection yet.
func copyWorld(ctx context.Context, w *world.World) (*world.World, error) {
	conn, err := repl.Open(ctx, w, repl.Options{})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return copyThrough(ctx, conn)
}
