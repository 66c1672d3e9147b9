package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/format/overwrite"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/target"
)

func newTailCommand() *cobra.Command {
	var savePath string
	cmd := &cobra.Command{
		Use:   "tail [TARGET]",
		Short: "Print a world's changes as they happen, as JSON",
		Long: `Print a world's changes as they are committed, with one JSON object on each
line. It goes on until you interrupt it, or the game ends.

- With no TARGET, it follows the running game, if there is just one.
- If ecsctl opens the world itself, as it does a file, it lets time run.

` + targetHelp(),
		Example:           `  ecsctl tail dungeon > changes.jsonl`,
		Args:              argCount(0, 1),
		ValidArgsFunction: completeTargets(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runTail(cmd, args, savePath)
		},
	}
	cmd.Flags().StringVar(&savePath, "save", "", "first write the world that the changes begin from to `FILE`")
	acceptReadOnlyFlag(cmd)
	return cmd
}

func runTail(cmd *cobra.Command, args []string, savePath string) error {
	ctx := cmd.Context()
	name, err := targetOrRunningGame(cmd, args)
	if err != nil || name == "" {
		return err
	}
	t, err := target.Open(ctx, name)
	if err != nil {
		return err
	}
	defer t.Close()

	feed, err := startFeed(ctx, t, savePath, errorPrinter(cmd))
	if err != nil {
		return err
	}
	err = printFeed(ctx, feed, cmd.OutOrStdout())
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		return nil
	}
	return asRunError(err)
}

// startFeed follows t. If savePath is not "", it writes there the world that the feed begins from.
func startFeed(ctx context.Context, t *target.Target, savePath string, report func(error)) (target.Feed, error) {
	if savePath == "" {
		return t.Follow(ctx, nil, report)
	}

	var start strings.Builder
	feed, err := t.Follow(ctx, &start, report)
	if err != nil {
		return nil, err
	}
	content := textfile.Text(start.String())
	if err := overwrite.Check(savePath, content, false); err != nil {
		return nil, err
	}
	return feed, textfile.Replace(savePath, content)
}

// printFeed prints one event a line until reading or writing fails, and returns that error.
func printFeed(ctx context.Context, feed target.Feed, out io.Writer) error {
	for {
		event, err := feed.Next(ctx)
		if err != nil {
			return err
		}
		if _, err := out.Write(append(event, '\n')); err != nil {
			return err
		}
	}
}
