package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
)

// Shell runs commands and scripts on the client's side. It parses a script
// whole, sends it a command at a time, reads the files of source, and writes
// those of save and export.
type Shell struct {
	Conn Conn
	// SavePath is the file that the world came from, if any, and where a bare save writes.
	SavePath string
	// MaxRows bounds the rows of a result. 0 is no bound.
	MaxRows int
	// DryRun makes save say what it would write.
	DryRun bool
	// Unlisted is [Request.Unlisted] for every command.
	Unlisted bool
}

// Run runs text as typed at the prompt. It gives emit each result as it comes,
// apart from [Include], [Snapshot] and [Export], which it acts on.
func (s *Shell) Run(ctx context.Context, text string, emit func(Result)) error {
	return s.run(ctx, Request{Text: text}, nil, emit)
}

// RunScript runs text as a file with the given name.
func (s *Shell) RunScript(ctx context.Context, name, text string, emit func(Result)) error {
	return s.run(ctx, Request{Text: text, File: name, Script: true}, nil, emit)
}

// RunFile runs the script in a file.
func (s *Shell) RunFile(ctx context.Context, path string, emit func(Result)) error {
	src, err := readSource("", path)
	if err != nil {
		return err
	}
	return s.RunScript(ctx, src.File, src.Text, emit)
}

// local reports whether the world is known to be in this process.
func (s *Shell) local() bool {
	_, ok := s.Conn.(*interp.Session)
	return ok
}

// Incomplete reports whether text stops in the middle of a command, so that a
// prompt should read another line.
func Incomplete(text string) bool {
	return interp.Incomplete(text, readSource)
}

// run runs a script from inside the given files.
func (s *Shell) run(ctx context.Context, script Request, inside []string, emit func(Result)) error {
	script.Text = plainLines(script.Text)
	outline, err := interp.Split(script, inside, readSource)
	if err != nil {
		return hidePasswords(interp.ClientError(err))
	}
	requests := make([]Request, len(outline.Commands))
	for i, st := range outline.Commands {
		alone := st.Alone()
		req := Request{Text: alone.Text, File: alone.File, Line: alone.Line, Script: script.Script, MaxRows: s.MaxRows, Unlisted: s.Unlisted}
		req.Sources = st.Sources
		if st.Name == "save" {
			protocol.AllowStreaming(&req)
		}
		if requests[i], err = s.withoutPasswords(req, st); err != nil {
			return hidePasswords(placeIn(st, err))
		}
	}
	for _, w := range outline.Warnings {
		emit(w)
	}
	for i, st := range outline.Commands {
		results, err := s.Conn.Exec(ctx, requests[i])
		for _, result := range results {
			if failure := s.handle(ctx, st, result, append(inside, script.File), outline.Warnings, emit); failure != nil {
				err = failure
				break
			}
		}
		if err != nil {
			return hidePasswords(placeIn(st, err))
		}
	}
	return nil
}

// placeIn gives an error the place of the statement, or the whole of a line that was sent in part.
func placeIn(st interp.Command, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return interp.ClientError(st.Wrap(err))
	}
	sent := st.Alone()
	lines := strings.Split(sent.Text, "\n")
	if n := failure.Line - sent.Line; failure.File == sent.File && n >= 0 && n < len(lines) && failure.Text == lines[n] {
		failure.Text = strings.Split(st.Src.Text, "\n")[failure.Line-st.Src.Line]
	}
	return failure
}

func (s *Shell) handle(ctx context.Context, st interp.Command, result Result, inside []string, said []Result, emit func(Result)) error {
	switch result := result.(type) {
	case Include:
		if err := s.permit(st, interp.ForSource, result.Path, false); err != nil {
			return err
		}
		src, err := readSource(inside[len(inside)-1], result.Path)
		if err != nil {
			return err
		}
		if slices.Contains(inside, src.File) {
			return fmt.Errorf("%s sources itself", src.File)
		}
		return s.run(ctx, Request{Text: src.Text, File: src.File, Script: true}, inside, emit)
	case Snapshot:
		if use, ok := secretTarget(st); ok {
			result.Path = use.Path
		}
		if err := s.permit(st, interp.ForSave, result.Path, result.Force); err != nil {
			return err
		}
		return s.save(ctx, result, emit)
	case Export:
		if err := s.permit(st, interp.ForExport, result.Path, result.Force); err != nil {
			return err
		}
		return s.export(result, emit)
	case Note:
		if slices.Contains(said, Result(result)) {
			return nil
		}
	}
	emit(result)
	return nil
}
