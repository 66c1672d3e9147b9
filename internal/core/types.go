package core

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Holder identifies who keeps a world paused.
type Holder uint64

// The holders that are not clients.
const (
	Game Holder = iota
	// Clients holds a pause for as long as any client that may write is attached.
	Clients
	// FirstClient is the lowest holder that a client can be.
	FirstClient
)

// Debugger is the interpreter, as the world sees it. It is called under the lock.
type Debugger interface {
	// RunScript runs a script system. Two can run at once if both are parallel.
	RunScript(tx *journal.Tx, sys *journal.System) error
	// HasBreakpoints reports whether any breakpoint is set. History is then on, and ticks are sequential.
	HasBreakpoints() bool
	// Recorded returns the components that a foreign game must record while it runs freely.
	// It may include names that are none, such as "" for being alive.
	Recorded() (components []string, all bool)
	// Before may stop the world before a system's turn.
	Before(sys *journal.System, tick int64) *Stop
	// After sees each entry once it is committed, and may stop the world.
	After(tx *journal.Tx, e *journal.Entry) *Stop
}

// Stop is why a world paused by itself.
type Stop struct {
	Holder  Holder
	Break   int // the breakpoint's number; 0 for a failure
	System  string
	Entity  schema.Entity
	Message string
	Err     error // the failure
}

// Failure is the error of a system run.
type Failure struct {
	System string
	Err    error
}

func (f *Failure) Error() string { return "system " + names.Quote(f.System) + ": " + f.Err.Error() }

// Unwrap returns the system's own error.
func (f *Failure) Unwrap() error { return f.Err }

// State is a world's condition.
type State struct {
	Backend  string
	External bool
	Durable  bool // it is in a database
	// Database is the address of that one.
	Database string
	// Sampled is set for a game in another process: its ticks are samples, and a pause stops only its virtual time.
	Sampled bool
	// Refuses is that of [backend.Traits].
	Refuses map[string]string
	Paused  bool
	Next    string // the system that would run next
	// Version changes with every commit that changed anything, and on pause and resume.
	Version uint64
	// Stop is the reason for the current pause, if the world stopped by itself and has not moved since.
	Stop *Stop
	// Stops counts the stops so far.
	Stops uint64
	// Paced is set once the game has called Tick, which makes the rate moot.
	Paced bool
	// HistoryLimit is the game's own bound on history.
	HistoryLimit int
}

// Stats describes the recent runs of one system.
type Stats struct {
	Runs        int64
	Touched     int // entities changed by its last recorded run
	Mean, Worst time.Duration
	Failure     error // from its last run
}
