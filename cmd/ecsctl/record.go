package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/repl"
)

// flushPeriod is the longest that an event waits to be written, and so the most that a crash loses.
const flushPeriod = 200 * time.Millisecond

type recordFlags struct {
	output string
	force  bool
}

func newRecordCommand() *cobra.Command {
	var flags recordFlags
	cmd := &cobra.Command{
		Use:   "record [TARGET] -o FILE" + recfile.Extension,
		Short: "Record a game to a file that can be opened and replayed",
		Long: `Record every change of a game, until you interrupt it or the game ends. You can
then open the file as a TARGET, and move back and forth in it.

- With no TARGET, it records the running game, if there is just one.
- If ecsctl opens the world itself, as it does a file, it lets time run.

` + targetHelp(),
		Example: `  ecsctl record dungeon -o bug.ecsrec
  ecsctl attach bug.ecsrec`,
		Args:              argCount(0, 1),
		ValidArgsFunction: completeTargets(1),
		RunE:              func(cmd *cobra.Command, args []string) error { return runRecord(cmd, args, flags) },
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the recording to `FILE`")
	cmd.Flags().BoolVar(&flags.force, "force", false, "overwrite FILE even if it is not a recording")
	acceptReadOnlyFlag(cmd)
	return cmd
}

func runRecord(cmd *cobra.Command, args []string, flags recordFlags) error {
	if !recfile.HasExtension(flags.output) {
		return errors.New("say where to write the recording, with -o FILE" + recfile.Extension)
	}
	if !flags.force {
		if err := recfile.CheckOverwrite(flags.output); err != nil {
			return err
		}
	}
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

	var start strings.Builder
	feed, err := t.Follow(event.WithDetail(ctx), &start, errorPrinter(cmd))
	if err != nil {
		return err
	}
	file, err := os.Create(flags.output)
	if err != nil {
		return err
	}
	cmd.PrintErrf("recording %s to %s; press Ctrl+C to stop\n", t.Name, flags.output)
	events, err := writeRecording(ctx, file, start.String(), feed)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return asRunError(fmt.Errorf("the recording stopped after %s: %w", names.Count(events, "event"), err))
	}
	cmd.PrintErrf("recorded %s\n", names.Count(events, "event"))
	return nil
}

// writeRecording writes a world and the events that follow it, until ctx or the game ends. After any
// other failure it leaves out the end marker, so that the file says that it was cut short.
func writeRecording(ctx context.Context, out io.Writer, start string, feed target.Feed) (events int, err error) {
	w, err := recfile.NewWriter(out, recfile.Notes{})
	if err != nil {
		return 0, err
	}
	err = w.Append(textfile.Text(start))
	for err == nil {
		var count int
		count, err = copyEvents(ctx, w, feed)
		events += count
		err = cmp.Or(w.Flush(), err)
	}
	if ctx.Err() != nil || errors.Is(err, io.EOF) || errors.Is(err, repl.ErrDisconnected) {
		err = w.Close()
	}
	return events, err
}

// copyEvents appends the events of one flush period.
func copyEvents(ctx context.Context, w *recfile.Writer, feed target.Feed) (count int, err error) {
	period, cancel := context.WithTimeout(ctx, flushPeriod)
	defer cancel()
	for ; period.Err() == nil; count++ {
		text, err := feed.Next(period)
		if errors.Is(err, context.DeadlineExceeded) && period.Err() != nil {
			break
		}
		if err != nil {
			return count, err
		}
		if err := w.AppendText(append(text, '\n')); err != nil {
			return count, err
		}
	}
	return count, context.Cause(ctx)
}
