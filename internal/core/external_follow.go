package core

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file follows an external game's frames, so that a tick which stops halfway goes on from the
// same place. A tick can stop in two ways.
//
// A replay lets the frame run out with its remaining systems skipped, so the game keeps drawing.
// A later frame then skips what has already run. That is right only if the later frame comes to the
// same remaining calls, so one frame that runs nothing checks this first.
//
// A hold keeps the game inside its call of the next system. It is right for any frame, but the game
// draws nothing meanwhile. It is used unless the game's frames have proved regular: see [follower.hold].

const (
	// maxSkippedCalls is how many calls one frame may skip before it counts as an endless loop.
	maxSkippedCalls = 1 << 17
	// maxFrameCalls bounds the calls that are remembered, for a game that never ends its frame.
	maxFrameCalls = 4 * maxSkippedCalls
	// guardDelay is how long idle frames must stay empty before a game that used to fill them counts as guarded.
	guardDelay = time.Second
)

// phase says what the current frame does with the systems that the game calls.
type phase uint8

const (
	// phaseLive runs them, as a tick.
	phaseLive phase = iota
	// phaseStopped skips them, and notes them as what remains of the tick.
	phaseStopped
	// phaseIdle skips them, and shows what the game's frame looks like during a pause.
	phaseIdle
	// phaseIgnored skips them, and shows nothing.
	phaseIgnored
	// phaseAbandoned is the rest of a held frame after a rewind. It skips even the Always systems.
	phaseAbandoned
	// phaseSeeking skips them up to the place where the tick stopped.
	phaseSeeking
)

// resumeMode says how a later frame finds the place where a tick stopped.
type resumeMode uint8

const (
	// resumeAtStart is for a tick in which none of the game's systems has run.
	resumeAtStart resumeMode = iota
	// resumeUnchecked waits for an idle frame, which shows whether a replay can work.
	resumeUnchecked
	// resumeAtCall goes on from the first remaining call.
	resumeAtCall
	// resumeByCount goes on after a number of calls. It follows a rewind, which leaves no more than that.
	resumeByCount
	// resumeByName runs the remaining systems wherever the game calls them. It is the best guess for
	// a frame that cannot be followed.
	resumeByName
)

// follower tracks the calls of an external game's systems, apart from nested ones.
type follower struct {
	phase phase
	// calls lists the calls of this frame, and those from skippedFrom on were skipped.
	calls       []string
	skippedFrom int
	// calledOrdinary is set if this frame has called a system that stops during a pause.
	calledOrdinary bool

	// turns lists the calls that have had their turn in this tick, and lastTurns those of the last tick.
	turns, lastTurns []string
	// tickOver is set if the game's part of the tick is over, so that only scripts can remain.
	tickOver bool

	resume resumeMode
	// prefix and remaining are the calls before and after the place where the tick stopped.
	prefix, remaining []string
	// resumeCount is the number of calls to skip, for resumeByCount.
	resumeCount int
	// mayDiverge is set if the remaining calls may rightly change, as they may after an edit.
	mayDiverge bool
	// lost explains why the frame cannot be followed, until the user has been told.
	lost string

	// held is the system that the game is held in front of, or "".
	held string
	// heldAloneSince is when the hold was first seen to have no client.
	heldAloneSince time.Time
	// prefersHolding is set if the game has asked to be held.
	prefersHolding bool
	// guarded is set if the game calls no ordinary system when BeginFrame returns false. Such a game
	// may have more code behind the same test, which a replay would run twice.
	guarded bool
	// fullIdleFrames counts the idle frames that did call one, and lastFullIdleFrame is when the last ended.
	fullIdleFrames    int
	lastFullIdleFrame time.Time
	// loops is set if the game repeats a call until the system has done its work, so that even an
	// idle frame would never end.
	loops bool
	// replayFailed is set once a frame could not be followed.
	replayFailed bool
	// irregularFor counts down from irregularTicks.
	irregularFor int
	// ticksSeen counts the ticks that have been followed, up to provingTicks.
	ticksSeen int
}

// beginFrame starts a frame, and reports whether the game should update in it. outOfTurn is set if a
// client is waiting for one system by name.
func (f *follower) beginFrame(timeMoves, outOfTurn bool) (update bool) {
	f.forgetCalls()
	switch {
	case outOfTurn:
		f.phase = phaseIgnored
		return true
	case f.loops && f.resume == resumeAtStart && !f.tickOver:
		f.phase = phaseLive
		return true
	case !timeMoves, f.resume == resumeUnchecked:
		f.phase = phaseIdle
		return false
	case f.resume == resumeAtStart:
		f.phase = phaseLive
		return true
	}
	f.phase = phaseSeeking
	// A replay must look like the idle frame that checked it, unless that frame made no calls.
	return f.resume != resumeAtCall || f.guarded
}

// forgetCalls forgets the calls of this frame.
func (f *follower) forgetCalls() {
	if f.phase == phaseLive && f.resume == resumeAtStart && !f.tickOver {
		f.turns = f.turns[:0]
	}
	f.calls = f.calls[:0]
	f.skippedFrom = 0
	f.calledOrdinary = false
}

// reaches reports whether a call of the named system is the next in the tick.
func (f *follower) reaches(name string) bool {
	if f.phase != phaseSeeking {
		return f.phase == phaseLive
	}
	switch f.resume {
	case resumeByCount:
		return len(f.calls) == f.resumeCount
	case resumeByName:
		return len(f.remaining) > 0 && name == f.remaining[0]
	}
	if f.guarded {
		// No idle frame could check this replay, so it must match call for call.
		return name == f.remaining[0] && slices.Equal(f.calls, f.prefix)
	}
	return name == f.remaining[0] && countOf(f.calls, name) == countOf(f.prefix, name)
}

func countOf(calls []string, name string) (n int) {
	for _, call := range calls {
		if call == name {
			n++
		}
	}
	return n
}

// takeTurn notes that the next call in the tick has had its turn.
func (f *follower) takeTurn(name string) {
	if len(f.turns) == maxFrameCalls {
		f.forgetCalls()
	}
	f.calls = append(f.calls, name)
	f.turns = append(f.turns, name)
	f.skippedFrom = len(f.calls)
	f.held = ""
	if f.resume == resumeByName {
		f.remaining = f.remaining[1:]
		return
	}
	f.phase = phaseLive
	f.resume = resumeAtStart
	f.remaining = nil
}

// skip notes a call that does not get a turn. If it was the next in the tick, the tick has stopped.
func (f *follower) skip(name string, ordinary, wasNext bool) {
	switch {
	case wasNext && f.phase == phaseLive:
		f.phase = phaseStopped
	case wasNext:
		f.phase = phaseIgnored
	}
	f.calls = append(f.calls, name)
	f.calledOrdinary = f.calledOrdinary || ordinary
	f.held = ""
}

// breakEndlessLoop makes the frame live again if it keeps calling systems that are being skipped.
// The game is then held. Nothing is lost if the loop is all that has been skipped.
func (f *follower) breakEndlessLoop(name string) {
	skipped := f.calls[f.skippedFrom:]
	if len(skipped) < maxSkippedCalls+2*len(f.lastTurns) {
		return
	}
	period := slices.Index(skipped[1:], skipped[0]) + 1
	onlyTheLoop := period > 0 && slices.Equal(skipped[period:], skipped[:len(skipped)-period])
	if onlyTheLoop && len(skipped)%period != 0 {
		return // The game is held when the loop comes round to its first call.
	}
	if !onlyTheLoop || f.resume != resumeAtStart {
		f.lost = fmt.Sprintf("it calls %s in a loop that does not end during a pause, "+
			"and the calls before that loop were skipped", name)
	}
	f.calls = f.calls[:f.skippedFrom]
	f.phase = phaseLive
	f.resume = resumeAtStart
	f.remaining = nil
	f.loops = true
}

// endFrame works out from the frame that has ended where the tick stands.
func (f *follower) endFrame(disabled map[string]bool) {
	switch f.phase {
	case phaseLive:
		f.tickOver = f.tickOver || len(f.calls) > 0
	case phaseStopped:
		if len(f.turns) > 0 {
			f.prefix = slices.Clone(f.calls[:f.skippedFrom])
			f.remaining = slices.Clone(f.calls[f.skippedFrom:])
			f.resume = resumeUnchecked
			f.mayDiverge = false
		}
	case phaseIdle:
		if f.learnFromIdleFrame() && f.resume == resumeUnchecked {
			f.checkReplay()
		}
	case phaseSeeking:
		wasToldToIdle := f.resume == resumeAtCall && !f.guarded
		if !wasToldToIdle || (f.learnFromIdleFrame() && f.calledOrdinary) {
			f.endSearch()
		}
	}

	followsNames := f.resume != resumeAtStart && f.resume != resumeByCount
	if followsNames && f.nextCall(disabled) == "" {
		f.turns = append(f.turns, f.remaining...)
		f.endGamePart()
	}

	// Whatever the game calls before its next frame begins is a tick of its own.
	f.phase = phaseIgnored
	f.forgetCalls()
	if f.resume == resumeAtStart && !f.tickOver {
		f.phase = phaseLive
	}
}

// learnFromIdleFrame updates guarded, and reports whether the frame was typical of the game. A game
// that usually calls its systems during a pause may now and then call none.
func (f *follower) learnFromIdleFrame() (typical bool) {
	if f.calledOrdinary {
		f.fullIdleFrames++
		f.lastFullIdleFrame = time.Now()
	} else if f.fullIdleFrames > 1 && time.Since(f.lastFullIdleFrame) < guardDelay {
		return false
	}
	f.guarded = !f.calledOrdinary
	return true
}

// checkReplay compares an idle frame with the frame in which the tick stopped.
func (f *follower) checkReplay() {
	split := len(f.calls) - len(f.remaining)
	samePrefix := len(f.calls) >= len(f.prefix) && slices.Equal(f.calls[:len(f.prefix)], f.prefix)
	f.resume = resumeAtCall
	switch {
	case f.mayDiverge && samePrefix && !f.guarded:
		f.remaining = slices.Clone(f.calls[len(f.prefix):])
	case split >= 0 && slices.Equal(f.calls[split:], f.remaining) && similar(f.calls[:split], f.prefix):
		f.prefix = slices.Clone(f.calls[:split])
	case !f.guarded:
		f.lose()
	}
	f.mayDiverge = true
}

// endSearch handles a frame that was to resume the tick, and has not done so to its end.
func (f *follower) endSearch() {
	switch {
	case f.resume == resumeByCount:
		f.endGamePart()
	case f.resume == resumeByName:
		if f.skippedFrom == 0 && len(f.remaining) > 0 {
			f.remaining = f.remaining[1:] // The game no longer calls this system.
		}
	case f.guarded:
		f.lose()
	default:
		f.checkReplay()
	}
}

// lose notes that the frame cannot be followed.
func (f *follower) lose() {
	f.lost = fmt.Sprintf("it had yet to call %s, and now calls %s", listCalls(f.remaining), listCalls(f.calls))
	f.resume = resumeByName
	f.replayFailed = true
}

func listCalls(calls []string) string {
	const maxListed = 12
	if len(calls) > maxListed {
		calls = append(calls[:maxListed:maxListed], "…")
	}
	return "[" + strings.Join(calls, ", ") + "]"
}

func (f *follower) endGamePart() {
	f.tickOver = true
	f.resume = resumeAtStart
	f.remaining = nil
}

// endTick compares the tick that has ended with the one before.
func (f *follower) endTick() {
	f.ticksSeen = min(f.ticksSeen+1, provingTicks)
	f.irregularFor = max(f.irregularFor-1, 0)
	if len(f.lastTurns) > 0 && !similar(f.turns, f.lastTurns) {
		f.irregularFor = irregularTicks
	}
	f.turns, f.lastTurns = f.lastTurns[:0], f.turns
	f.tickOver = false
	f.phase = phaseLive
}

// mayBeOver reports whether the frame is live, and has not shown yet whether it has more calls.
func (f *follower) mayBeOver() bool { return f.phase == phaseLive && f.held == "" && len(f.calls) > 0 }

// seemsOver reports whether this frame has made the same calls as the last tick did.
func (f *follower) seemsOver() bool {
	return f.mayBeOver() && slices.Equal(f.turns, f.lastTurns)
}

// nextCall returns the enabled system that a stopped tick goes on with, or "" if that is not known.
func (f *follower) nextCall(disabled map[string]bool) string {
	for _, name := range f.remaining {
		if !disabled[name] {
			return name
		}
	}
	return f.held
}

// noteEdit notes that a client has changed the game's data, which the game's calls may depend on.
func (f *follower) noteEdit() {
	f.mayDiverge = true
	if f.resume == resumeAtCall {
		f.resume = resumeUnchecked
	}
}

// rewind moves to the place after the given number of calls, in an earlier tick or in this one.
func (f *follower) rewind(calls int) {
	f.phase = phaseAbandoned
	f.resume = resumeAtStart
	if calls > 0 {
		f.resume = resumeByCount
	}
	f.resumeCount = calls
	f.turns = append(f.turns[:0], f.lastTurns[:min(calls, len(f.lastTurns))]...)
	f.remaining = nil
	f.tickOver = false
	f.held = ""
	f.lost = ""
}
