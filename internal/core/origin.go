package core

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Origin is the file that a world was loaded from. Call Facts and IsWorldFile with the world's lock
// held, and the other methods without it.
//
// A file's text is passed as a function that writes it, so that it need not be held in memory.
type Origin interface {
	// Is reports whether path leads to the file.
	Is(path string) bool
	// IsWorldFile reports whether the file is in ecsctl's own format.
	IsWorldFile() bool
	// Facts says how the file was read.
	Facts() []Fact
	// Render returns the text that would store the world in the file's own format and
	// layout, or says why that format cannot hold it. worldFile is the world in ecsctl's format.
	Render(ctx context.Context, worldFile func(io.Writer) error) (text func(io.Writer) error, warnings []string, err error)
	// Write replaces the file, keeping its encoding. Unless forced, it refuses if the
	// file has changed on disk.
	Write(text func(io.Writer) error, force bool) error
}

// Fact is one line of the info command's output.
type Fact struct{ Name, Text string }

// Origin returns the file that the world was loaded from, or nil.
func (w *World) Origin() Origin { return w.origin }

// SetOrigin notes the file that the world was loaded from.
func (w *World) SetOrigin(origin Origin) { w.origin = origin }

// Rules completes the edit that a command has made in tx, as the game that owns the data would. It
// returns an error if the game would not allow the edit.
type Rules func(tx *journal.Tx) error

// SetRules gives the world the rules of the game whose save it holds.
func (w *World) SetRules(rules Rules) { w.rules = rules }

// ApplyRules runs the world's rules, if it has any.
func (w *World) ApplyRules(tx *journal.Tx) error {
	if w.rules == nil {
		return nil
	}
	return w.rules(tx)
}
