package sqldb

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// Import reads a world file from in and stores it in the target, in one transaction. If replace
// is set, the world replaces one that is already there. Other programs' tables are left alone.
//
// If in can seek, and the file is as [save.Write] wrote it, the file is not held in memory.
func Import(ctx context.Context, target string, in io.Reader, replace bool) error {
	return saveDriver{}.Import(ctx, target, replayable(in), replace)
}

// replayable returns content that writes all of in each time it is called. It rewinds in if it
// can, and buffers it otherwise.
func replayable(in io.Reader) textfile.Content {
	if seeker, ok := in.(io.Seeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			return func(out io.Writer) error {
				if _, err := seeker.Seek(start, io.SeekStart); err != nil {
					return err
				}
				_, err := io.Copy(out, in)
				return err
			}
		}
	}
	readAll := sync.OnceValues(func() ([]byte, error) { return io.ReadAll(in) })
	return func(out io.Writer) error {
		data, err := readAll()
		if err != nil {
			return err
		}
		_, err = out.Write(data)
		return err
	}
}

// importInto streams the world file into the target if it can, and loads the file whole otherwise.
func importInto(ctx context.Context, target string, content textfile.Content, opts openOptions) error {
	if done, err := importStreaming(ctx, target, content, opts); done {
		return err
	}
	db, err := open(ctx, target, opts, nil, func(w *world.World) error {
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

// importViaTempFile builds a new SQLite file at temp and then links it to target, so that a
// failed import leaves nothing at target.
func importViaTempFile(ctx context.Context, temp, target string, content textfile.Content, opts openOptions) error {
	if err := importInto(ctx, temp, content, openOptions{create: true, label: target}); err != nil {
		return err
	}
	// A log beside temp holds part of the data, and SQLite would replay a stale log beside target
	// into the new file.
	noLogs := isMissing(temp+"-wal") && isMissing(target+"-wal") && isMissing(target+"-journal")
	if noLogs {
		if err := os.Link(temp, target); err == nil {
			return nil
		}
	}
	// There is a log, another process has created the target, or the file system has no hard links.
	return importInto(ctx, target, content, opts)
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
