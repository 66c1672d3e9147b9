package core

import (
	"context"
	"errors"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// ErrSchemaChanged is in the error of a transaction during which an engine changed a component's
// type. The transaction changed nothing, and may succeed if it is tried again.
var ErrSchemaChanged = errors.New("the game changed a component's type while the command ran; try again")

// Scheduler is what a [Control] in another package needs of its world: the order of systems, script
// systems and breakpoints. The caller holds the world's lock.
type Scheduler struct{ w *World }

// NewControlled returns a world over b whose lock and time belong to control.
func NewControlled(b backend.Backend, control Control) (*World, Scheduler) {
	w := New(DefaultOptions())
	w.store = journal.NewStore(b)
	w.control = control
	w.pacedByGame = true
	return w, Scheduler{w}
}

// Release releases the world's lock without calling its control.
func (s Scheduler) Release() { s.w.release() }

// Meta returns the world's clock and systems.
func (s Scheduler) Meta() journal.Meta { return s.w.store.Meta }

// NoteChange tells clients that the data may have changed, although no entry says so.
func (s Scheduler) NoteChange() { s.w.version++ }

// Recorded returns the components whose changes someone wants a history of.
func (s Scheduler) Recorded() (components []string, all bool) {
	if len(s.w.subscribers) > 0 {
		return nil, true
	}
	if s.w.debugger == nil {
		return nil, false
	}
	return s.w.debugger.Recorded()
}

// HasBreakpoints reports whether any system run could stop the world.
func (s Scheduler) HasBreakpoints() bool { return s.w.hasBreakpoints() }

// Stops counts the times that the world has stopped by itself.
func (s Scheduler) Stops() uint64 { return s.w.stopCount }

// ClearStop forgets why the world stopped, because time is about to move.
func (s Scheduler) ClearStop() { s.w.stop = nil }

// Next returns the system whose turn is next in this tick, or nil.
func (s Scheduler) Next() *journal.System { return s.w.nextSystem() }

// Announce records that the game has moved, and now waits in front of a system. Given "", the next
// system is again taken from the running order.
func (s Scheduler) Announce(system string) {
	s.w.announced = system
	s.w.stoppedBefore = ""
}

// Announced returns the system that Announce was last given.
func (s Scheduler) Announced() string { return s.w.announced }

// BreaksBefore returns the systems that have a breakpoint in front of them.
func (s Scheduler) BreaksBefore() []string {
	if s.w.debugger == nil {
		return nil
	}
	return s.w.debugger.BreaksBefore()
}

// SystemToStep returns the system that a user means by name. Given no name it returns nil, after
// checking that there is some system to run.
func (s Scheduler) SystemToStep(name string) (*journal.System, error) { return s.w.systemToStep(name) }

// StopsBefore stops the world if there is a breakpoint in front of sys, and reports whether it did.
func (s Scheduler) StopsBefore(sys *journal.System) bool { return s.w.stopsBefore(sys, byTickCommand) }

// Mover says who moves time, which decides who hears of a script system's failure.
type Mover = trigger

// The movers of time.
const (
	GameLoop    = byGameLoop
	TickCommand = byTickCommand
	StepCommand = byStepCommand
)

// RunNextScript gives the next system its turn, which must be a script system. The entry is nil if
// a breakpoint or a failure stopped the world in front of it.
func (s Scheduler) RunNextScript(ctx context.Context, by Mover) (*journal.Entry, error) {
	done, err := s.w.advance(ctx, by)
	return done.entry, err
}

// StepScript runs a script system out of turn.
func (s Scheduler) StepScript(ctx context.Context, sys *journal.System) (*journal.Entry, error) {
	return s.w.stepOutOfTurn(ctx, sys)
}

// EndTurn moves the clock m past one of the engine's systems, or past none if system is "". If the
// engine's tick has ended, so does the world's, once the script systems that are due have run.
func (s Scheduler) EndTurn(m *journal.Meta, system string, dt float64, tickEnded bool) {
	w := s.w
	if dt > 0 {
		w.gameDT = dt
	}
	if system != "" {
		m.LastSystem = system
		m.DT = w.gameDT
	}
	for tickEnded {
		next := w.nextDue(m, m.LastSystem, w.gameDT)
		if next == nil {
			completeTick(m, w.gameDT)
		}
		if next == nil || !next.External {
			return
		}
		m.LastSystem = next.Name // The engine skipped it.
		m.DT = w.gameDT
	}
}

// NoteRun adds a run of one of the engine's systems to its statistics.
func (s Scheduler) NoteRun(system string, took time.Duration, entry *journal.Entry) {
	s.w.statsOf(system).addRun(took, nil, entry)
}
