package core

import (
	"slices"
	"time"
)

// This file decides whether a tick that stops halfway holds the game inside its frame, or is replayed.

const (
	// provingTicks is how many ticks must have been seen before a game's frames count as regular.
	provingTicks = 20
	// irregularTicks is for how many ticks a game is held after two of its ticks were not [similar].
	// A single change, such as a new scene, is thus soon forgotten.
	irregularTicks = 600
	// holdTimeout is how long a hold lasts with no client. The game may need its loop in order to quit.
	holdTimeout = 5 * time.Second
)

// hold reports whether the game must wait in front of the named system, where the tick has stopped.
// outOfTurn is set if a client is waiting for a system by name, which only a moving frame can reach.
func (f *follower) hold(name string, clients int, outOfTurn bool) bool {
	if f.phase != phaseLive {
		return false
	}
	wasHeld := f.held != ""
	if !wasHeld || clients > 0 {
		f.heldAloneSince = time.Now()
	}
	f.held = name

	switch {
	case f.mustHold():
		return true
	case outOfTurn, time.Since(f.heldAloneSince) >= holdTimeout:
		return false
	case f.guarded, f.replayFailed, f.irregularFor > 0:
		return true
	case len(f.turns) == 0:
		return false
	case f.ticksSeen < provingTicks:
		// A new game that pauses itself is not held, since it may need its loop in order to resume.
		return wasHeld || clients > 0
	}
	return !f.repeatsLastTick(name)
}

// mustHold reports whether the game's frame can never be left to run out.
func (f *follower) mustHold() bool { return f.prefersHolding || f.loops }

// repeatsLastTick reports whether this tick, up to the next call, has made the same calls as the last.
func (f *follower) repeatsLastTick(next string) bool {
	n := len(f.turns)
	return n < len(f.lastTurns) && f.lastTurns[n] == next && slices.Equal(f.turns, f.lastTurns[:n])
}

// similar reports whether two lists of calls are equal, apart from one system that only one of them
// calls. A lone conditional system replays well. Several may share a condition that the first changes.
func similar(a, b []string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	return i == len(a) || (slices.Equal(a[i+1:], b[i:]) && !slices.Contains(b, a[i]))
}
