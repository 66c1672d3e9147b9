// Ecsctl is a terminal inspector, debugger and live-editing REPL for
// entity-component-system worlds.
//
// This package only parses flags and prints, with one file for each subcommand. Package
// internal/target opens what a TARGET names, package repl runs commands on it, and package
// inspector draws the screen.
package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/target"
)

func main() {
	ctx := watchSignals()
	cmd, err := newRootCommand().ExecuteContextC(ctx)
	err = withTargetSuggestion(ctx, cmd, err)
	printError(os.Stderr, err)
	if wasSignalled() && !runsUntilSignalled(cmd) {
		os.Exit(signalStatus())
	}
	os.Exit(exitStatus(err))
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	attach := newAttachCommand()
	root := &cobra.Command{
		Use:   "ecsctl [TARGET]",
		Short: "Inspect, debug and edit entity-component-system worlds",
		Long: `Inspect, debug and edit entity-component-system worlds. Start with: ecsctl demo

` + targetTable(),
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		Args:              checkRootArgs,
		ValidArgsFunction: attach.ValidArgsFunction,
		// `ecsctl TARGET` is short for `ecsctl attach TARGET`.
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			// This is not a subcommand, so that a game or a file called version still opens.
			if args[0] == "version" && target.IsUnknownWord(cmd.Context(), args[0]) {
				_, err := fmt.Fprintln(cmd.OutOrStdout(), cmd.Name(), "version", cmd.Version)
				return err
			}
			if err := checkMistypedCommand(cmd, args[0]); err != nil {
				return err
			}
			return attach.RunE(cmd, args)
		},
	}
	root.Flags().AddFlagSet(attach.Flags())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newDemoCommand(),
		attach,
		newReplCommand(),
		newRunCommand(),
		newServeCommand(),
		newPsCommand(),
		newDiffCommand(),
		newTailCommand(),
		newRecordCommand(),
		newInitCommand(),
	)
	addSaveFlags(root)
	return root
}

// checkRootArgs takes the first of several arguments for a subcommand that does not exist.
func checkRootArgs(root *cobra.Command, args []string) error {
	if len(args) > 1 {
		return unknownSubcommand(root, args[0])
	}
	return nil
}

// checkMistypedCommand refuses a word that names no target, and was probably meant as a subcommand.
func checkMistypedCommand(root *cobra.Command, word string) error {
	nearest, isTypo := names.Nearest(word, subcommandNames(root))
	hasHint := names.Subcommands.Hint(word) != ""
	switch {
	case (!isTypo && !hasHint) || !target.IsUnknownWord(root.Context(), word):
		return nil
	case hasHint:
		return unknownSubcommand(root, word)
	}
	return fmt.Errorf("%s is neither a command nor a running game; did you mean %s?", word, nearest)
}

func unknownSubcommand(root *cobra.Command, word string) error {
	return fmt.Errorf("%w\necsctl --help lists the commands", names.Subcommands.Unknown(word, subcommandNames(root)))
}

func subcommandNames(root *cobra.Command) []string {
	var all []string
	for _, cmd := range root.Commands() {
		all = append(all, cmd.Name())
	}
	return all
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
