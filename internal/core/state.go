package core

import (
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// State is a summary of where a world stands.
type State struct {
	// Backend names the storage, for the info command.
	Backend string
	// Durable is set if the world is in a database, whose address is then in Database.
	Durable  bool
	Database string
	// PausedClock says what a pause stops, in a world without [capability.StopSystems].
	PausedClock string
	// Language is the export format that the game itself is written in, such as "ts", if that is known.
	Language string

	Paused bool
	// Next is the system that would run next.
	Next string
	// Version changes with every commit that changes something, and on pause and resume.
	Version uint64
	// Stop is the reason for the pause, if the world stopped by itself and has not moved since.
	Stop *Stop
	// Stops counts the stops so far.
	Stops uint64
	// Paced is set once the game has called Tick. The world's rate then has no effect.
	Paced bool
	// HistoryLimit is the game's own bound on history, in bytes.
	HistoryLimit int
}

// State returns where the world stands.
func (w *World) State() State {
	traits := w.store.Backend.Traits()
	state := State{
		Backend:      traits.Name,
		Durable:      w.store.Durable != nil,
		Database:     traits.Database,
		PausedClock:  traits.PausedClock,
		Language:     traits.Language,
		Paused:       w.Paused(),
		Version:      w.version,
		Stop:         w.stop,
		Stops:        w.stopCount,
		Paced:        w.pacedByGame,
		HistoryLimit: w.historyLimit,
	}
	next := w.nextSystem()
	if g := w.hostedGame(); g != nil {
		state.Next = g.nextCall(next)
	} else if next != nil {
		state.Next = next.Name
	}
	return state
}

// Capabilities returns what the world can do. It needs no lock.
func (w *World) Capabilities() *capability.Set { return w.store.Capabilities() }

// Clock returns the world's present position in time.
func (w *World) Clock() journal.Clock { return w.store.Meta.Clock }

// Definitions returns the world's present functions, procedures and prefabs.
func (w *World) Definitions() *journal.Definitions { return w.store.Meta.Definitions }
