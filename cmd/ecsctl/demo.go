package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/world"
)

// demos makes the built-in games, paused and playing themselves.
var demos = map[string]func() (*world.World, error){
	"roguelike": func() (*world.World, error) {
		w := world.New(world.KeepHistory(), world.Rate(roguelike.Rate))
		w.Pause()
		return w, roguelike.New(w).Populate(true)
	},
}

func newDemo() *cobra.Command {
	var s screen
	cmd := &cobra.Command{
		Use:       "demo [" + strings.Join(demoNames(), "|") + "]",
		Short:     "Open the inspector on a built-in running game",
		Args:      takes(0, 1),
		ValidArgs: demoNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needTerminal(cmd); err != nil {
				return err
			}
			t, err := openTarget(cmd.Context(), "demo:"+cmp.Or(optional(args), "roguelike"))
			if err != nil {
				return err
			}
			t.world.Resume()
			return s.show(cmd.Context(), t, inspector.Run)
		},
	}
	readOnlyFlag(cmd, &s.options.ReadOnly)
	return cmd
}
