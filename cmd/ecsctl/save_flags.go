package main

import (
	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/tui/render"
)

// addSaveFlags gives the flags that describe a game's save to root, and to each of its subcommands
// that completes targets. Every file that such a command opens is read with them, and what was
// guessed about it goes to standard error.
func addSaveFlags(root *cobra.Command) {
	var options gamesave.Options
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if cmd.ValidArgsFunction == nil {
			continue
		}
		set := cmd.Flags()
		set.StringArrayVar(&options.Entities, "entities", nil, "in a game's save, the JSON `POINTER` to the entities")
		set.StringVar(&options.ID, "id", "", "in a game's save, the `KEY` that is an entity's id")
		set.StringArrayVar(&options.Refs, "ref", nil, "in a game's save, the `PATH` of a field that holds ids")
	}
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		printer := &render.Printer{Out: cmd.ErrOrStderr(), Err: cmd.ErrOrStderr()}
		cmd.SetContext(target.WithFileOptions(cmd.Context(), target.FileOptions{Save: options, Print: printer.Print}))
	}
}
