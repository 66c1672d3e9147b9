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
	// EndFrame notes that the last frame is over. Clients may enter after it.
	EndFrame()
	// BeginFrame reports whether the game should update in the frame that starts now.
	BeginFrame(dt time.Duration) bool
	// Enter decides what the game does about a system that it is about to call.
	Enter(call SystemCall) Decision
	// CatchesPanic reports whether the game should recover from a panic in the running system,
	// and pass it to Exit.
	CatchesPanic() bool
	// Exit ends the running system. failure is nil unless the system panicked.
	Exit(failure error)
	// PreferHolding makes every stop within a tick hold the game inside its frame.
	PreferHolding()
	// TickRan reports whether the frame so far has been a tick, with none of its systems left to run.
	TickRan() bool
	// Swap calls replace, which points the backend at a new world of the game's. See [World.Swap].
	// locked is set if the caller holds the world's lock already.
	Swap(replace func(), locked bool)
	// Yield is called by a client that holds the lock, and releases the lock while fn runs.
	// The client must still call Unlock, even after an error.
	Yield(ctx context.Context, fn func()) error
}

// SystemCall describes a system that an external game is about to call.
type SystemCall struct {
	Name string
	// Always is set if the system also runs during a pause.
	Always bool
	// Code is the address of the system's Go function, or 0.
	Code uintptr
}

// Decision is the answer of [FrameHooks.Enter].
type Decision uint8

// The decisions.
const (
	// Skip tells the game to go on without running the system.
	Skip Decision = iota
	// Run tells the game to run the system, and then to call Exit.
	Run
	// Hold tells the game to let clients in for a moment, and then to call Enter again.
	Hold
)

// wholeFrame names the system that stands for a whole frame, in a game that names no systems.
const wholeFrame = "frame"

// frameState is where an external game stands in its loop. One tick is one frame of the game.
type frameState struct {
	follower
	// namesSystems is set once the game has named any system.
	namesSystems bool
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
	g.endFrame()
}

func (g *externalGame) endFrame() {
	if g.frame.current.sys != nil && !g.frame.namesSystems {
		g.endRun(nil) // A game that names no systems never calls Exit.
	}
	g.frame.endFrame(g.w.store.Meta.Disabled)
	g.finishTick()
}

// endFrameIfOver ends a frame that has made all its usual calls. A game that shares its own mutex
// can let a client in long before its next frame begins.
func (g *externalGame) endFrameIfOver() {
	f := &g.frame
	wholeFrameRan := f.current.sys != nil && !f.namesSystems
	if wholeFrameRan || (f.current.sys == nil && f.seemsOver()) {
		g.endFrame()
	}
}

// BeginFrame implements [FrameHooks].
func (g *externalGame) BeginFrame(dt time.Duration) bool {
	w := g.w
	w.acquire()
	defer g.unlock()
	g.accessible = true
	w.setGameDT(dt)
	g.finishTick()
	g.reviewAutoRecording()

	if g.timeMoves() {
		g.reportLostFrame()
	}
	if !g.timeMoves() && slices.ContainsFunc(w.store.Meta.Systems, isAlwaysScript) {
		ctx := context.Background()
		if g.catchUp(ctx, nil) == nil {
			_ = w.runAlwaysSystems(ctx, w.gameDT) // A script's failure is not the game's concern.
		}
	}

	update := g.frame.beginFrame(g.timeMoves(), g.awaitsNamedSystem())
	if !g.frame.namesSystems {
		return g.beginRun(SystemCall{Name: wholeFrame}) == Run
	}
	return update
}

func isAlwaysScript(sys *journal.System) bool { return sys.Always && sys.Script != nil }

// Enter implements [FrameHooks].
func (g *externalGame) Enter(call SystemCall) Decision {
	g.lockForGame()
	defer g.unlock()
	if !g.frame.namesSystems {
		g.dropWholeFrame()
	}
	if g.frame.current.sys == nil {
		return g.beginRun(call)
	}

	// A nested system counts as a part of the one that called it.
	heldByPause := g.frame.current.cause == journal.ByAlways && !call.Always
	if g.w.store.Meta.Disabled[call.Name] || heldByPause {
		return Skip
	}
	g.frame.depth++
	return Run
}

// dropWholeFrame removes the stand-in system, now that the game has named a real one.
func (g *externalGame) dropWholeFrame() {
	g.frame.namesSystems = true
	g.frame.current = systemRun{}
	g.frame.forgetCalls()
	meta := &g.w.store.Meta
	if i := meta.Index(wholeFrame); i >= 0 && meta.Systems[i].External {
		meta.Drop(wholeFrame)
	}
}

// CatchesPanic implements [FrameHooks]. Only a client that may write could end the pause.
func (g *externalGame) CatchesPanic() bool {
	g.w.acquire()
	defer g.w.release()
	return g.frame.depth == 0 && len(g.w.writers) > 0
}

// Exit implements [FrameHooks].
func (g *externalGame) Exit(failure error) {
	g.lockForGame()
	defer g.unlock()
	if g.frame.depth > 0 {
		g.frame.depth--
	} else if g.frame.current.sys != nil {
		g.endRun(failure)
	}
}

// PreferHolding implements [FrameHooks].
func (g *externalGame) PreferHolding() {
	g.w.acquire()
	defer g.w.release()
	g.frame.prefersHolding = true
}

// TickRan implements [FrameHooks].
func (g *externalGame) TickRan() bool {
	g.w.acquire()
	defer g.w.release()
	return g.frame.phase == phaseLive
}
