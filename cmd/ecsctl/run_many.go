package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/repl"
)

// This file has what ecsctl run needs for several targets, and for --keep-going.

// checkRunArgs refuses a later argument that was probably meant for -f or -c: a script that follows
// a world, or words that are not the name of a file.
func checkRunArgs(cmd *cobra.Command, args []string) error {
	isScript := func(arg string) bool { return strings.HasSuffix(strings.ToLower(arg), ".ecs") }
	isMisplaced := func(arg string) bool {
		_, err := os.Stat(arg)
		return (isScript(arg) && !isScript(args[0])) || (err != nil && strings.Contains(arg, " "))
	}
	if len(args) > 1 && slices.ContainsFunc(args[1:], isMisplaced) {
		return fmt.Errorf("each argument is a target; put -f before a script and -c before commands\nusage: %s", cmd.UseLine())
	}
	return nil
}

// runTargets runs the same commands on each target in turn.
func runTargets(cmd *cobra.Command, targets []string, flags runFlags) error {
	printer := flags.format.printer(cmd)
	if len(targets) <= 1 {
		return runBatch(cmd, optionalArg(targets), flags, printer)
	}
	if flags.output != "" {
		return errors.New("-o writes one world; with several targets, give -w")
	}
	rewindStdin, err := bufferStdin(cmd, flags)
	if err != nil {
		return err
	}

	var failed []string
	for _, name := range targets {
		rewindStdin()
		printer.Target = hidePasswords(name)
		printer.Print(repl.Note{Text: "==> " + printer.Target})
		err := runBatch(cmd, name, flags, printer)
		if err == nil {
			continue
		}
		if !flags.keepGoing || cmd.Context().Err() != nil {
			return err
		}
		printError(cmd.ErrOrStderr(), err)
		failed = append(failed, name)
	}
	if failed != nil {
		return asRunError(fmt.Errorf("%d of %s failed: %s", len(failed), names.Count(len(targets), "target"), strings.Join(failed, ", ")))
	}
	return nil
}

// bufferStdin reads standard input if it holds the commands, so that each target can read it again.
func bufferStdin(cmd *cobra.Command, flags runFlags) (rewind func(), err error) {
	stdin := cmd.InOrStdin()
	holdsCommands := slices.Contains(flags.inputs, standardInput) || (flags.inputs == nil && !isTerminal(stdin))
	if !holdsCommands {
		return func() {}, nil
	}
	script, err := readUnlessCancelled(cmd.Context(), func() ([]byte, error) { return io.ReadAll(stdin) })
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return func() { cmd.SetIn(bytes.NewReader(script)) }, nil
}

// keepGoingIn makes shell go on after a failed assertion, if --keep-going was given.
func (b *batch) keepGoingIn(shell *repl.Shell) {
	if b.keepGoing {
		shell.KeepGoing = b
	}
}

// AssertionFailed implements [repl.AssertionReporter].
func (b *batch) AssertionFailed(failure *repl.Error) {
	b.failedAssertions++
	b.printAssertion(failure)
	printError(b.printer.Err, failure)
}

// printAssertion writes err to standard output, if it is a failed assertion and the format is JSON.
func (b *batch) printAssertion(err error) {
	if failure, ok := errors.AsType[*repl.Error](err); ok && failure.Assertion != nil {
		b.printer.PrintAssertion(failure, hidePasswords(b.targetName))
	}
}

// assertionsError returns an error if --keep-going has passed over any failed assertion.
func (b *batch) assertionsError() error {
	if b.failedAssertions == 0 {
		return nil
	}
	return fmt.Errorf("%s failed", names.Count(b.failedAssertions, "assertion"))
}
