package repl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/overwrite"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/secret"
)

// save writes a snapshot to a file or a database.
func (s *Shell) save(ctx context.Context, snapshot Snapshot, emit func(Result)) error {
	target := cmp.Or(expandHome(snapshot.Path), s.SavePath)
	if err := database.Check(target); err != nil {
		return err
	}
	if database.Same(ctx, snapshot.Database, target) || (target == "" && snapshot.Database != "") {
		emit(Note{Text: "every change is in the database already"})
		return nil
	}
	write, err := s.writer(ctx, target, snapshot, emit)
	if err != nil {
		return err
	}
	shown := secret.HideURL(target)
	if s.DryRun {
		emit(Note{Text: "would save " + shown})
	} else if err = write(); err == nil {
		emit(Saved{Path: shown, Version: snapshot.Version, Home: sameFile(target, s.SavePath)})
	}
	return err
}

// writer makes the checks that change nothing, and returns what is left of a save.
func (s *Shell) writer(ctx context.Context, target string, snapshot Snapshot, emit func(Result)) (write func() error, err error) {
	content := snapshotContent(ctx, snapshot)
	origin := protocol.LocalOf(snapshot).Origin
	switch {
	case target == "":
		return nil, errors.New("this world did not come from a file; say where to save it")
	case database.Is(target) || (database.Named(target) && target != s.SavePath):
		return func() error { return database.Save(ctx, target, content, snapshot.Force) }, nil
	case origin != nil && origin.Is(target): // it keeps its format
		text, warnings, err := origin.Render(ctx, content)
		if err != nil {
			return nil, err
		}
		for _, warning := range warnings {
			emit(Note{Text: warning, Warning: true})
		}
		return func() error { return origin.Write(text, snapshot.Force) }, nil
	case !snapshot.Force:
		err = overwrite.Check(target, content, target == s.SavePath)
	}
	return func() error { return textfile.Replace(target, content) }, err
}

// snapshotContent returns the world file.
func snapshotContent(ctx context.Context, s Snapshot) textfile.Content {
	encoder := protocol.LocalOf(s).Encoder
	if encoder == nil {
		return textfile.Text(s.World)
	}
	return func(out io.Writer) error {
		return encoder.Encode(ctx, out)
	}
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
