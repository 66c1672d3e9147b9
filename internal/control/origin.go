package control

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// Skim is save.LoadFile for judging a file: the *world.World gets its entities, but
// perhaps not their components. Package save sets it.
var Skim func(world any, path string) error

// Origin is the file that a world came from. Its methods are called without the lock, but for Facts and Ours.
type Origin interface {
	// Is reports whether path leads to the file.
	Is(path string) bool
	// Ours reports whether it is in ecsctl's own format.
	Ours() bool
	// Facts says how it was read.
	Facts() []Fact
	// Render returns the text that would put the world back in the file, as that
	// was laid out, or says why its format cannot hold the world. ours is the world in our own.
	Render(ctx context.Context, ours textfile.Content) (text textfile.Content, warnings []string, err error)
	// Write replaces the file, in its encoding. Unless forced, it refuses if the file has changed on disk.
	Write(text textfile.Content, force bool) error
}

// Fact is one line of info.
type Fact struct{ Name, Text string }
