package engine

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// The interfaces in this file are optional. A session that has none of them is sampled: its
// history comes from pulling now and then, and each such sample counts as a tick.

// Pauser is a sampled session whose game has a pause of its own.
type Pauser interface {
	// Paused reports whether the game is paused, whoever did that.
	Paused(ctx context.Context) (bool, error)
	SetPaused(ctx context.Context, paused bool) error
}

// SampledStepper is a sampled session whose game can be asked to run one system. The driver takes a
// sample before and after, and credits the difference to that system.
type SampledStepper interface {
	// Step has the game run the named system or, given "", whichever it chooses.
	Step(ctx context.Context, system string) error
}

// Stepper is a session that sees each system run, and can hold its game between two.
//
// The game runs only during a call of Run. At all other times, from the opening of the session to
// its Close, no system runs. Its systems are marked External.
type Stepper interface {
	// Run lets the game run, and calls yield with one delta for each system run, in order. That
	// delta's cause is ByTick, or ByStep for [Plan.System], and it has the changes to the watched
	// data. What the game changes outside its systems comes in deltas with the cause ByGame. A
	// tick that does not end with a system run ends with a ByTick delta that names no system.
	//
	// Once yield returns false or ctx ends, Run holds the game at the next boundary between
	// systems, yields what has run until then, and returns nil. It calls yield on its own goroutine
	// or another, but never after it has returned. Any error ends the session, except
	// [ErrEnded], [ErrStillRunning] and a [RefusedError] for a step.
	Run(ctx context.Context, plan Plan, yield func(*Delta) bool) error
}

// QueueingStepper is a [Stepper] whose game cannot block. To hold the game it queues its systems, while
// the code around them runs on, so the driver holds it as seldom as it can:
//   - It gives each free run a [Plan.Guard].
//   - When it cancels a run with the cause [ErrBackgroundRead], Run may return [ErrStillRunning].
type QueueingStepper interface {
	Stepper
	// NotePause says that the game is held for a pause, which may be long.
	NotePause()
}

// ErrBackgroundRead is why a run is cancelled for a client that only reads, and can accept a game that moves.
var ErrBackgroundRead = errors.New("a background read is waiting")

// ErrStillRunning is returned by a [QueueingStepper] that has let its game run on. Until the next Run,
// which yields what has happened meanwhile, Pull may leave out changes to the structure and the watched data.
var ErrStillRunning = errors.New("the game is still running")

// ErrEnded is returned by [Stepper.Run] when there is nothing more to run, as at the end of a recording.
var ErrEnded = core.ErrEnded

// Plan says how a [Stepper] is to run.
type Plan struct {
	// Watch is the data to compare after each system.
	Watch Subscription
	// Lockstep makes the game wait for yield's answer before it runs another system. A session that
	// announces systems need wait only after a change, at the end of a tick, and where Before says.
	Lockstep bool
	// Guard, if it is not nil, limits Lockstep to the events that it matches.
	Guard plan.Guard
	// Before has the systems that a session must announce. See [Description.AnnouncesSystems].
	Before []string
	// Free is set if the world has been resumed. A replay then keeps to the recorded speed.
	Free bool
	// Disabled has the systems to skip.
	Disabled map[string]bool
	// System, if set, is a system to run once, out of turn and in place of the tick's own.
	System string
	// From, if set, is where the game must continue, because the world has gone back.
	From *Position
}

// Position is a boundary between two systems.
type Position struct {
	// Tick is the number of complete ticks.
	Tick int64
	// LastSystem is the engine's system that ran last, or "" between ticks.
	LastSystem string
	// Replayed is the index of a [Seeker]'s mark.
	Replayed int
}

// Seeker is a [Stepper] that replays a fixed series of deltas, and so can reach any point in time.
// Each of its deltas has a [Delta.Meta] that sets [journal.Clock.Replayed] to the index of its mark.
//
// Its world opens paused, and cannot be edited. Every plan has a From. Between two runs, the driver
// may go back to an earlier position with the same components, without telling the session.
//
// A keyframe is a copy of the world at one position, from which a replay can start. The start is one.
type Seeker interface {
	core.Archive
	// Marks describes the start, and then the world after each delta. The caller must not change it.
	Marks() []Mark
	// NextKeyframe returns the position at which the session wants its next keyframe, if any.
	NextKeyframe() (position int, ok bool)
	// AddKeyframe keeps the world that tx sees, which is at that position.
	AddKeyframe(tx *journal.Tx) error
	// Restart returns the delta that leads from any position to that of a keyframe.
	Restart(ctx context.Context, position int) (Delta, error)
	// Fork returns a second session, with the same marks and keyframes. It must be closed first.
	Fork() Session
}

// Mark describes one position of a [Seeker].
type Mark struct {
	// Tick is the number of complete ticks.
	Tick    int64
	MidTick bool
	// IsRun is set if the delta that leads here is a system run, and IsEdit if it is a user's edit.
	IsRun, IsEdit bool
}

// tickUnderWay is [journal.Clock.TickUnderWay] at the mark.
func (m Mark) tickUnderWay() int64 {
	if m.MidTick {
		return m.Tick + 1
	}
	return m.Tick
}
