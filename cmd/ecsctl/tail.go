package main

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/format/overwrite"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world/feed"
)

func newTail() *cobra.Command {
	var startPath string
	cmd := &cobra.Command{
		Use:   "tail [TARGET]",
		Short: "Print changes as they are committed, one JSON object a line",
		Long: "Print changes as they are committed, one JSON object a line, until interrupted or\n" +
			"the game ends. A world that ecsctl opens itself is set running. With no target,\n" +
			"it follows the one running game.\n\n" + targetHelp,
		Args:              takes(0, 1),
		ValidArgsFunction: completeTargets(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			name, err := gameOr(cmd, args)
			if name == "" {
				return err
			}
			t, err := openBuilt(ctx, name)
			if err != nil {
				return err
			}
			defer t.close()
			if t.database {
				return errors.New("a database has no feed of its own; run it with ecsctl serve, and tail that")
			}
			var start bytes.Buffer
			var wanted io.Writer
			if startPath != "" {
				wanted = &start
			}
			f, err := t.follow(ctx, wanted, func(err error) { report(cmd.ErrOrStderr(), err) })
			if err == nil && startPath != "" {
				err = overwrite.Check(startPath, textfile.Text(start.String()), false)
			}
			if err == nil && startPath != "" {
				err = textfile.Replace(startPath, textfile.Text(start.String()))
			}
			if err != nil {
				return err
			}
			for err == nil {
				var event []byte
				if event, err = f.Next(ctx); err == nil {
					_, err = cmd.OutOrStdout().Write(append(event, '\n'))
				}
			}
			if errors.Is(err, io.EOF) || ctx.Err() != nil {
				return nil
			}
			return failure(err)
		},
	}
	cmd.Flags().StringVar(&startPath, "save", "", "first write the world that the changes begin from to `FILE`")
	readOnlyFlag(cmd, new(bool)) // it always is
	return cmd
}

// changeFeed is a feed of a world here or in another process.
type changeFeed interface {
	Next(ctx context.Context) ([]byte, error)
	Close() error
}

// follow starts a feed, which lasts until the target is closed.
func (t *target) follow(ctx context.Context, start io.Writer, report func(error)) (f changeFeed, err error) {
	switch {
	case isBevy(t.name):
		f, err = followBevy(ctx, t.name, start)
	case t.world == nil:
		f, err = remote.Follow(ctx, t.name, start)
	default:
		f, err = feed.Follow(ctx, t.world, start)
	}
	if err != nil {
		return nil, err
	}
	t.stops = append(t.stops, func() { _ = f.Close() })
	if t.world != nil {
		repl.EnableScripts(t.world, repl.ScriptOptions{})
		t.world.Resume()
		t.stops = append(t.stops, t.drive(true, report))
	}
	return f, nil
}
