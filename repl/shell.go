package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
)

// Shell runs commands and scripts on the client's side. It parses a whole script, and then sends it
// one command at a time. It reads the files of source, and writes those of save and export.
type Shell struct {
	Conn Conn
	// SavePath is the file that the world came from, if any. A save with no file name writes there.
	SavePath string
	// MaxRows limits the rows of a result. Zero is no limit.
	MaxRows int
	// DryRun makes save and export say what they would write, and write nothing.
	DryRun bool
	// Unlisted sets [Request.Unlisted] for every command.
	Unlisted bool
	// KeepGoing, if set, receives each failed assertion in place of the caller. The script then goes
	// on with its next top-level command.
	KeepGoing AssertionReporter
}

// Run runs text as typed at the prompt. It passes each result to emit as it arrives, except for
// [Include], [Snapshot] and [Export], which the shell acts on.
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

// Incomplete reports whether text stops in the middle of a command, so that a prompt should read
// another line.
func Incomplete(text string) bool {
	return interp.Incomplete(text, readSource)
}

// isLocal reports whether the world is known to be in this process.
func (s *Shell) isLocal() bool {
	_, ok := s.Conn.(*localConn)
	return ok
}

// run runs a script. The enclosing files are those whose source commands led to it.
func (s *Shell) run(ctx context.Context, script Request, enclosing []string, emit func(Result)) error {
	script.Text = normalizeNewlines(script.Text)
	outline, err := interp.Split(internalRequest(script), enclosing, readSource)
	if err != nil {
		return hidePasswords(publicError(err))
	}

	// Every request is built first, so that nothing runs if one of them must not be sent.
	requests := make([]Request, len(outline.Commands))
	for i, cmd := range outline.Commands {
		requests[i], err = s.requestFor(cmd, script.Script)
		if err != nil {
			return hidePasswords(locateError(cmd, err))
		}
	}

	warnings := convertAll(outline.Warnings, publicResult)
	for _, warning := range warnings {
		emit(warning)
	}
	running := &scriptRun{
		shell:    s,
		files:    append(slices.Clip(enclosing), script.File),
		warnings: warnings,
		emit:     emit,
	}
	for i, cmd := range outline.Commands {
		err := running.exec(ctx, cmd, requests[i])
		if err == nil {
			continue
		}
		err = hidePasswords(locateError(cmd, err))
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Assertion == nil || s.KeepGoing == nil {
			return err
		}
		s.KeepGoing.AssertionFailed(failure)
	}
	return nil
}

// requestFor returns the request that runs one command of a script.
func (s *Shell) requestFor(cmd interp.Command, isScript bool) (Request, error) {
	src := cmd.AsSource()
	req := Request{
		Text:       src.Text,
		File:       src.File,
		Line:       src.Line,
		Script:     isScript,
		MaxRows:    s.MaxRows,
		Unlisted:   s.Unlisted,
		Sources:    publicSources(cmd.Sources),
		Recordings: true,
		streams:    cmd.Name == "save",
	}
	return s.withoutPasswords(req, cmd)
}

// locateError gives err the position of cmd, if it has none. If it has one, and quotes a line that
// was sent only in part, locateError restores the whole line.
func locateError(cmd interp.Command, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return publicError(cmd.Wrap(err))
	}
	sent := cmd.AsSource()
	lines := strings.Split(sent.Text, "\n")
	n := failure.Line - sent.Line
	if failure.File == sent.File && n >= 0 && n < len(lines) && failure.Text == lines[n] {
		failure.Text = strings.Split(cmd.Src.Text, "\n")[failure.Line-cmd.Src.Line]
	}
	return failure
}

// scriptRun is a script that a shell is running.
type scriptRun struct {
	shell *Shell
	// files lists the enclosing files, and then the script's own.
	files []string
	// warnings are the parser's warnings, which have been emitted already.
	warnings []Result
	emit     func(Result)
}

// exec sends the request for cmd, and handles its results.
func (r *scriptRun) exec(ctx context.Context, cmd interp.Command, req Request) error {
	req, err := withLoadedFiles(req, cmd)
	if err != nil {
		return err
	}
	results, execErr := r.shell.Conn.Exec(ctx, req)
	for _, result := range results {
		if err := r.handle(ctx, cmd, result); err != nil {
			return err
		}
	}
	return execErr
}

// handle acts on a result that needs a file, and emits any other.
func (r *scriptRun) handle(ctx context.Context, cmd interp.Command, result Result) error {
	switch result := result.(type) {
	case Include:
		if err := r.shell.checkFileAccess(cmd, interp.ForSource, result.Path, false); err != nil {
			return err
		}
		return r.source(ctx, result.Path)
	case Snapshot:
		if use, ok := secretTarget(cmd); ok {
			result.Path = use.Path // The game was sent the URL with its password masked.
		}
		if err := r.shell.checkFileAccess(cmd, interp.ForSave, result.Path, result.Force); err != nil {
			return err
		}
		return r.shell.save(ctx, result, r.emit)
	case Export:
		if err := r.shell.checkFileAccess(cmd, interp.ForExport, result.Path, result.Force); err != nil {
			return err
		}
		return r.shell.export(result, r.emit)
	case Note:
		// The interpreter parses each command again, and so repeats the parser's warnings.
		if slices.Contains(r.warnings, Result(result)) {
			return nil
		}
	}
	r.emit(result)
	return nil
}

// source runs the script at path, which is relative to the running one.
func (r *scriptRun) source(ctx context.Context, path string) error {
	src, err := readSource(r.files[len(r.files)-1], path)
	if err != nil {
		return err
	}
	if slices.Contains(r.files, src.File) {
		return fmt.Errorf("%s sources itself", src.File)
	}
	return r.shell.run(ctx, Request{Text: src.Text, File: src.File, Script: true}, r.files, r.emit)
}
