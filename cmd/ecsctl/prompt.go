package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

func newRepl() *cobra.Command {
	var s screen
	cmd := &cobra.Command{
		Use:   "repl [TARGET]",
		Short: "Open the prompt alone",
		Long:  "Open the prompt alone, on an empty world if no target is given.\n\n" + targetHelp,
		Args:  takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := openBuilt(cmd.Context(), optional(args))
			if err != nil {
				return err
			}
			if needTerminal(cmd) == nil {
				return s.show(cmd.Context(), t, inspector.Prompt)
			}
			return s.show(cmd.Context(), t, func(ctx context.Context, o inspector.Options) error {
				if o.Watch != "" {
					return errors.New("--watch needs a terminal")
				}
				printer := &render.Printer{Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
				return failure(readLines(ctx, cmd.InOrStdin(), &repl.Shell{Conn: o.Conn, SavePath: o.SavePath}, printer))
			})
		},
	}
	s.flags(cmd)
	return cmd
}

// readLines is the prompt without a terminal: it answers each command as it comes, and goes on after an error.
func readLines(ctx context.Context, in io.Reader, shell *repl.Shell, printer *render.Printer) (result error) {
	lines := bufio.NewReader(in)
	text := ""
	for {
		line, err := interruptible(ctx, func() (string, error) { return lines.ReadString('\n') })
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if word := strings.TrimSpace(line); text == "" && (word == "exit" || word == "quit") {
			return cmp.Or(printer.Failure(), result)
		}
		text += line
		if err == nil && repl.Incomplete(text) {
			continue
		}
		if report(printer.Err, shell.Run(ctx, strings.TrimRight(text, "\r\n"), printer.Print)) != 0 {
			result = errReported
		}
		text = ""
		if err != nil {
			return cmp.Or(printer.Failure(), result)
		}
	}
}

// interruptible gives up waiting for read when ctx ends.
func interruptible[T any](ctx context.Context, read func() (T, error)) (v T, err error) {
	type outcome struct {
		v   T
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		v, err := read()
		done <- outcome{v, err}
	}()
	select {
	case o := <-done:
		return o.v, o.err
	case <-ctx.Done():
		return v, context.Cause(ctx)
	}
}
