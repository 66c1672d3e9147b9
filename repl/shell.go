package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/overwrite"
	"github.com/ecsctl/ecsctl/internal/secret"
	"github.com/ecsctl/ecsctl/internal/syntax"
	"github.com/ecsctl/ecsctl/internal/textfile"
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

// Incomplete reports whether text stops in the middle of a command, so that a
// prompt should read another line.
func Incomplete(text string) bool {
	_, err := (&parseState{open: readSource}).request(Request{Text: text})
	failure, ok := errors.AsType[*syntax.Error](err)
	return ok && failure.Incomplete
}

func readSource(from, path string) (Source, error) {
	file := expandHome(path)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(from), path)
	}
	text, err := textfile.Read(file)
	return Source{from, path, file, plainLines(string(text))}, err
}

func plainLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// reading returns a parser's state that adds the files it sources to a list.
func reading(inside []string, sources *[]Source) *parseState {
	return &parseState{readsFiles: true, files: slices.Clone(inside), open: func(from, path string) (Source, error) {
		src, err := readSource(from, path)
		if !slices.Contains(*sources, src) {
			*sources = append(*sources, src)
		}
		return src, err
	}}
}

// run runs a script from inside the given files.
func (s *Shell) run(ctx context.Context, script Request, inside []string, emit func(Result)) error {
	script.Text = plainLines(script.Text)
	var sources []Source
	parsing := reading(inside, &sources)
	statements, err := parsing.request(script)
	if err != nil {
		return hidePasswords(clientError(err))
	}
	for _, w := range parsing.warnings {
		emit(w)
	}
	for _, st := range statements {
		alone := st.Alone()
		req := Request{Text: alone.Text, File: alone.File, Line: alone.Line, Script: script.Script, MaxRows: s.MaxRows, Unlisted: s.Unlisted}
		req.streams = st.command != nil && st.name == "save"
		if st.includes {
			req.Sources = sources
		}
		if st.secretTarget() != "" {
			req.Text = secret.Hide(req.Text)
		}
		results, err := s.Conn.Exec(ctx, req)
		for _, result := range results {
			if failure := s.handle(ctx, st, result, append(inside, script.File), parsing.warnings, emit); failure != nil {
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
func placeIn(st *statement, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return clientError(st.Wrap(err))
	}
	sent := st.Alone()
	lines := strings.Split(sent.Text, "\n")
	if n := failure.Line - sent.Line; failure.File == sent.File && n >= 0 && n < len(lines) && failure.Text == lines[n] {
		failure.Text = strings.Split(st.Src.Text, "\n")[failure.Line-st.Src.Line]
	}
	return failure
}

func (s *Shell) handle(ctx context.Context, st *statement, result Result, inside []string, said []Result, emit func(Result)) error {
	switch result := result.(type) {
	case Include:
		if err := s.permit(st, sources, result.Path, false); err != nil {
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
		if url := st.secretTarget(); url != "" {
			result.Path = url
		}
		if err := s.permit(st, saves, result.Path, result.Force); err != nil {
			return err
		}
		if done, err := s.writeDatabase(ctx, result, emit); done {
			return err
		}
		return s.write(ctx, result, emit)
	case Export:
		if err := s.permit(st, exports, result.Path, result.Force); err != nil {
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

// permit refuses to touch a file unless st names it, since the other end may not be honest.
func (s *Shell) permit(st *statement, purpose purpose, path string, force bool) error {
	computed := false
	for _, use := range st.uses {
		if use.purpose == purpose && use.force == force {
			if use.Expr == nil && use.Path == path {
				return nil
			}
			computed = computed || use.Expr != nil
		}
	}
	_, here := s.Conn.(*session)
	switch {
	case !computed:
		return fmt.Errorf("the game named the file %q, which this command does not", path)
	case !here && !filepath.IsLocal(expandHome(path)):
		return fmt.Errorf("%q is outside this folder, so its name must be written out and not computed", path)
	}
	return nil
}

// expandHome replaces a leading ~/ with the home directory, if there is one.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// content returns the world file.
func (s Snapshot) content(ctx context.Context) textfile.Content {
	if s.from == nil {
		return textfile.Text(s.World)
	}
	return func(out io.Writer) error {
		return s.from.locked(ctx, func() error { return s.from.control.Save(ctx, out) })
	}
}

func (s *Shell) write(ctx context.Context, snapshot Snapshot, emit func(Result)) error {
	path := expandHome(snapshot.Path)
	if path == "" {
		if path = s.SavePath; path == "" {
			return errors.New("this world did not come from a file; say where to save it")
		}
	}
	if snapshot.origin != nil && snapshot.origin.Is(path) {
		return s.writeBack(ctx, path, snapshot, emit)
	}
	if !snapshot.Force {
		if err := overwrite.Check(path, snapshot.content(ctx), path == s.SavePath); err != nil {
			return err
		}
	}
	if s.DryRun {
		emit(Note{Text: "would save " + path})
		return nil
	}
	err := textfile.Replace(path, snapshot.content(ctx))
	if err == nil {
		emit(Saved{path, snapshot.Version, sameFile(path, s.SavePath)})
	}
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// writeBack saves a world to the file that it came from, in that file's format.
func (s *Shell) writeBack(ctx context.Context, path string, snapshot Snapshot, emit func(Result)) error {
	text, warnings, err := snapshot.origin.Render(ctx, snapshot.content(ctx))
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		emit(Note{Text: warning, Warning: true})
	}
	if s.DryRun {
		emit(Note{Text: "would save " + path})
		return nil
	}
	if err = snapshot.origin.Write(text, snapshot.Force); err == nil {
		emit(Saved{path, snapshot.Version, sameFile(path, s.SavePath)})
	}
	return err
}
