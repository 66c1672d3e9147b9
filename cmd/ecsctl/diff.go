package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare two targets by schema, entity and field",
		Long: "List what would turn A into B: definitions, systems, entities by id, and fields.\n" +
			"The exit status is 1 if there is any. Clocks are mentioned, but do not count.\n\n" + targetHelp,
		Args:              takes(2, 2),
		ValidArgsFunction: completeTargets(2),
	}
	readOnlyFlag(cmd, new(bool)) // it always is
	printer := newPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var worlds [2]*world.World
		for i, name := range args {
			if worlds[i], err = still(cmd.Context(), name); err != nil {
				return err
			}
		}
		p := printer()
		var outcome error
		err = compare(cmd.Context(), worlds[0], worlds[1], secret.HideURL(args[0])+" -> "+secret.HideURL(args[1]), func(result repl.Result) {
			if _, ok := result.(repl.Changes); ok {
				outcome = errReported
			}
			p.Print(result)
		})
		if err != nil || p.Failure() != nil {
			return cmp.Or(err, p.Failure())
		}
		return failure(outcome)
	}
	return cmd
}

// still returns a target as a world that stays as it is.
func still(ctx context.Context, name string) (*world.World, error) {
	t, err := openBuilt(ctx, name)
	if err != nil {
		return nil, err
	}
	defer t.close()
	if t.world != nil && !t.database {
		return t.world, nil
	}
	conn, err := t.connect(ctx, repl.Options{ReadOnly: true}, false)
	if err != nil {
		return nil, err
	}
	return copyOf(ctx, conn)
}
