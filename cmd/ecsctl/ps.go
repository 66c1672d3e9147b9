package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

func newPsCommand() *cobra.Command {
	var format formatFlag
	cmd := &cobra.Command{
		Use:               "ps",
		Short:             "List running games",
		Args:              argCount(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runPs(cmd.Context(), format.printer(cmd))
		},
	}
	addFormatFlag(cmd, &format)
	return cmd
}

func runPs(ctx context.Context, printer *render.Printer) error {
	games, err := target.List(ctx)
	if err != nil {
		return err
	}
	if len(games) == 0 && printer.Format == render.Table {
		printer.Print(repl.Note{Text: "no game is running"})
	} else {
		printer.Print(gameTable(games))
	}
	return asRunError(printer.Failure())
}

// gameTable returns a row for each game, with nil for what is unknown.
func gameTable(games []target.Game) repl.Rows {
	table := repl.Rows{
		Columns: []string{"name", "pid", "state", "tick", "entities", "target"},
		Total:   len(games),
	}
	for _, game := range games {
		var pid, tick, entities any
		if game.PID != 0 {
			pid = int64(game.PID)
		}
		if game.HasCounts {
			tick = game.Tick
			entities = int64(game.Entities)
		}
		table.Rows = append(table.Rows, []any{game.Name, pid, game.State, tick, entities, game.Target})
	}
	return table
}
