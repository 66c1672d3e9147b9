package journal

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// System is the definition of a system.
type System struct {
	Name string
	// Reads and Writes name the components that the system uses. No name is in both.
	Reads, Writes []string
	// Declared makes touching any other component an error.
	Declared bool
	// Every is the interval between runs. With the zero value, the system runs in every tick.
	Every Interval
	// Always makes the system run even while the world is paused.
	Always bool
	// Parallel lets the system run at the same time as others that it does not conflict with.
	Parallel bool

	// At most one of Run, Script and External is set. If none is, this is a Go system that is known
	// only from a file.
	Run    func(*Tx) error
	Script *Script
	// External marks a function that an external game calls from its own loop, after asking the
	// world for permission.
	External bool
	// Source is "FILE:LINE" for a Go system whose place is known, and otherwise "".
	Source string
	// Schedule names the part of an engine's frame in which the system runs, if the engine has such parts.
	Schedule string
	// Builtin marks a system of the game's engine. Listings leave it out, and a step runs past it.
	Builtin bool
}

// Native reports whether the system is part of the running game, rather than a script or a name
// from a file.
func (s *System) Native() bool { return s.Run != nil || s.External }

// Script is the source of a system written in the command language.
type Script struct {
	Source string         // the whole system command
	Vars   *schema.Object // the outer variables that it captured
	File   string         // where it was written, for errors
	Line   int
}

// Interval is a length of time or a number of ticks. The zero value means no interval.
type Interval struct {
	Duration time.Duration
	Ticks    int64
}

func (i Interval) String() string {
	if i.Ticks > 0 {
		return names.Count(i.Ticks, "tick")
	}
	return i.Duration.String()
}
