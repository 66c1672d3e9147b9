package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/target"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
)

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [TARGET]... [-c TEXT]... [-f SCRIPT]...",
		Short: "Run commands and scripts, and print their results",
		Long: `Run commands and scripts in the order given, and print their results.

- With no -c or -f, it reads the script from standard input.
- With no TARGET, it starts from an empty world.
- With several TARGETs, it runs the same commands on each in turn.
- It stops at the first error.
- It writes a world file only if you give -w or -o, and everything succeeds.

` + targetHelp(),
		Example: `  ecsctl run roguelike -c 'find health.hp < health.max'
  ecsctl run save.json -f balance.ecs --dry-run
  ecsctl run save.json -c 'set health.hp = health.max' -w`,
		Args:              checkRunArgs,
		ValidArgsFunction: completeTargets(math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runTargets(cmd, args, flags)
		},
	}
	flags.addTo(cmd)
	return cmd
}

// A batch is one invocation of ecsctl run.
type batch struct {
	runFlags
	targetName string
	target     *target.Target
	stdin      io.Reader
	printer    *render.Printer
	// lastSave is the result of the last `save` among the user's commands, or nil.
	lastSave *repl.Saved
	// failedAssertions counts the failures that --keep-going has passed over.
	failedAssertions int
}

func runBatch(cmd *cobra.Command, targetName string, flags runFlags, printer *render.Printer) error {
	ctx := cmd.Context()
	if info, err := os.Stat(targetName); err == nil && info.Mode().IsRegular() && flags.writeBack && !flags.dryRun {
		release, err := textfile.WaitForTurn(ctx, targetName)
		if err != nil {
			return asRunError(fmt.Errorf("cannot write %s: %w", targetName, err))
		}
		defer release()
	}
	mentionRecoveryFiles(cmd, targetName)
	t, err := target.OpenUnbuilt(ctx, targetName)
	if err != nil {
		return err
	}
	defer t.Close()

	flags.applyDefaults(t, isTerminal(cmd.InOrStdin()))
	if err := flags.validate(t); err != nil {
		return err
	}

	b := &batch{
		runFlags:   flags,
		target:     t,
		stdin:      cmd.InOrStdin(),
		printer:    printer,
		targetName: targetName,
	}
	if err := b.buildTarget(ctx); err != nil {
		b.printAssertion(err)
		return asRunError(err)
	}
	options := repl.Options{ReadOnly: b.readOnly, HandOver: true}
	if b.dryRun {
		return b.runDry(ctx, options)
	}
	return b.runLive(ctx, options)
}

// buildTarget runs the target's own script, if it has one. That script sees each --var that can be
// evaluated before the world is built. The others stay in b.variables, to be set afterwards.
func (b *batch) buildTarget(ctx context.Context) error {
	return b.target.Build(ctx, target.BuildOptions{
		Prepare: func(shell *repl.Shell) {
			b.keepGoingIn(shell)
			b.variables = slices.DeleteFunc(slices.Clone(b.variables), func(variable string) bool {
				return b.setVariable(ctx, shell, variable) == nil
			})
		},
		DryRun: b.dryRun,
		Emit:   b.printer.Print,
	})
}

// runLive runs the batch on the target itself.
func (b *batch) runLive(ctx context.Context, options repl.Options) error {
	conn, err := b.target.Connect(ctx, options)
	if err != nil {
		return err
	}
	err = b.execute(ctx, conn)
	if err == nil {
		b.warnOfUnsavedChanges()
		b.warnOfBreakpoints(ctx, conn)
		b.warnOfLostPause(ctx, conn)
	}
	return asRunError(errors.Join(err, b.printer.Failure()))
}

// runDry runs the batch without keeping its changes, and prints them.
func (b *batch) runDry(ctx context.Context, options repl.Options) error {
	dryRun, err := b.target.StartDryRun(ctx, options)
	if err != nil {
		return err
	}
	err = b.execute(ctx, dryRun.Conn)
	if err == nil {
		err = dryRun.Report(ctx, b.printer.Print)
	}
	return asRunError(errors.Join(err, b.printer.Failure()))
}

// execute sets the variables, runs the inputs, and writes the world if -w or -o asks for that.
func (b *batch) execute(ctx context.Context, conn repl.Conn) error {
	shell := &repl.Shell{Conn: conn, SavePath: b.target.SavePath, DryRun: b.dryRun}
	b.keepGoingIn(shell)
	for _, variable := range b.variables {
		if err := b.setVariable(ctx, shell, variable); err != nil {
			return err
		}
		defer dropVariable(ctx, shell, variable)
	}
	for _, in := range b.inputs {
		if err := b.runInput(ctx, shell, in); err != nil {
			b.printAssertion(err)
			return err
		}
	}
	if err := b.assertionsError(); err != nil {
		return err
	}
	if b.writesWorld() {
		return b.writeWorld(ctx, shell)
	}
	return nil
}

// setVariable evaluates one --var, which has the form NAME=EXPR.
func (b *batch) setVariable(ctx context.Context, shell *repl.Shell, variable string) error {
	name, expr, _ := strings.Cut(variable, "=")
	err := shell.RunScript(ctx, "--var", "let "+name+" = "+expr, b.printer.Print)
	commandErr, ok := errors.AsType[*repl.Error](err)
	if !ok {
		return err
	}

	// The user did not write the let command, so the error leaves out its text and position.
	err = fmt.Errorf("--var %s: %s", variable, commandErr.Message)
	if names.Bare(expr) {
		err = fmt.Errorf(`%w (text needs quotes, as in --var '%s="%s"')`, err, name, expr)
	}
	return err
}

// dropVariable removes a --var, which a running game would otherwise keep for later runs.
func dropVariable(ctx context.Context, shell *repl.Shell, variable string) {
	name, _, _ := strings.Cut(variable, "=")
	// A failure means that the variable or the game has already gone.
	_ = shell.Run(context.WithoutCancel(ctx), "drop variable "+name, func(repl.Result) {})
}

func (b *batch) runInput(ctx context.Context, shell *repl.Shell, in input) error {
	if !in.isFile {
		return shell.Run(ctx, in.text, b.printResult)
	}
	if in != standardInput {
		return shell.RunFile(ctx, in.text, b.printResult)
	}

	script, err := readUnlessCancelled(ctx, func() ([]byte, error) { return io.ReadAll(b.stdin) })
	if err == nil {
		script, err = textfile.Decode(script)
	}
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return shell.RunScript(ctx, "stdin", string(script), b.printResult)
}

// printResult prints a result of the user's commands, and remembers it if it is that of a save.
func (b *batch) printResult(result repl.Result) {
	if saved, ok := result.(repl.Saved); ok {
		b.lastSave = &saved
	}
	b.printer.Print(result)
}

// writeWorld carries out -w or -o.
func (b *batch) writeWorld(ctx context.Context, shell *repl.Shell) error {
	if b.output == "-" {
		return b.target.WriteWorld(ctx, shell.Conn, b.printer.Out)
	}

	command := "save"
	if b.output != "" {
		command += " " + strconv.Quote(b.output)
	}
	if b.force {
		command += " force"
	}
	err := shell.Run(ctx, command, b.printer.Print)
	if commandErr, ok := errors.AsType[*repl.Error](err); ok {
		// The user did not write the save command, so the error leaves out its text and position.
		return errors.New(commandErr.Message)
	}
	return err
}

// warnOfUnsavedChanges prints a note if edits will be lost when ecsctl exits.
func (b *batch) warnOfUnsavedChanges() {
	if !b.writesWorld() && b.target.HasUnsavedChanges(b.lastSave) {
		b.printer.Print(repl.Note{Text: "not saved; add -w to write " + b.target.SavePath})
	}
}

// warnOfLostPause prints a note if a game is paused now, and will run on when ecsctl exits.
func (b *batch) warnOfLostPause(ctx context.Context, conn repl.Conn) {
	if !b.target.Shared || b.target.KeepsBreakpoints {
		return
	}
	// A sampled game has a pause of its own, which lasts.
	if status, err := conn.Status(ctx); err == nil && status.Paused && !status.Sampled {
		b.printer.Print(repl.Note{Text: "the game runs on now: it keeps no pause, breakpoint or undo list once ecsctl exits; ecsctl repl stays attached"})
	}
}

// warnOfBreakpoints prints a note if breakpoints will stay in a game after ecsctl exits.
func (b *batch) warnOfBreakpoints(ctx context.Context, conn repl.Conn) {
	if !b.target.KeepsBreakpoints || b.readOnly {
		return
	}
	// The user's commands have succeeded, so a failure of this one must not fail the run.
	results, _ := conn.Exec(ctx, repl.Request{Text: "breaks"})
	for _, result := range results {
		if rows, ok := result.(repl.Rows); ok && rows.Total > 0 {
			breakpoints := names.Count(rows.Total, "breakpoint")
			b.printer.Print(repl.Note{Text: "the game keeps " + breakpoints + " and may stop; to clear: drop break all"})
		}
	}
}
