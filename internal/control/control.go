// Package control is how the interpreter, world files and the feed work a
// world from inside, without package world exporting any of it.
package control

import (
	"context"
	"io"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Of returns the controls of a *world.World. Package world sets it.
var Of func(world any) World

// World is the controls of one world. Every method but Lock and Drive needs the lock.
type World interface {
	Lock(ctx context.Context) error
	// Hold is Lock for all but View, Edit and moving time. It never waits for a foreign game.
	Hold()
	// TryHold is Hold for as long as ctx lasts.
	TryHold(ctx context.Context) error
	Unlock()

	// View reads the world.
	View(ctx context.Context, fn func(*journal.Tx) error) error
	// Edit applies fn whole or not at all, and records old and new values.
	Edit(ctx context.Context, author journal.Author, fn func(*journal.Tx) error) (*journal.Entry, error)
	// Save writes a world file as it encodes it.
	Save(ctx context.Context, out io.Writer) error
	// Fill is Edit for loading a world: it keeps no copy of the new values, and history starts after it.
	Fill(ctx context.Context, fn func(*journal.Tx) error) error
	State() State
	History() *journal.History
	// Origin returns the file that the world was loaded from, or nil.
	Origin() Origin
	SetOrigin(Origin)
	// Stats describes the recent runs of a system.
	Stats(system string) Stats

	// Pause stops time until Resume, or until every holder has been released.
	Pause(holder Holder)
	Resume()
	// Settle passes a Pause or Resume on to a sampled game now. Unlock does too, but cannot report.
	Settle(ctx context.Context) error
	// Attach notes that a client has come. History is on while any is attached.
	// Only one that may write has a failing system pause the world.
	Attach(holder Holder, mayWrite bool)
	// Detach notes that a client has gone. Its hold on a pause passes to the game, or ends.
	Detach(holder Holder, handOver bool)

	// Step runs the named system out of turn or, given no name, the next one due.
	// The entry is nil if a breakpoint or the end of the tick came first.
	Step(ctx context.Context, system string) (*journal.Entry, error)
	// FinishTick runs the rest of the tick, unless a breakpoint comes first.
	FinishTick(ctx context.Context) error
	// TakeBack reverts history from entry i on.
	TakeBack(ctx context.Context, i int) (*journal.Entry, error)
	// Drive ticks the world at its rate until ctx ends. With idle, the systems
	// that always run do so during a pause too. report gets what the game would.
	Drive(ctx context.Context, idle bool, report func(error))

	// Debugger returns the world's debugger, or nil.
	Debugger() Debugger
	SetDebugger(Debugger)
	// Follow calls fn, under the lock, with each entry from now on, recorded with
	// its new values, until fn returns false or stop is called with the lock held.
	Follow(fn func(*journal.Entry) bool) (stop func())
}

// Do calls fn with the lock of w held.
func Do(ctx context.Context, w World, fn func() error) error {
	if err := w.Lock(ctx); err != nil {
		return err
	}
	defer w.Unlock()
	return fn()
}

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
	// Breaking reports whether any breakpoint is set. History is then on, and ticks are sequential.
	Breaking() bool
	// Follows returns the components that a foreign game must record while it runs freely.
	// It may include names that are none, such as "" for being alive.
	Follows() (components []string, all bool)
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
	Backend string
	Foreign bool
	Durable bool // it is in a database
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
