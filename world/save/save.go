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
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/world"
)

// Write writes w to out as it encodes it, holding w's lock. To keep a slow
// writer from holding up a game, write to a buffer first.
func Write(out io.Writer, w *world.World) error {
	ctx, c := context.Background(), control.Of(w)
	return control.Do(ctx, c, func() error { return c.Save(ctx, out) })
}

// WriteFile saves w to a file, gzipped if the name ends in .gz. Whatever goes
// wrong, the file is either as it was or complete.
func WriteFile(path string, w *world.World) error {
	return textfile.Replace(path, func(out io.Writer) error { return Write(out, w) })
}
