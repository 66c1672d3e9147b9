package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// batch is one ecsctl run.
type batch struct {
	inputs                         []input
	vars                           []string
	output                         string
	write, force, dryRun, readOnly bool

	stdin   io.Reader
	printer *render.Printer
	// saved is the last world file that a command has written.
	saved *repl.Saved
}

// input is the text of a -c, or the path of a -f.
type input struct {
	text   string
	isFile bool
}

// inputFlag is -c or -f, which share one list to keep their order.
type inputFlag struct {
	inputs *[]input
	isFile bool
}

func (f inputFlag) String() string { return "" }
func (f inputFlag) Type() string   { return "string" }

func (f inputFlag) Set(text string) error {
	*f.inputs = append(*f.inputs, input{text, f.isFile})
	return nil
}

var standardInput = input{"-", true}

func newRun() *cobra.Command {
	var b batch
	cmd := &cobra.Command{
		Use:   "run [TARGET] [-c TEXT]... [-f SCRIPT]...",
		Short: "Run commands and scripts, with no screen",
		Long: `Run commands and scripts in the order given, or else from standard input, on an
empty world if no target is given. It stops at the first error. A world file is
left as it is unless you give -w or -o, and everything succeeds.

` + targetHelp,
		Example: `  ecsctl run roguelike -c 'find health.hp < health.max'
  ecsctl run save.json -f balance.ecs --dry-run
  ecsctl run save.json -c 'set health.hp = health.max' -w`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("run takes one target; put -f before a script and -c before commands\nusage: %s", cmd.UseLine())
			}
			return nil
		},
		ValidArgsFunction: completeTargets(1),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(inputFlag{&b.inputs, false}, "command", "c", "run `TEXT` as if typed at the prompt")
	flags.VarP(inputFlag{&b.inputs, true}, "file", "f", "run a `SCRIPT`; - is standard input")
	flags.StringArrayVar(&b.vars, "var", nil, "set a variable first, as `NAME=EXPR`")
	flags.BoolVarP(&b.write, "write", "w", false, "write the world back to its file")
	flags.StringVarP(&b.output, "output", "o", "", "write the world to `OUT`; - is standard output")
	flags.BoolVar(&b.force, "force", false, "let -o or -w write where it would otherwise refuse")
	flags.BoolVar(&b.dryRun, "dry-run", false, "print the changes and keep none")
	readOnlyFlag(cmd, &b.readOnly)
	printer := newPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b.stdin, b.printer = cmd.InOrStdin(), printer()
		t, err := openTarget(cmd.Context(), optional(args))
		if err != nil {
			return err
		}
		defer t.close()
		if err := b.check(t); err != nil {
			return err
		}
		return b.run(cmd.Context(), t)
	}
	return cmd
}

// check finds bad usage before anything runs.
func (b *batch) check(t *target) error {
	if b.inputs == nil && !isTerminal(b.stdin) {
		b.inputs = []input{standardInput}
	}
	if t.database && b.write && b.output == "" && !b.readOnly {
		b.write = false // each command is written as it ends
	}
	switch {
	case b.inputs == nil && t.script == "" && b.output == "" && !b.write:
		return errors.New("there is nothing to run; give -c or -f, pipe a script in, or use ecsctl repl")
	case b.write && b.output != "":
		return errors.New("give -w or -o, not both")
	case b.write && b.readOnly:
		return errors.New("-w writes the file, which --read-only forbids")
	case b.write && t.file == "":
		return errors.New("-w needs a world file as the target; to write another kind, give -o")
	case b.output != "" && t.isForeignFile(b.output):
		return errors.New("-o writes ecsctl's own format, which the game would not load; give -w, or another file")
	}
	for _, in := range b.inputs {
		if in.isFile && in != standardInput {
			if err := readable(in.text); err != nil {
				return err
			}
		}
	}
	for _, v := range b.vars {
		name, expr, ok := strings.Cut(v, "=")
		if !ok || !names.Bare(name) {
			return fmt.Errorf("--var %s: want NAME=EXPR", v)
		}
		_, err := syntax.Parse(&syntax.Source{Line: 1, Text: expr}, func(p *syntax.Parser) {
			p.Expr()
			if p.Peek().Kind != syntax.EOF {
				p.Want("the end of the expression")
			}
		})
		if err != nil {
			return fmt.Errorf(`--var %s: %w; text needs quotes, as in --var 'who="an orc"'`, name, err)
		}
	}
	return nil
}

// isForeignFile reports whether path is the file that the target came from, in another format than ours.
func (t *target) isForeignFile(path string) bool {
	if t.file == "" {
		return false
	}
	c := (*core.World)(t.world)
	c.LockState()
	defer c.Unlock()
	o := c.Origin()
	return o != nil && !o.IsWorldFile() && o.Is(path)
}

func (b *batch) run(ctx context.Context, t *target) error {
	// A script that is the target gets the variables too, but for those that need the world it builds.
	early := func(shell *repl.Shell) {
		b.vars = slices.DeleteFunc(b.vars, func(v string) bool { return b.let(ctx, shell, v) == nil })
	}
	if err := t.build(ctx, early, b.dryRun, b.printer.Print); err != nil {
		return failure(err)
	}
	options := repl.Options{ReadOnly: b.readOnly, HandOver: true}
	conn, err := t.connect(ctx, options, false)
	if err != nil {
		return err
	}
	var before *world.World
	if b.dryRun {
		if before, err = copyOf(ctx, conn); err != nil {
			return err
		}
	}
	if b.dryRun && (t.world == nil || t.database) { // a game or a database is left alone: work on a copy
		t.close()
		if t.world, err = duplicate(ctx, before); err != nil {
			return err
		}
		if conn, err = t.connect(ctx, options, false); err != nil {
			return err
		}
	}
	err = b.play(ctx, t, &repl.Shell{Conn: conn, SavePath: t.file, DryRun: b.dryRun})
	if err == nil && b.dryRun {
		err = compare(ctx, before, t.world, "dry run", b.printer.Print)
	} else if err == nil {
		b.sayWhatIsLeft(ctx, t, conn)
	}
	return failure(errors.Join(err, b.printer.Failure()))
}

func duplicate(ctx context.Context, w *world.World) (*world.World, error) {
	conn, err := repl.Open(ctx, w, repl.Options{})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return copyOf(ctx, conn)
}

func (b *batch) let(ctx context.Context, shell *repl.Shell, v string) error {
	name, expr, _ := strings.Cut(v, "=")
	err := shell.RunScript(ctx, "--var", "let "+name+" = "+expr, b.printer.Print)
	if placed, ok := errors.AsType[*repl.Error](err); ok { // the user did not write that command
		err = fmt.Errorf("--var %s: %s", v, placed.Message)
		if names.Bare(expr) {
			err = fmt.Errorf(`%w (text needs quotes, as in --var '%s="%s"')`, err, name, expr)
		}
	}
	return err
}

// print prints a result of the user's commands.
func (b *batch) print(result repl.Result) {
	if saved, ok := result.(repl.Saved); ok {
		b.saved = &saved
	}
	b.printer.Print(result)
}

// sayWhatIsLeft tells of edits that go with this run, and of breakpoints that stay after it.
func (b *batch) sayWhatIsLeft(ctx context.Context, t *target, conn repl.Conn) {
	if t.file != "" && !b.write && b.output == "" {
		c := (*core.World)(t.world)
		c.LockState()
		changed := len(c.History().Entries()) > 0 && (b.saved == nil || b.saved.Version != c.State().Version)
		c.Unlock()
		if changed {
			b.printer.Print(repl.Note{Text: "not saved; add -w to write " + t.file})
		}
	}
	if t.world == nil && !b.readOnly && !isBevy(t.name) {
		results, _ := conn.Exec(ctx, repl.Request{Text: "breaks"}) // the user's commands have succeeded
		for _, result := range results {
			if rows, ok := result.(repl.Rows); ok && rows.Total > 0 {
				b.printer.Print(repl.Note{Text: "the game keeps " + names.Count(rows.Total, "breakpoint") + " and may stop; to clear: drop break all"})
			}
		}
	}
}

func (b *batch) play(ctx context.Context, t *target, shell *repl.Shell) error {
	for _, v := range b.vars {
		if err := b.let(ctx, shell, v); err != nil {
			return err
		}
		name, _, _ := strings.Cut(v, "=")
		// A game would keep it for later runs. If this fails, the variable or the game has gone.
		defer shell.Run(context.WithoutCancel(ctx), "drop variable "+name, func(repl.Result) {}) //nolint:errcheck // see above
	}
	for _, in := range b.inputs {
		if err := b.playInput(ctx, shell, in); err != nil {
			return err
		}
	}
	if !b.write && b.output == "" {
		return nil
	}
	if b.output == "-" {
		return b.printWorld(ctx, t, shell.Conn)
	}
	command := "save"
	if b.output != "" {
		command += " " + strconv.Quote(b.output)
	}
	if b.force {
		command += " force"
	}
	err := shell.Run(ctx, command, b.printer.Print)
	if placed, ok := errors.AsType[*repl.Error](err); ok {
		return errors.New(placed.Message) // the user did not write that command
	}
	return err
}

func (b *batch) printWorld(ctx context.Context, t *target, conn repl.Conn) error {
	if t.world != nil {
		c := (*core.World)(t.world)
		return c.Do(ctx, func() error { return worldfile.Save(ctx, c, b.printer.Out) })
	}
	results, err := conn.Exec(ctx, repl.Request{Text: "save"})
	for _, result := range results {
		if snapshot, ok := result.(repl.Snapshot); ok {
			_, err = io.WriteString(b.printer.Out, snapshot.World)
		}
	}
	return err
}

func (b *batch) playInput(ctx context.Context, shell *repl.Shell, in input) error {
	switch {
	case !in.isFile:
		return shell.Run(ctx, in.text, b.print)
	case in != standardInput:
		return shell.RunFile(ctx, in.text, b.print)
	}
	text, err := interruptible(ctx, func() ([]byte, error) { return io.ReadAll(b.stdin) })
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return shell.RunScript(ctx, "stdin", string(text), b.print)
}
