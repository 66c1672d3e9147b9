package core

import (
	"context"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// FrameHooks is what an external game's main loop calls, so that the world can pause and
// step it. The methods take the world's lock themselves.
type FrameHooks interface {
	// EndFrame finishes what the last frame left of its tick. Clients may enter after it.
	EndFrame()
	// BeginFrame reports whether time moves in the frame that starts now.
	BeginFrame(dt time.Duration) bool
	// Enter reports whether the named system may run now. If so, the game runs it and calls Exit.
	Enter(name string, always bool) bool
	Exit()
	// Yield is called by a client that holds the lock, and releases the lock while fn runs.
	// The client must still call Unlock, even after an error.
	Yield(ctx context.Context, fn func()) error
}

// wholeFrame names the system that stands for a whole frame, in a game that names no systems.
const wholeFrame = "frame"

// frameState is where an external game stands in its loop.
//
// A tick is one pass through the systems. A system that the game does not call is skipped.
// One that it calls again, before the last has had its turn, runs within the same tick.
type frameState struct {
	// namesSystems is set once the game has named any system.
	namesSystems bool
	// startTick is the world's tick when this frame began.
	startTick int64
	// lastCalled is the system that the game last asked for in this frame.
	lastCalled string
	// running is set if time was still moving after that call.
	running bool
	// anyRan is set once a system has had its turn in this frame.
	anyRan bool
	// current is the system run in progress. Its sys is nil between runs.
	current systemRun
	// depth counts the systems that are running nested inside current.
	depth int
}

// lockForGame takes the lock for the game's own loop, which always has access to its data.
func (g *externalGame) lockForGame() {
	g.w.acquire()
	g.accessible = true
	g.invalidate()
}

// EndFrame implements [FrameHooks].
func (g *externalGame) EndFrame() {
	g.lockForGame()
	defer g.unlock()
	g.endWholeFrame()
	meta := &g.w.store.Meta
	tickUnfinished := meta.LastSystem != "" || meta.Tick == g.frame.startTick
	if g.frame.running && tickUnfinished {
		g.advanceTo(nil)
	}
}

// endWholeFrame stands in for the Exit that a game with no named systems never calls.
func (g *externalGame) endWholeFrame() {
	if g.frame.current.sys != nil && !g.frame.namesSystems {
		g.endRun()
	}
}

// BeginFrame implements [FrameHooks].
func (g *externalGame) BeginFrame(dt time.Duration) bool {
	w := g.w
	w.acquire()
	defer g.unlock()
	g.accessible = true
	w.setGameDT(dt)
	g.frame.startTick = w.store.Meta.Tick
	g.frame.lastCalled = ""
	g.frame.running = false
	g.frame.anyRan = false

	if !g.timeMoves() && slices.ContainsFunc(w.store.Meta.Systems, isAlwaysScript) {
		ctx := context.Background()
		if g.catchUp(ctx, nil) == nil {
			_ = w.runAlwaysSystems(ctx, w.gameDT) // A script's failure is not the game's concern.
		}
	}
	if !g.frame.namesSystems {
		return g.beginRun(wholeFrame, false)
	}
	return g.timeMoves() || g.request != nil
}

func isAlwaysScript(sys *journal.System) bool { return sys.Always && sys.Script != nil }

// Enter implements [FrameHooks].
func (g *externalGame) Enter(name string, always bool) bool {
	g.lockForGame()
	defer g.unlock()
	if !g.frame.namesSystems {
		g.dropWholeFrame()
	}
	if g.frame.current.sys == nil {
		return g.beginRun(name, always)
	}

	// A nested system counts as a part of the one that called it.
	heldByPause := g.frame.current.cause == journal.ByAlways && !always
	if g.w.store.Meta.Disabled[name] || heldByPause {
		return false
	}
	g.frame.depth++
	return true
}

// dropWholeFrame removes the stand-in system, now that the game has named a real one.
func (g *externalGame) dropWholeFrame() {
	g.frame.namesSystems = true
	g.frame.current = systemRun{}
	g.frame.lastCalled = ""
	meta := &g.w.store.Meta
	if i := meta.Index(wholeFrame); i >= 0 && meta.Systems[i].External {
		meta.Drop(wholeFrame)
	}
}

// Exit implements [FrameHooks].
func (g *externalGame) Exit() {
	g.lockForGame()
	defer g.unlock()
	if g.frame.depth > 0 {
		g.frame.depth--
	} else if g.frame.current.sys != nil {
		g.endRun()
	}
}

// advanceTo brings the tick up to the turn of sys or, given nil, to its end. On the way it
// runs script systems and skips the game's own. It reports whether time still moves.
func (g *externalGame) advanceTo(sys *journal.System) bool {
	w := g.w
	for tick := w.store.Meta.Tick; g.timeMoves() && w.store.Meta.Tick == tick; {
		switch next := w.nextSystem(); {
		case next == nil:
			g.moveClock(func(m *journal.Meta) { completeTick(m, w.tickLength()) })
		case next == sys:
			return true
		case next.External:
			g.skip(next)
		default:
			g.runNextScript()
		}
	}
	return g.timeMoves()
}

// skip ends the turn of sys without running it.
func (g *externalGame) skip(sys *journal.System) {
	g.moveClock(func(m *journal.Meta) { g.w.advanceClock(m, sys, g.w.tickLength()) })
}

// moveClock changes the clock without running a system. It records the change if a client could
// later ask about it.
func (g *externalGame) moveClock(move func(*journal.Meta)) {
	if g.w.clientCount == 0 && len(g.shadow) == 0 {
		g.w.history.Clear()
		move(&g.w.store.Meta)
	} else {
		_, err := g.capture(context.Background(), journal.Author{Cause: journal.ByTick}, nil, journal.CoversAll, move)
		if err != nil {
			move(&g.w.store.Meta)
		}
	}
	g.compared = false
	g.checkRequest(nil, nil)
}

// runNextScript runs the script system whose turn is next. If it cannot run, it is
// skipped, because it must not hold the game up.
func (g *externalGame) runNextScript() {
	w := g.w
	ctx := context.Background()
	before := w.store.Meta.Clock
	var done progress
	stopped := false

	err := g.catchUp(ctx, nil)
	if err == nil && g.timeMoves() {
		stops := w.stopCount
		done, err = w.advance(ctx, g.trigger())
		stopped = w.stopCount != stops
	}
	g.checkRequest(done.entry, err)

	if !stopped && w.store.Meta.Clock == before && g.timeMoves() {
		g.skip(w.nextSystem())
	}
}
