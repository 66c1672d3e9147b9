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

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/world"
)

// Write writes w to out as it encodes it, holding w's lock. To keep a slow
// writer from holding up a game, write to a buffer first.
func Write(out io.Writer, w *world.World) error {
	ctx, c := context.Background(), (*core.World)(w)
	return c.Do(ctx, func() error { return worldfile.Save(ctx, c, out) })
}

// WriteFile saves w to a file, gzipped if the name ends in .gz. Whatever goes
// wrong, the file is either as it was or complete.
func WriteFile(path string, w *world.World) error {
	return textfile.Replace(path, func(out io.Writer) error { return Write(out, w) })
}

// Load reads a saved world into w, which must not have had any entity yet. It
// tells the format from the content. A file as [Write] left it is not held in
// memory, provided that in can seek.
//
// Components that w has registered take their data from the file if nothing
// would be lost, and its Go systems take their toggles and clocks. On an error,
// which names the line and column, w is unchanged.
func Load(w *world.World, in io.Reader) error { return savefile.Load((*core.World)(w), in) }

// LoadFile is [Load] from a file.
func LoadFile(w *world.World, path string) error { return savefile.LoadFile((*core.World)(w), path) }
