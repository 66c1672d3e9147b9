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

func newReplCommand() *cobra.Command {
	var flags interactiveFlags
	cmd := &cobra.Command{
		Use:   "repl [TARGET]",
		Short: "Open the prompt, without the inspector's panes",
		Long: `Open the prompt, without the inspector's panes. With no TARGET, it starts from
an empty world. Type help at the prompt to list the commands.

` + targetHelp(),
		Example:           `  ecsctl repl demo:roguelike`,
		Args:              argCount(0, 1),
		ValidArgsFunction: completeTargets(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runRepl(cmd, optionalArg(args), &flags)
		},
	}
	flags.addTo(cmd)
	return cmd
}

func runRepl(cmd *cobra.Command, name string, flags *interactiveFlags) error {
	ctx := cmd.Context()
	t, err := openGuarded(cmd, name, flags.options.ReadOnly)
	if err != nil {
		return err
	}
	return t.run(cmd, func() (leftOnPurpose bool, err error) {
		options, err := flags.attach(ctx, t.Target)
		if err != nil {
			return false, err
		}
		options.Unsaved = t.restored
		if hasTerminal(cmd) {
			err = inspector.Prompt(ctx, options)
			return err == nil, err
		}

		if options.Watch != "" {
			return true, errors.New("--watch needs a terminal")
		}
		shell := &repl.Shell{Conn: options.Conn, SavePath: options.SavePath}
		printer := &render.Printer{Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
		return true, asRunError(runPipedPrompt(ctx, cmd.InOrStdin(), shell, printer))
	})
}

// runPipedPrompt is the prompt without a terminal. It answers each command as soon as the command
// is complete. It goes on after a command fails, but then returns an error at the end.
func runPipedPrompt(ctx context.Context, in io.Reader, shell *repl.Shell, printer *render.Printer) error {
	lines := bufio.NewReader(in)
	readLine := func() (string, error) { return lines.ReadString('\n') }

	var commandErr error
	pending := "" // The lines so far of a command that is not yet complete.
	for atEOF := false; !atEOF; {
		line, err := readUnlessCancelled(ctx, readLine)
		atEOF = errors.Is(err, io.EOF)
		if err != nil && !atEOF {
			return err
		}
		if pending == "" && isQuit(line) {
			break
		}

		pending += line
		if !atEOF && repl.Incomplete(pending) {
			continue
		}
		if err := shell.Run(ctx, strings.TrimRight(pending, "\r\n"), printer.Print); err != nil {
			printError(printer.Err, err)
			commandErr = errAlreadyReported
		}
		pending = ""
	}
	return cmp.Or(printer.Failure(), commandErr)
}

func isQuit(line string) bool {
	word := strings.TrimSpace(line)
	return word == "exit" || word == "quit"
}
