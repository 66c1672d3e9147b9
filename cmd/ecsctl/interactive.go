package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/repl"
)

// interactiveFlags holds the flags that attach, repl and demo share.
type interactiveFlags struct {
	options repl.Options
	// watch is the path of the script to rerun whenever it is saved, or "".
	watch string
}

func (f *interactiveFlags) addTo(cmd *cobra.Command) {
	f.addLocalTo(cmd)
	cmd.Flags().BoolVar(&f.options.HandOver, "keep", false, "on leaving a game, keep its pause, breakpoints and watches")
}

// addLocalTo adds the flags that also make sense for a world that ends with this process.
func (f *interactiveFlags) addLocalTo(cmd *cobra.Command) {
	addReadOnlyFlag(cmd, &f.options.ReadOnly)
	cmd.Flags().StringVar(&f.watch, "watch", "", "run a `SCRIPT`, and again whenever it is saved")
	cmd.MarkFlagsMutuallyExclusive("watch", "read-only")
}

// attach connects to t, and returns the options with which to start the inspector or the prompt.
func (f *interactiveFlags) attach(ctx context.Context, t *target.Target) (inspector.Options, error) {
	if f.watch != "" {
		if err := target.CheckFile(f.watch); err != nil {
			return inspector.Options{}, err
		}
	}
	attachment, err := t.Attach(ctx, f.options)
	if err != nil {
		return inspector.Options{}, err
	}
	return inspector.Options{
		Conn:     attachment.Conn,
		Redial:   attachment.Redial,
		Target:   cmp.Or(attachment.Name, "empty world"),
		SavePath: t.SavePath,
		Notes:    t.Notes,
		Watch:    f.watch,
	}, nil
}
