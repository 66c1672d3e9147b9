// Package save writes worlds to files and loads them again.
//
// A file is versioned JSON with one entity a line, and the same world always
// gives the same bytes. It holds the schema, so it opens without the game, and
// all that decides what happens next: systems, clocks, random state and the next id.
package save

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/journal"
	"github.com/ecsctl/ecsctl/internal/textfile"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/internal/format"
)

// Write writes w to out. It holds w's lock while it encodes, and not while it writes.
func Write(out io.Writer, w *world.World) error {
	ctx, c := context.Background(), control.Of(w)
	var text string
	err := control.Do(ctx, c, func() (err error) {
		text, err = c.Snapshot(ctx)
		return err
	})
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}

// WriteFile saves w to a file, gzipped if the name ends in .gz. Whatever goes
// wrong, the file is either as it was or complete.
func WriteFile(path string, w *world.World) error {
	return textfile.Replace(path, func(out io.Writer) error { return Write(out, w) })
}

// Load reads a saved world into w, which must not have had any entity yet.
//
// Components that w has registered take their data from the file if nothing
// would be lost, and its Go systems take their toggles and clocks. On an error,
// which names the line and column, w is unchanged.
func Load(w *world.World, in io.Reader) error {
	var data bytes.Buffer
	if _, err := data.ReadFrom(in); err != nil {
		return err
	}
	text, err := textfile.Decode(data.Bytes())
	if err != nil {
		return err
	}
	return load(w, text)
}

// LoadFile is [Load] from a file.
func LoadFile(w *world.World, path string) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	var placed *format.PositionError
	switch err := load(w, text); {
	case errors.As(err, &placed):
		return fmt.Errorf("%s:%w", path, err)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func load(w *world.World, text []byte) error {
	ctx, c := context.Background(), control.Of(w)
	return control.Do(ctx, c, func() error {
		_, err := c.Edit(ctx, journal.Author{Cause: journal.ByGame}, func(tx *journal.Tx) error { return format.Read(tx, text) })
		if err == nil {
			c.History().Clear() // time starts at the file's clock
		}
		return err
	})
}
