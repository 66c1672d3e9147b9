package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/internal/target"
)

// These are the bounds of --speed.
const (
	minDemoSpeed = 0.01
	maxDemoSpeed = 100
)

func newDemoCommand() *cobra.Command {
	var flags interactiveFlags
	var speed float64
	cmd := &cobra.Command{
		Use:   "demo [" + strings.Join(target.DemoNames(), "|") + "]",
		Short: "Open the inspector on a built-in running game",
		Long: `Open the inspector on a built-in game, to try ecsctl without a game of your own.
With no name, it opens the roguelike. Press ? in the inspector to list the keys.`,
		Example: `  ecsctl demo
  ecsctl demo boids --speed 1`,
		Args:      argCount(0, 1),
		ValidArgs: target.DemoNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			inRange := speed >= minDemoSpeed && speed <= maxDemoSpeed
			if cmd.Flags().Changed("speed") && !inRange {
				return fmt.Errorf("--speed must be from %v to %v, not %v", minDemoSpeed, maxDemoSpeed, speed)
			}
			return runDemo(cmd, optionalArg(args), speed, &flags)
		},
	}
	flags.addLocalTo(cmd)
	cmd.Flags().Float64Var(&speed, "speed", 0, "run at `N` times the game's own pace (default: slow enough to follow)")
	return cmd
}

func runDemo(cmd *cobra.Command, demo string, speed float64, flags *interactiveFlags) error {
	ctx := cmd.Context()
	if err := requireTerminal(cmd); err != nil {
		return err
	}
	t, err := target.OpenShowcase(target.Demo(demo), speed)
	if err != nil {
		return err
	}
	defer t.Close()

	t.Resume()
	options, err := flags.attach(ctx, t.Target)
	if err != nil {
		return err
	}
	if t.Speed != 1 {
		options.Target = fmt.Sprintf("%s %g×", options.Target, t.Speed)
	}
	options.Tour = !flags.options.ReadOnly // The tour asks the user to edit and to step.
	options.TourSearch = t.Example
	return inspector.Run(ctx, options)
}
