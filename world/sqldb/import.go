package sqldb

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/ecsctl/ecsctl/internal/format/database"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// Import stores the world file that in holds, in one transaction. With replace,
// it takes the place of a world that is there. Other tables are left alone.
// A file as [save.Write] left it is not held in memory, provided that in can seek.
func Import(ctx context.Context, target string, in io.Reader, replace bool) error {
	return saveDriver{}.Import(ctx, target, rereading(in), replace)
}

// rereading returns content that gives all of in each time.
func rereading(in io.Reader) textfile.Content {
	if seeker, ok := in.(io.Seeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			return func(out io.Writer) error {
				_, err := seeker.Seek(start, io.SeekStart)
				if err == nil {
					_, err = io.Copy(out, in)
				}
				return err
			}
		}
	}
	read := sync.OnceValues(func() ([]byte, error) { return io.ReadAll(in) })
	return func(out io.Writer) error {
		data, err := read()
		if err == nil {
			_, err = out.Write(data)
		}
		return err
	}
}

func (saveDriver) Import(ctx context.Context, target string, content textfile.Content, replace bool) error {
	how := intent{create: true, refuse: !replace, replace: replace}
	if dialectOf(target) == sqlite && database.Check(target) == nil && missing(target) {
		// If there can be no folder, SQLite says why there can be no file.
		if dir, err := os.MkdirTemp(filepath.Dir(target), ".ecsctl"); err == nil {
			defer os.RemoveAll(dir)
			return importBeside(ctx, filepath.Join(dir, "world"), target, content, how)
		}
	}
	return importInto(ctx, target, content, how)
}

func importInto(ctx context.Context, target string, content textfile.Content, how intent) error {
	if done, err := stream(ctx, target, content, how); done {
		return err
	}
	db, err := open(ctx, target, how, nil, func(w *world.World) error {
		var text bytes.Buffer
		if err := content(&text); err != nil {
			return err
		}
		return save.Load(w, bytes.NewReader(text.Bytes()))
	})
	if err != nil {
		return err
	}
	return db.Close()
}

// importBeside makes a SQLite file as a draft, so that a failure leaves nothing at target to remove.
func importBeside(ctx context.Context, draft, target string, content textfile.Content, how intent) error {
	if err := importInto(ctx, draft, content, intent{create: true, label: target}); err != nil {
		return err
	}
	// A log beside the draft has part of it, and one beside the target would be played into it.
	if missing(draft+"-wal") && missing(target+"-wal") && missing(target+"-journal") && os.Link(draft, target) == nil {
		return nil
	}
	// Or else another process has made the target meanwhile, or the disk has no links.
	return importInto(ctx, target, content, how)
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
