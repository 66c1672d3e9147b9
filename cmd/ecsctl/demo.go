package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/internal/target"
)

func newDemoCommand() *cobra.Command {
	var flags interactiveFlags
	cmd := &cobra.Command{
		Use:       "demo [" + strings.Join(target.DemoNames(), "|") + "]",
		Short:     "Open the inspector on a built-in running game",
		Args:      argCount(0, 1),
		ValidArgs: target.DemoNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runDemo(cmd, optionalArg(args), &flags)
		},
	}
	addReadOnlyFlag(cmd, &flags.options.ReadOnly)
	return cmd
}

func runDemo(cmd *cobra.Command, demo string, flags *interactiveFlags) error {
	ctx := cmd.Context()
	if err := requireTerminal(cmd); err != nil {
		return err
	}
	t, err := target.Open(ctx, target.Demo(demo))
	if err != nil {
		return err
	}
	defer t.Close()

	t.Resume()
	options, err := flags.attach(ctx, t)
	if err != nil {
		return err
	}
	return inspector.Run(ctx, options)
}
