package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/repl/remote"
)

// serveFlags holds the flags of ecsctl serve.
type serveFlags struct {
	name     string
	listen   string
	paused   bool
	readOnly bool
	budget   time.Duration
	// memory is the memory budget in MiB.
	memory uint32
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve TARGET --name NAME",
		Short: "Run a world with no screen, for others to attach to",
		Long: `Run a world with no screen until you interrupt it, so that others can attach
to it by NAME. TARGET is a world file, a database, a script or a demo.

It never writes the world file itself. To keep changes, type save in a client.`,
		Example:           `  ecsctl serve level.ecs --name level`,
		Args:              argCount(1, 1),
		ValidArgsFunction: completeTargets(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runServe(cmd, args[0], &flags)
		},
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVar(&flags.name, "name", "", "the `NAME` to attach by")
	set.BoolVar(&flags.paused, "paused", false, "start paused")
	set.StringVar(&flags.listen, "listen", "",
		"also serve on `HOST:PORT`, with the token in "+remote.TokenVariable+" or a new one")
	set.DurationVar(&flags.budget, "budget", 10*time.Second, "the longest that one command may take; 0 is no limit")
	set.Uint32Var(&flags.memory, "memory", 0, "the `MiB` that one command may use, and that clients may add (default 4096)")
	addReadOnlyFlag(cmd, &flags.readOnly)
	return cmd
}

func runServe(cmd *cobra.Command, targetName string, flags *serveFlags) error {
	ctx := cmd.Context()
	if flags.name == "" {
		return errors.New("give --name NAME, for clients to attach by")
	}
	t, err := target.Open(ctx, targetName)
	if err != nil {
		return err
	}
	defer t.Close()
	if !t.Servable {
		return fmt.Errorf("%s is not a world file, a database, a script or a demo", targetName)
	}
	if !flags.paused {
		t.Resume()
	}

	attachBy := flags.name
	if target.IsServed(ctx, flags.name) {
		attachBy = strconv.Itoa(os.Getpid())
		cmd.PrintErrf("warning: another game is called %s, so that name is now ambiguous\n", flags.name)
	}

	token := cmp.Or(os.Getenv(remote.TokenVariable), rand.Text())
	server, err := t.Serve(flags.name, errorPrinter(cmd), flags.serverOptions(token)...)
	if err != nil {
		return err
	}
	cmd.PrintErrf("serving; attach with: ecsctl attach %s\n", attachBy)
	if flags.listen != "" {
		printTCPInstructions(cmd, server.URL(), token)
	}

	printSystemOutput(cmd, t)
	return asRunError(server.Close())
}

func (f *serveFlags) serverOptions(token string) []remote.Option {
	// A served world has the process to itself, so it gets more memory than a game would give.
	const defaultMemory = 4096
	memory := int64(f.memory)
	if memory == 0 && f.budget > 0 {
		memory = defaultMemory
	}
	options := []remote.Option{remote.Budget(f.budget), remote.Memory(int(min(memory<<20, math.MaxInt)))}
	if f.readOnly {
		options = append(options, remote.ReadOnly())
	}
	if f.listen != "" {
		options = append(options, remote.Listen(f.listen, token))
	}
	return options
}

// printTCPInstructions says how to attach over TCP. It shows the token only if ecsctl generated it.
func printTCPInstructions(cmd *cobra.Command, url, token string) {
	if token == os.Getenv(remote.TokenVariable) {
		cmd.PrintErrf("or, with %s set: ecsctl attach %s\n", remote.TokenVariable, url)
	} else {
		cmd.PrintErrf("or: %s=%s ecsctl attach %s\n", remote.TokenVariable, token, url)
	}
}

// printSystemOutput prints what the target's script systems print, until the command is interrupted.
func printSystemOutput(cmd *cobra.Command, t *target.Target) {
	poll := time.Tick(200 * time.Millisecond)
	var seen uint64
	for {
		select {
		case <-cmd.Context().Done():
			return
		case <-poll:
		}
		var lines []string
		lines, seen = t.SystemOutput().Since(seen)
		for _, line := range lines {
			_, _ = fmt.Fprintln(cmd.OutOrStdout(), escape.Lines(line))
		}
	}
}
