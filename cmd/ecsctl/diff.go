package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/target/diff"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

func newDiffCommand() *cobra.Command {
	var format formatFlag
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare two targets by schema, entity and field",
		Long: "List what would turn A into B: definitions, systems, entities by id, and fields.\n" +
			"The exit status is 1 if there is any. Clocks are mentioned, but do not count.\n\n" + targetHelp(),
		Args:              argCount(2, 2),
		ValidArgsFunction: completeTargets(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runDiff(cmd.Context(), args[0], args[1], format.printer(cmd))
		},
	}
	acceptReadOnlyFlag(cmd)
	addFormatFlag(cmd, &format)
	return cmd
}

func runDiff(ctx context.Context, beforeName, afterName string, printer *render.Printer) error {
	before, err := target.Snapshot(ctx, beforeName)
	if err != nil {
		return err
	}
	after, err := target.Snapshot(ctx, afterName)
	if err != nil {
		return err
	}

	title := secret.HideURL(beforeName) + " -> " + secret.HideURL(afterName)
	differ := false
	err = diff.Worlds(ctx, before, after, title, func(result repl.Result) {
		if _, ok := result.(repl.Changes); ok {
			differ = true
		}
		printer.Print(result)
	})

	// As with diff(1), exit status 1 means only that the targets differ, so no error is a runError.
	if err != nil {
		return err
	}
	if err := printer.Failure(); err != nil {
		return err
	}
	if differ {
		return asRunError(errAlreadyReported)
	}
	return nil
}
