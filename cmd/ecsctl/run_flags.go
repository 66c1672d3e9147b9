package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/target"
)

// runFlags holds the flags of ecsctl run.
type runFlags struct {
	// inputs has each -c and -f, in the order given.
	inputs []input
	// variables has each --var, as NAME=EXPR.
	variables []string
	// writeBack is -w, and output is the path given to -o.
	writeBack bool
	output    string
	force     bool
	dryRun    bool
	keepGoing bool
	readOnly  bool
	format    formatFlag
}

// An input is the commands given to one -c, or the path given to one -f.
type input struct {
	text   string
	isFile bool
}

var standardInput = input{text: "-", isFile: true}

// inputFlag is the value of -c or -f. The two flags append to one list, which keeps their order.
type inputFlag struct {
	inputs *[]input
	isFile bool
}

func (f inputFlag) String() string { return "" }
func (f inputFlag) Type() string   { return "string" }

func (f inputFlag) Set(text string) error {
	*f.inputs = append(*f.inputs, input{text: text, isFile: f.isFile})
	return nil
}

func (f *runFlags) addTo(cmd *cobra.Command) {
	set := cmd.Flags()
	set.SortFlags = false
	set.VarP(inputFlag{inputs: &f.inputs}, "command", "c", "run `TEXT` as if typed at the prompt")
	set.VarP(inputFlag{inputs: &f.inputs, isFile: true}, "file", "f", "run a `SCRIPT`; - is standard input")
	set.StringArrayVar(&f.variables, "var", nil, "set a variable first, as `NAME=EXPR`")
	set.BoolVarP(&f.writeBack, "write", "w", false, "write the world back to its file")
	set.StringVarP(&f.output, "output", "o", "", "write the world to `OUT`; - is standard output")
	set.BoolVar(&f.force, "force", false, "let -o or -w write where it would otherwise refuse")
	set.BoolVar(&f.dryRun, "dry-run", false, "print the changes and keep none")
	set.BoolVar(&f.keepGoing, "keep-going", false, "go on after a failed assertion or target, and exit 1 at the end")
	addReadOnlyFlag(cmd, &f.readOnly)
	addFormatFlag(cmd, &f.format)
}

// writesWorld reports whether -w or -o asks for the world to be written at the end.
func (f *runFlags) writesWorld() bool {
	return f.writeBack || f.output != ""
}

// applyDefaults adjusts the flags to the target and to where standard input comes from.
func (f *runFlags) applyDefaults(t *target.Target, stdinIsTerminal bool) {
	if f.inputs == nil && !stdinIsTerminal {
		f.inputs = []input{standardInput}
	}
	// A target that saves itself needs no -w. A -w that conflicts with another flag is left for
	// validate to refuse.
	if t.AutoSaves && f.output == "" && !f.readOnly {
		f.writeBack = false
	}
}

// validate finds bad usage before anything runs.
func (f *runFlags) validate(t *target.Target) error {
	switch {
	case f.inputs == nil && !t.BuildRunsCommands() && !f.writesWorld():
		return errors.New("there is nothing to run; give -c or -f, pipe a script in, or use ecsctl repl")
	case f.writeBack && f.output != "":
		return errors.New("give -w or -o, not both")
	case f.writeBack && f.readOnly:
		return errors.New("-w writes the file, which --read-only forbids")
	case f.writeBack && t.SavePath == "":
		return errors.New("-w needs a world file as the target; to write another kind, give -o")
	case f.output != "" && t.IsGameSave(f.output):
		return errors.New("-o writes ecsctl's own format, which the game would not load; give -w, or another file")
	}

	for _, in := range f.inputs {
		if in.isFile && in != standardInput {
			if err := target.CheckFile(in.text); err != nil {
				return err
			}
		}
	}
	for _, variable := range f.variables {
		if err := validateVariable(variable); err != nil {
			return err
		}
	}
	return nil
}

// validateVariable checks that the value of a --var is a name, "=" and exactly one expression.
func validateVariable(variable string) error {
	name, expr, ok := strings.Cut(variable, "=")
	if !ok || !names.Bare(name) {
		return fmt.Errorf("--var %s: want NAME=EXPR", variable)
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
	return nil
}
