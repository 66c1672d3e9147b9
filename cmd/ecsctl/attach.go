package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/internal/tui/chooser"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
)

// screen is the settings of the commands that take over the terminal.
type screen struct {
	options repl.Options
	watch   string
}

func readOnlyFlag(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "read-only", false, "refuse every command that changes data or time")
}

func (s *screen) flags(cmd *cobra.Command) {
	readOnlyFlag(cmd, &s.options.ReadOnly)
	cmd.Flags().BoolVar(&s.options.HandOver, "keep", false, "on leaving a game, keep its pause, breakpoints and watches")
	cmd.Flags().StringVar(&s.watch, "watch", "", "run a `SCRIPT`, and again whenever it is saved")
	cmd.MarkFlagsMutuallyExclusive("watch", "read-only")
	cmd.ValidArgsFunction = completeTargets(1)
}

func (s *screen) show(ctx context.Context, t *target, run func(context.Context, inspector.Options) error) error {
	defer t.close()
	if s.watch != "" {
		if err := readable(s.watch); err != nil {
			return err
		}
	}
	o := inspector.Options{Watch: s.watch, Target: cmp.Or(t.name, "empty world"), SavePath: t.file}
	if t.world == nil {
		o.Target = lastingName(ctx, t.name)
		o.Redial = func(ctx context.Context) (repl.Conn, error) {
			conn, err := dial(ctx, t.name, s.options)
			if err != nil && o.Target != t.name {
				return remote.Dial(ctx, o.Target, s.options)
			}
			return conn, err
		}
	}
	var err error
	if o.Conn, err = t.connect(ctx, s.options, true); err != nil {
		return err
	}
	return run(ctx, o)
}

// lastingName returns the name of a game given by pid or socket, which it keeps through a restart.
func lastingName(ctx context.Context, name string) string {
	games, _ := remote.List(ctx) // dialling reports the error
	if i := slices.IndexFunc(games, func(g remote.Game) bool { return g.Target == name || strconv.Itoa(g.PID) == name }); i >= 0 {
		return games[i].Name
	}
	return name
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(f.Fd())
}

func needTerminal(cmd *cobra.Command) error {
	if !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.OutOrStdout()) {
		return errors.New("the inspector needs a terminal; in a pipe or a script, use ecsctl run")
	}
	return nil
}

func newAttach() *cobra.Command {
	var s screen
	cmd := &cobra.Command{
		Use:   "attach [TARGET]",
		Short: "Open the inspector (short: ecsctl TARGET)",
		Long:  "Open the inspector. With no target, it is the one running game, or you pick one.\n\n" + targetHelp,
		Args:  takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := gameOr(cmd, args)
			if name == "" {
				return err
			}
			t, err := openBuilt(cmd.Context(), name)
			if err != nil {
				return err
			}
			return s.show(cmd.Context(), t, func(ctx context.Context, o inspector.Options) error {
				if err := needTerminal(cmd); err != nil {
					return err
				}
				return inspector.Run(ctx, o)
			})
		},
	}
	s.flags(cmd)
	return cmd
}

// gameOr returns the target that was given, or else a running game: "" if the user picks none.
func gameOr(cmd *cobra.Command, args []string) (string, error) {
	if name := optional(args); name != "" {
		return name, nil
	}
	games, err := remote.List(cmd.Context())
	switch {
	case err != nil:
		return "", err
	case len(games) == 0:
		if target, _ := localBevy(cmd.Context()); target != "" {
			return target, nil
		}
		return "", errors.New("no game is running; name a world file, or try ecsctl demo")
	case len(games) == 1:
		return games[0].Target, nil
	}
	if err := needTerminal(cmd); err != nil {
		return "", err
	}
	choices := make([]string, len(games))
	for i, g := range games {
		choices[i] = fmt.Sprintf("%s (pid %d, %s)", g.Name, g.PID, state(g))
	}
	i, err := chooser.Choose(cmd.Context(), "Attach to", choices)
	if i < 0 || err != nil {
		return "", err
	}
	return games[i].Target, nil
}
