package main

import (
	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
)

func newPs() *cobra.Command {
	cmd := &cobra.Command{Use: "ps", Short: "List running games", Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions}
	printer := newPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		games, err := remote.List(cmd.Context())
		if err != nil {
			return err
		}
		rows := repl.Rows{Columns: []string{"name", "pid", "state", "tick", "entities", "target"}, Total: len(games)}
		for _, g := range games {
			row := []any{g.Name, int64(g.PID), state(g), nil, nil, g.Target}
			if g.Answering {
				row[3], row[4] = g.Tick, int64(g.Entities)
			}
			rows.Rows = append(rows.Rows, row)
		}
		if target, found := localBevy(cmd.Context()); target != "" {
			rows.Rows, rows.Total = append(rows.Rows, bevyRow(target, found)), rows.Total+1
		}
		p := printer()
		if rows.Total == 0 && p.Format == render.Table {
			p.Print(repl.Note{Text: "no game is running"})
		} else {
			p.Print(rows)
		}
		return failure(p.Failure())
	}
	return cmd
}

func state(g remote.Game) string {
	text := "running"
	switch {
	case !g.Answering:
		return "not answering"
	case g.Paused:
		text = "paused"
	}
	if g.ReadOnly {
		text += ", read-only"
	}
	return text
}
