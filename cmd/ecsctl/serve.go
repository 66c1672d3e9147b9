package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/repl/remote"
)

func newServe() *cobra.Command {
	var (
		name, listen     string
		paused, readOnly bool
		budget           time.Duration
	)
	cmd := &cobra.Command{
		Use:               "serve TARGET --name NAME",
		Short:             "Run a world with no screen, for others to attach",
		Long:              "Run a world file, database, script or demo with no screen until interrupted. It writes no world file; a client can save.",
		Args:              takes(1, 1),
		ValidArgsFunction: completeTargets(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if name == "" {
				return errors.New("give --name NAME, for clients to attach by")
			}
			t, err := openBuilt(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer t.close()
			if t.world == nil {
				return fmt.Errorf("%s is not a world file, a database, a script or a demo", args[0])
			}
			options := []remote.Option{remote.Budget(budget)}
			if readOnly {
				options = append(options, remote.ReadOnly())
			}
			token := cmp.Or(os.Getenv(remote.TokenVariable), rand.Text())
			if listen != "" {
				options = append(options, remote.Listen(listen, token))
			}
			if !paused {
				t.world.Resume()
			}
			attachBy := name
			if running(cmd.Context(), name) {
				attachBy = strconv.Itoa(os.Getpid())
				cmd.PrintErrf("warning: another game is called %s, so that name is now ambiguous\n", name)
			}
			srv, err := remote.Serve(t.world, name, options...)
			if err != nil {
				return err
			}
			stop := t.drive(true, func(err error) { report(cmd.ErrOrStderr(), err) })
			cmd.PrintErrf("serving; attach with: ecsctl attach %s\n", attachBy)
			if listen != "" && token == os.Getenv(remote.TokenVariable) {
				cmd.PrintErrf("or, with %s set: ecsctl attach %s\n", remote.TokenVariable, srv.URL())
			} else if listen != "" {
				cmd.PrintErrf("or: %s=%s ecsctl attach %s\n", remote.TokenVariable, token, srv.URL())
			}
			<-cmd.Context().Done()
			stop()
			return failure(srv.Close())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&name, "name", "", "the `NAME` to attach by")
	flags.BoolVar(&paused, "paused", false, "start paused")
	flags.StringVar(&listen, "listen", "", "also serve on `HOST:PORT`, with the token in "+remote.TokenVariable+" or a new one")
	flags.DurationVar(&budget, "budget", 10*time.Second, "the longest that one command may take; 0 is no limit")
	readOnlyFlag(cmd, &readOnly)
	return cmd
}
