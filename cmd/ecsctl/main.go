// Ecsctl is a terminal inspector, debugger and live-editing REPL for
// entity-component-system worlds.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/render"
)

const targetHelp = `A TARGET is a running game's name or pid, unix:PATH, http://HOST:PORT (token in
ECSCTL_TOKEN), bevy://[HOST:PORT], a world file, a .ecs script, a SQLite file,
postgres://…, demo:roguelike or demo:platformer.`

// The exit statuses. An error that is not a [failed] is bad usage, or a target that cannot be opened.
const (
	exitFailed = 1
	exitUsage  = 2
)

// failed is a command that went wrong once its target was open.
type failed struct{ err error }

func (f failed) Error() string { return f.err.Error() }
func (f failed) Unwrap() error { return f.err }

// errReported is a failure of which there is no more to say.
var errReported = errors.New("failed")

func failure(err error) error {
	if err == nil {
		return nil
	}
	return failed{err}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	work, cancel := context.WithCancelCause(context.Background())
	context.AfterFunc(ctx, func() {
		stop() // a second signal kills
		cancel(errors.New("interrupted"))
	})
	cmd, err := newRoot().ExecuteContextC(work)
	status := report(os.Stderr, withTargetAdvice(work, cmd, err))
	stop()
	os.Exit(status)
}

func report(stderr io.Writer, err error) (status int) {
	_, ran := errors.AsType[failed](err)
	if err != nil && !errors.Is(err, errReported) {
		_, _ = fmt.Fprintln(stderr, "error:", hideArguments(render.Error(err)))
	}
	switch {
	case err == nil:
		return 0
	case ran:
		return exitFailed
	}
	return exitUsage
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "ecsctl [TARGET]",
		Short: "Inspect, debug and edit entity-component-system worlds",
		Long:  "Inspect, debug and edit entity-component-system worlds. Start with: ecsctl demo\n\n" + targetHelp,

		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	attach := newAttach()
	root.Flags().AddFlagSet(attach.Flags())
	root.ValidArgsFunction = attach.ValidArgsFunction
	root.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 {
			return names.Unknown("command", args[0], commandNames(root))
		}
		return nil
	}
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		if near, ok := names.Nearest(args[0], commandNames(root)); ok && isGame(cmd.Context(), args[0]) && !running(cmd.Context(), args[0]) {
			return fmt.Errorf("%s is neither a command nor a running game; did you mean %s?", args[0], near)
		}
		return attach.RunE(cmd, args)
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newDemo(), attach, newRepl(), newRun(), newServe(), newPs(), newDiff(), newTail())
	return root
}

func commandNames(root *cobra.Command) (all []string) {
	for _, cmd := range root.Commands() {
		all = append(all, cmd.Name())
	}
	return all
}

// takes checks the number of a command's arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
