// Package recfile reads and writes recordings, the files whose names end in .ecsrec.
// docs/recordings.md is the specification.
//
// A recording is gzipped text: a header, a world file, the events that follow that world, and an
// end marker. A [Writer] makes one from a feed, and a [Copy] from a world's history. [Open] checks
// and indexes a file, which package recording then replays.
package recfile

import (
	"path/filepath"
	"strings"
)

// Extension ends the name of a recording.
const Extension = ".ecsrec"

const (
	formatName = "ecsctl-recording"
	// version is the newest version of the format, which is the one that is written.
	version = 1

	// worldEnd is the last line of the starting world.
	worldEnd = "}\n"
	// endMarker is the last line of a recording that was finished.
	endMarker = `{"end":true}` + "\n"
)

// Header is the first line of a recording.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Notes
}

// Notes is what a header says about the recorded game.
type Notes struct {
	// Unrecorded names the components whose changes the events may lack.
	Unrecorded []string `json:"unrecorded,omitempty"`
	// Stops has the ticks in which the game paused by itself, as at a breakpoint.
	Stops []int64 `json:"stops,omitempty"`
}

// HasExtension reports whether path is named like a recording.
func HasExtension(path string) bool { return strings.EqualFold(filepath.Ext(path), Extension) }
