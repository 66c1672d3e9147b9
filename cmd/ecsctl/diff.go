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
		Short: "List the differences between two worlds",
		Long: `List the changes that would turn TARGET A into TARGET B. It compares
definitions, systems, entities and their fields, and matches entities by id.

The exit status is 1 if the worlds differ. If only their clocks differ, it says
so, and the status is 0.

` + targetHelp(),
		Example:           `  ecsctl diff before.json after.json`,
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
