package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/tui/render"
)

// The exit statuses.
const (
	exitOK = 0
	// exitFailed is for a runError.
	exitFailed = 1
	// exitUsage is for any other error: bad usage, or a target that cannot be opened.
	exitUsage = 2
)

// A runError is an error that happened after the target was opened.
type runError struct {
	err error
}

func (e runError) Error() string { return e.err.Error() }
func (e runError) Unwrap() error { return e.err }

// asRunError wraps err in a runError, unless err is nil.
func asRunError(err error) error {
	if err == nil {
		return nil
	}
	return runError{err}
}

// errAlreadyReported makes a command fail without printing anything more.
var errAlreadyReported = errors.New("failed")

func exitStatus(err error) int {
	if err == nil {
		return exitOK
	}
	if _, ok := errors.AsType[runError](err); ok {
		return exitFailed
	}
	return exitUsage
}

// printError prints err, if there is anything to say, with passwords hidden.
func printError(stderr io.Writer, err error) {
	if err != nil && !errors.Is(err, errAlreadyReported) {
		_, _ = fmt.Fprintln(stderr, "error:", hidePasswords(render.Error(err)))
	}
}

// errorPrinter returns a callback that prints errors which do not end the command.
func errorPrinter(cmd *cobra.Command) func(error) {
	return func(err error) { printError(cmd.ErrOrStderr(), err) }
}

// withTargetSuggestion adds to a usage error the target that the user may have meant.
func withTargetSuggestion(ctx context.Context, cmd *cobra.Command, err error) error {
	if exitStatus(err) != exitUsage {
		return err
	}
	for _, name := range cmd.Flags().Args() {
		if meant := target.Suggest(ctx, name); meant != "" {
			return fmt.Errorf("%w; did you mean %s?", err, meant)
		}
	}
	return err
}

// addressArgument matches a URL or a list of key=value settings that is a whole argument, or the
// value attached to a flag. Its one group is the URL or the list.
var addressArgument = regexp.MustCompile(`(?s)^(?:-\w|--[\w-]+=)?([\w+.:-]+://.*|\w+\s*=.*)`)

// hidePasswords masks the passwords in a message. It looks for the command line's arguments
// first, because only an argument shows where a password with spaces in it ends.
func hidePasswords(message string) string {
	for _, arg := range os.Args[1:] {
		if groups := addressArgument.FindStringSubmatch(arg); groups != nil {
			address := groups[1]
			message = strings.ReplaceAll(message, address, secret.HideURL(address))
		}
	}
	return secret.Hide(message)
}
