package sqldb

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ecsctl/ecsctl/internal/database"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// Import stores the world file that in holds, in one transaction. With replace,
// it takes the place of a world that is there. Other tables are left alone.
func Import(ctx context.Context, target string, in io.Reader, replace bool) error {
	how := intent{create: true, refuse: !replace, replace: replace}
	if dialectOf(target) == sqlite && database.Check(target) == nil && missing(target) {
		// If there can be no folder, SQLite says why there can be no file.
		if dir, err := os.MkdirTemp(filepath.Dir(target), ".ecsctl"); err == nil {
			defer os.RemoveAll(dir)
			return importBeside(ctx, filepath.Join(dir, "world"), target, in, how)
		}
	}
	return importInto(ctx, target, in, how)
}

func importInto(ctx context.Context, target string, in io.Reader, how intent) error {
	db, err := open(ctx, target, how, nil, func(w *world.World) error { return save.Load(w, in) })
	if err != nil {
		return err
	}
	return db.Close()
}

// importBeside makes a SQLite file as a draft, so that a failure leaves nothing at target to remove.
func importBeside(ctx context.Context, draft, target string, in io.Reader, how intent) error {
	if err := importInto(ctx, draft, in, intent{create: true, label: target}); err != nil {
		return err
	}
	// A log beside the draft has part of it, and one beside the target would be played into it.
	if missing(draft+"-wal") && missing(target+"-wal") && missing(target+"-journal") && os.Link(draft, target) == nil {
		return nil
	}
	// Or else another process has made the target meanwhile, or the disk has no links.
	db, err := open(ctx, draft, intent{label: target}, nil, nil)
	if err != nil {
		return err
	}
	defer db.Close()
	return database.Pipe(func(out io.Writer) error { return save.Write(out, db.world) }, func(in io.Reader) error { return importInto(ctx, target, in, how) })
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
