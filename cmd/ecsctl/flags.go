package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/tui/render"
)

func addReadOnlyFlag(cmd *cobra.Command, readOnly *bool) {
	cmd.Flags().BoolVar(readOnly, "read-only", false, "refuse every command that changes data or time")
}

// acceptReadOnlyFlag lets a command that never changes its target take --read-only like the rest.
func acceptReadOnlyFlag(cmd *cobra.Command) {
	addReadOnlyFlag(cmd, new(bool))
}

var formatNames = []string{string(render.Table), string(render.JSON), string(render.CSV)}

// formatFlag is the value of --format.
type formatFlag render.Format

func addFormatFlag(cmd *cobra.Command, format *formatFlag) {
	*format = formatFlag(render.Table)
	cmd.Flags().Var(format, "format", "how to print results: table, json or csv")
	// Registering fails only for a flag that is missing or already has a completion.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formatNames, cobra.ShellCompDirectiveNoFileComp))
}

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "FORMAT" }

func (f *formatFlag) Set(text string) error {
	if !slices.Contains(formatNames, text) {
		return errors.New("want table, json or csv")
	}
	*f = formatFlag(text)
	return nil
}

// printer returns a printer that writes to the command's streams in this format.
func (f *formatFlag) printer(cmd *cobra.Command) *render.Printer {
	return &render.Printer{
		Out:    cmd.OutOrStdout(),
		Err:    cmd.ErrOrStderr(),
		Format: render.Format(*f),
	}
}
