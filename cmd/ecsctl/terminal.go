package main

import (
	"context"
	"errors"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// hasTerminal reports whether both the input and the output of cmd are a terminal.
func hasTerminal(cmd *cobra.Command) bool {
	return isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout())
}

func requireTerminal(cmd *cobra.Command) error {
	if !hasTerminal(cmd) {
		return errors.New("the inspector needs a terminal; in a pipe or a script, use ecsctl run")
	}
	return nil
}

// readUnlessCancelled calls read, and stops waiting for it when ctx ends. A read of standard input
// cannot itself be cancelled, so it is then left blocked until the process exits.
func readUnlessCancelled[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read()
		done <- result{value, err}
	}()

	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}
