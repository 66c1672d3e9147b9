package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/tui/render"
)

var formats = []string{string(render.Table), string(render.JSON), string(render.CSV)}

type formatFlag render.Format

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "FORMAT" }

func (f *formatFlag) Set(text string) error {
	if !slices.Contains(formats, text) {
		return errors.New("want table, json or csv")
	}
	*f = formatFlag(text)
	return nil
}

// newPrinter gives cmd the --format flag.
func newPrinter(cmd *cobra.Command) func() *render.Printer {
	format := formatFlag(render.Table)
	cmd.Flags().Var(&format, "format", "how to print results: table, json or csv")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return func() *render.Printer {
		return &render.Printer{Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr(), Format: render.Format(format)}
	}
}
