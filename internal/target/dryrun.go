package target

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/target/diff"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// DryRun is a connection whose changes can be listed afterwards, and are seen by nobody else.
type DryRun struct {
	Conn repl.Conn

	// before is a copy of the world at the start, and after is the world that Conn changes.
	before *world.World
	after  *world.World
}

// StartDryRun is like [Target.Connect], but for a dry run. If the target is Shared, StartDryRun
// disconnects from it, and t stands for a private copy from then on.
func (t *Target) StartDryRun(ctx context.Context, options repl.Options) (*DryRun, error) {
	conn, err := t.Connect(ctx, options)
	if err != nil {
		return nil, err
	}
	before, err := copyThrough(ctx, conn)
	if err != nil {
		return nil, err
	}

	if t.Shared {
		t.Close()
		private, err := copyWorld(ctx, before)
		if err != nil {
			return nil, err
		}
		*t = *newLocal(t.Name, private)
		conn, err = t.Connect(ctx, options)
		if err != nil {
			return nil, err
		}
	}
	return &DryRun{Conn: conn, before: before, after: t.world}, nil
}

// Report emits the changes that have been made since the dry run started.
func (d *DryRun) Report(ctx context.Context, emit func(repl.Result)) error {
	return diff.Worlds(ctx, d.before, d.after, "dry run", emit)
}
