// Package save writes worlds to files and loads them again.
//
// A world file is versioned JSON with one entity on each line, and the same world always gives the
// same bytes. The file includes the schema, so it opens without the game. It also includes all the
// state that decides what happens next: systems, clocks, the random state and the next id.
//
// An empty world can also load plain JSON with no schema, and saves of Ark, Arche, Flecs and specs,
// and Bevy scenes.
package save

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/savefile"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/world"
)

// Write streams w to out as a world file, and holds w's lock until it is done. To keep a slow writer
// from stalling a game, write to a buffer first.
func Write(out io.Writer, w *world.World) error {
	ctx := context.Background()
	c := (*core.World)(w)
	return c.Do(ctx, func() error { return worldfile.Save(ctx, c, out) })
}

// WriteFile saves w to a file, gzipped if the name ends in .gz. After any failure, the file is
// either unchanged or complete.
func WriteFile(path string, w *world.World) error {
	return textfile.Replace(path, func(out io.Writer) error { return Write(out, w) })
}

// Load reads a saved world into w, which must not have had any entity yet. It detects the format
// from the content. If in can seek, an unedited file from [Write] is streamed rather than held in
// memory.
//
// The file's values are converted to the Go types that w has registered, provided that no data would
// be lost. Go systems in w get their enabled state and timers from the file. An error gives the line
// and column, and leaves w unchanged.
func Load(w *world.World, in io.Reader) error { return savefile.Load((*core.World)(w), in) }

// LoadFile is [Load] from a file.
func LoadFile(w *world.World, path string) error {
	_, err := savefile.LoadFile((*core.World)(w), path, gamesave.Options{})
	return err
}
