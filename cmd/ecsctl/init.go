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
		Short: "Write the code that lets ecsctl attach to a Go game",
		Long: `Write the code that lets ecsctl attach to a Go game. The argument says which
kind of ECS the game has. Two files go into the current directory's package:

- ecsctl.go is used when you build with -tags ecsctl.
- ecsctl_off.go is used in all other builds, which then link none of ecsctl.`,
		Example:   `  ecsctl init ark`,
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

const initAdvice = `wrote ecsctl.go and ecsctl_off.go. In package %s, add these lines,
with your game's own names in them:

%s

Then point your module at your clone of ecsctl, start the game, and attach:

	go mod edit -replace github.com/ecsctl/ecsctl=path/to/ecsctl
	go mod tidy
	go run -tags ecsctl .
	ecsctl attach mygame
`
