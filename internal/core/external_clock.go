package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file moves the clock of an external game, and fits script systems between the game's own.
//
// The game decides which of its systems run, and in which order. The world's list of systems only
// gives each script its place: Clock.LastSystem is the furthest system in that list that the tick
// has reached.

// finishTick runs the remaining scripts and completes the tick, if the game's part of it is over.
// A tick with nothing left to run completes even during a pause.
func (g *externalGame) finishTick() {
	if !g.frame.tickOver {
		return
	}
	g.runScriptsBefore(nil)
	if g.nextScriptBefore(nil) != nil {
		return
	}
	g.recordTick()
	g.frame.endTick()
	g.moveClock(func(m *journal.Meta) { completeTick(m, g.w.tickLength()) })
}

// nextScriptBefore returns the first script that is due before the turn of sys, or nil. If sys is
// nil, it looks up to the end of the tick.
func (g *externalGame) nextScriptBefore(sys *journal.System) *journal.System {
	w := g.w
	meta := &w.store.Meta
	start := meta.Index(meta.LastSystem) + 1
	end := len(meta.Systems)
	if sys != nil {
		end = max(start, meta.Index(sys.Name))
	}
	for _, next := range meta.Systems[start:end] {
		if next.External {
			continue
		}
		if _, _, isDue := due(meta, next, w.tickLength()); isDue && w.runnable(meta, next) {
			return next
		}
	}
	return nil
}

// runScriptsBefore runs the scripts that are due before the turn of sys, for as long as time moves.
func (g *externalGame) runScriptsBefore(sys *journal.System) {
	for g.timeMoves() {
		script := g.nextScriptBefore(sys)
		if script == nil {
			return
		}
		if next := g.w.nextSystem(); next == script {
			g.runNextScript()
		} else {
			g.skip(next) // The game has not called this system.
		}
	}
}

// runFollowingScripts runs the scripts that come straight after the system that has just run.
// Those at the end of the list wait until the frame has made its usual calls.
func (g *externalGame) runFollowingScripts() {
	if g.frame.seemsOver() {
		g.runScriptsBefore(nil)
		return
	}
	meta := &g.w.store.Meta
	for _, sys := range meta.Systems[meta.Index(meta.LastSystem)+1:] {
		if sys.External && !meta.Disabled[sys.Name] {
			g.runScriptsBefore(sys)
			return
		}
	}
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

	var err error
	g.chargeAt(EachTick, func() { err = g.catchUp(ctx, nil) })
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

// nextCall returns the name of the system that runs next, given the next in the world's list.
func (g *externalGame) nextCall(listed *journal.System) string {
	meta := &g.w.store.Meta
	called := g.frame.nextCall(meta.Disabled)
	switch {
	case listed == nil:
		return called
	case called == "", !listed.External && meta.Index(called) > meta.Index(listed.Name):
		return listed.Name
	}
	return called
}
