package core

import (
	"context"
	"io"
)

// Origin is the file that a world came from. Its methods are called without the lock, but for Facts and Ours.
type Origin interface {
	// Is reports whether path leads to the file.
	Is(path string) bool
	// IsWorldFile reports whether it is in ecsctl's own format.
	IsWorldFile() bool
	// Facts says how it was read.
	Facts() []Fact
	// Render returns the text that would put the world back in the file, as that
	// was laid out, or says why its format cannot hold the world. ours is the world in our own.
	Render(ctx context.Context, ours Content) (text Content, warnings []string, err error)
	// Write replaces the file, in its encoding. Unless forced, it refuses if the file has changed on disk.
	Write(text Content, force bool) error
}

// Fact is one line of info.
type Fact struct{ Name, Text string }

// Content writes a text, which need never be held whole.
type Content = func(io.Writer) error
