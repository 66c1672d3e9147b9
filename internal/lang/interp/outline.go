package interp

import (
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// Outline is what a client learns by parsing a script before it sends any of it.
type Outline struct {
	Commands []Command
	// Sources holds every script that the commands source, directly or indirectly.
	Sources []message.Source
	// Warnings are the parser's notes on the script.
	Warnings []message.Result
}

// Command describes one top-level command of an [Outline].
type Command struct {
	syntax.Span
	Name string
	// Files lists the files that the command, as written, asks the client to read or write.
	Files []FileUse
	// Sources holds the scripts that its blocks source, which must be sent with it.
	Sources []message.Source
}

// Split parses a whole script for a client, and reads the scripts that it sources with open.
// The files in enclosing are already being run, so sourcing one of them is an error.
// After an error, the outline holds only the sources that were read or attempted.
func Split(script message.Request, enclosing []string, open Opener) (Outline, error) {
	var outline Outline
	state := &parseState{commands: allCommands, readsFiles: true, files: slices.Clone(enclosing)}
	state.open = func(from, path string) (message.Source, error) {
		src, err := open(from, path)
		if !slices.Contains(outline.Sources, src) {
			outline.Sources = append(outline.Sources, src)
		}
		return src, err
	}
	statements, err := state.parseRequest(script)
	if err != nil {
		return outline, err
	}

	outline.Warnings = state.warnings
	for _, st := range statements {
		outline.Commands = append(outline.Commands, Command{
			Span:    st.Span,
			Name:    st.name,
			Files:   st.fileUses,
			Sources: st.inlined(outline.Sources),
		})
	}
	return outline, nil
}

// Incomplete reports whether text, as typed at a prompt, stops in the middle of a command.
func Incomplete(text string, open Opener) bool {
	state := &parseState{commands: allCommands, open: open}
	_, err := state.parseRequest(message.Request{Text: text})
	return isIncomplete(err)
}

// isIncomplete reports whether more input could fix err.
func isIncomplete(err error) bool {
	failure, ok := errors.AsType[*syntax.Error](err)
	return ok && failure.Incomplete
}
