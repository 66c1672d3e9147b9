// Package save writes worlds to files and loads them again.
//
// A file is versioned JSON with one entity a line, and the same world always
// gives the same bytes. It holds the schema, so it opens without the game, and
// all that decides what happens next: systems, clocks, random state and the next id.
//
// An empty world can also load plain JSON with no schema, and saves of the Ark ECS.
package save

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/textfile"
	"github.com/ecsctl/ecsctl/world"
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
