package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/format/glue"
)

func newInitCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "init " + strings.Join(glue.Kinds, "|"),
		Short: "Write the glue that attaches a Go game",
		Long: "Write the glue that attaches a Go game into the package in the current directory.\n\n" +
			"ecsctl.go is built with -tags ecsctl. Other builds get ecsctl_off.go, and link none of ecsctl.",
		Args:      argCount(1, 1),
		ValidArgs: glue.Kinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := glue.Detect(".", args[0])
			if err != nil {
				return err
			}
			if err := glue.Write(".", options, force); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), initAdvice, options.Package, glue.Usage(options))
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the files if they exist")
	return cmd
}

const initAdvice = `wrote ecsctl.go and ecsctl_off.go. In package %s, add:

%s

Then:

	go mod tidy
	go run -tags ecsctl .
	ecsctl attach mygame
`
