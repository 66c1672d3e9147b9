package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/inspector"
)

func newAttachCommand() *cobra.Command {
	var flags interactiveFlags
	cmd := &cobra.Command{
		Use:   "attach [TARGET]",
		Short: "Open the inspector; ecsctl TARGET does the same",
		Long: `Open the full-screen inspector on a world. With no TARGET, it opens the running
game, or lets you pick one if there are several. If no game is running and you
give --watch, it starts from an empty world.

` + targetHelp(),
		Example: `  ecsctl attach dungeon
  ecsctl attach save.json
  ecsctl attach --watch rules.ecs`,
		Args:              argCount(0, 1),
		ValidArgsFunction: completeTargets(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runAttach(cmd, args, &flags)
		},
	}
	flags.addTo(cmd)
	return cmd
}

func runAttach(cmd *cobra.Command, args []string, flags *interactiveFlags) error {
	ctx := cmd.Context()
	name, err := targetOrRunningGame(cmd, args)
	startsEmpty := errors.Is(err, errNoGame) && flags.watch != ""
	if name == "" && !startsEmpty {
		return err
	}
	t, err := openGuarded(cmd, name, flags.options.ReadOnly)
	if err != nil {
		return err
	}
	return t.run(cmd, func() (leftOnPurpose bool, err error) {
		options, err := flags.attach(ctx, t.Target)
		if err != nil {
			return false, err
		}
		options.Unsaved = t.restored
		// The terminal is checked last, so that a wrong target is reported even in a pipe.
		if err := requireTerminal(cmd); err != nil {
			return false, err
		}
		err = inspector.Run(ctx, options)
		return err == nil, err
	})
}
