package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/tui/chooser"
)

// targetHelp returns the paragraph of a subcommand's help that says what a TARGET is.
func targetHelp() string {
	return "A TARGET is a running game's name, a file, a database or a demo such as\n" +
		"demo:roguelike. ecsctl --help lists all the forms."
}

// targetTable returns every form of TARGET, one on each line.
func targetTable() string {
	lines := []string{"A TARGET says which world to open:"}
	for _, form := range target.Forms() {
		lines = append(lines, fmt.Sprintf("  %-20s%s", form.Pattern, form.Meaning))
	}
	return strings.Join(lines, "\n")
}

// argCount checks the number of a command's arguments, and shows its usage if that is wrong.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// optionalArg returns the first argument, or "" if there is none.
func optionalArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// completeTargets completes the arguments of a command that takes up to maxTargets targets. If no
// target matches, the shell offers files.
func completeTargets(maxTargets int) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= maxTargets {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return target.Complete(cmd.Context(), typed), cobra.ShellCompDirectiveDefault
	}
}

var errNoGame = errors.New("no game is running; name a world file, or try ecsctl demo")

// targetOrRunningGame returns the target that was given, or else a running game. If several games
// are running it asks the user, and returns "" with no error if the user picks none.
func targetOrRunningGame(cmd *cobra.Command, args []string) (string, error) {
	if name := optionalArg(args); name != "" {
		return name, nil
	}
	canAsk := requireTerminal(cmd) == nil
	games, err := target.Defaults(cmd.Context(), canAsk)
	switch {
	case err != nil:
		return "", err
	case len(games) == 0:
		return "", errNoGame
	case len(games) == 1:
		return games[0].Target, nil
	}
	return chooseGame(cmd, games)
}

func chooseGame(cmd *cobra.Command, games []target.Game) (string, error) {
	if err := requireTerminal(cmd); err != nil {
		return "", err
	}
	labels := make([]string, len(games))
	for i, game := range games {
		details := game.State
		if game.PID != 0 {
			details = fmt.Sprintf("pid %d, %s", game.PID, game.State)
		}
		labels[i] = fmt.Sprintf("%s (%s)", game.Name, details)
	}

	chosen, err := chooser.Choose(cmd.Context(), "Attach to", labels)
	if err != nil || chosen < 0 {
		return "", err
	}
	return games[chosen].Target, nil
}
