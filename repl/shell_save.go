package repl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/overwrite"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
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
	write, err := s.prepareSave(ctx, target, snapshot, emit)
	if err != nil {
		return err
	}

	shown := secret.HideURL(target)
	if s.DryRun {
		emit(Note{Text: "would save " + shown})
		return nil
	}
	if err := write(); err != nil {
		return err
	}
	emit(Saved{Path: shown, Version: snapshot.Version, Home: sameFile(target, s.SavePath)})
	return nil
}

// prepareSave does the part of a save that changes nothing, which a dry run does too.
// It returns a function that does the writing.
func (s *Shell) prepareSave(ctx context.Context, target string, snapshot Snapshot, emit func(Result)) (write func() error, err error) {
	content := snapshotContent(ctx, snapshot)
	origin := snapshot.origin
	switch {
	case target == "":
		return nil, errors.New("this world has no file of its own; say where to save it")

	case database.Is(target) || (database.Named(target) && target != s.SavePath):
		return func() error { return database.Save(ctx, target, content, snapshot.Force) }, nil

	case recfile.HasExtension(snapshot.Path):
		return prepareRecording(ctx, target, snapshot, emit)

	case origin != nil && origin.Is(target):
		// The file that the world was opened from keeps its format.
		text, warnings, err := origin.Render(ctx, content)
		if err != nil {
			return nil, err
		}
		for _, warning := range warnings {
			emit(Note{Text: warning, Warning: true})
		}
		return func() error { return origin.Write(text, snapshot.Force) }, nil
	}

	if !snapshot.Force {
		if err := overwrite.Check(target, content, target == s.SavePath); err != nil {
			return nil, err
		}
	}
	return func() error { return textfile.Replace(target, content) }, nil
}

// snapshotContent returns the world file of a snapshot. A streamed one is encoded as it is written.
func snapshotContent(ctx context.Context, snapshot Snapshot) textfile.Content {
	if snapshot.encoder == nil {
		return textfile.Text(snapshot.World)
	}
	return func(out io.Writer) error { return snapshot.encoder.Encode(ctx, out) }
}

// sameFile reports whether two paths lead to the same existing file.
func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
