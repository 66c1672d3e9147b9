package core

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Debugger is the interpreter, as the world sees it. Its methods are called under the lock.
type Debugger interface {
	// RunScript runs a script system. Two can run at once if both are parallel.
	RunScript(tx *journal.Tx, sys *journal.System) error
	// HasBreakpoints reports whether any breakpoint is set. History is then on, and
	// systems run one at a time.
	HasBreakpoints() bool
	// BreaksBefore returns the systems that have a breakpoint in front of them.
	BreaksBefore() []string
	// Recorded returns the components whose changes an external game must record while it
	// runs freely. It may include names that are not components, such as "" for being alive.
	Recorded() (components []string, all bool)
	// ChargeRecording reports the time that an external game spent on recording those components.
	ChargeRecording(tick int64, took time.Duration)
	// ChargeCommit reports the time that the backend spent on committing a script system's run.
	ChargeCommit(script *journal.Script, took time.Duration)
	// Before is called before a system's turn. It returns a Stop to pause the world, or nil.
	Before(sys *journal.System, tick int64) *Stop
	// After is called with each committed entry. It returns a Stop to pause the world, or nil.
	After(tx *journal.Tx, e *journal.Entry) *Stop
}

// Debugger returns the world's debugger, or nil.
func (w *World) Debugger() Debugger { return w.debugger }

// SetDebugger lets the world run script systems and check breakpoints.
func (w *World) SetDebugger(d Debugger) { w.debugger = d }

func (w *World) hasBreakpoints() bool {
	return w.debugger != nil && w.debugger.HasBreakpoints()
}

// Stop describes the breakpoint or system failure that paused a world.
type Stop struct {
	Holder Holder
	// Break is the breakpoint's number, or 0 if a system failed.
	Break   int
	System  string
	Entity  schema.Entity
	Message string
	// Err is the system's failure, if it failed.
	Err error
}

// stopsBefore pauses the world if a breakpoint is set before sys, and reports whether it did. The
// next call for the same system ignores the breakpoint, so that the world can resume.
func (w *World) stopsBefore(sys *journal.System, initiator trigger) bool {
	if w.debugger != nil && initiator != byStepCommand && w.stoppedBefore != sys.Name {
		if stop := w.debugger.Before(sys, w.store.Meta.Tick+1); stop != nil {
			w.stoppedBefore = sys.Name
			w.halt(stop)
			return true
		}
	}
	w.stoppedBefore = ""
	return false
}

// stopOnFailure pauses the world just before a system that failed. The clients hold the pause.
func (w *World) stopOnFailure(sys *journal.System, err error) {
	if w.stop != nil {
		return // A client may not have seen the earlier reason yet.
	}
	w.halt(&Stop{Holder: Clients, System: sys.Name, Message: err.Error(), Err: err})
}
