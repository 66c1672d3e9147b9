package core

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// systemRun is a run of one of an external game's own systems.
type systemRun struct {
	sys   *journal.System
	cause journal.Cause
	// inTurn is set if the run is the system's turn in the tick, and so moves the clock.
	inTurn  bool
	started time.Time
	// tables are compared with their shadows when the run ends.
	tables   []*column.Layout
	coverage journal.Coverage
}

// beginRun decides whether the game may run the named system now. If so, it starts
// recording the run.
func (g *externalGame) beginRun(name string, always bool) bool {
	sys, isNew := g.findOrAddSystem(name, always)
	g.frame.lastCalled = sys.Name
	defer g.noteRunning()

	requested := g.request != nil && g.request.system == sys.Name
	if !requested && g.w.store.Meta.Disabled[sys.Name] {
		return false
	}
	r := systemRun{sys: sys, cause: journal.ByTick}
	allowed := true
	switch {
	case requested:
		r.cause = journal.ByStep
	case g.isExtraRun(sys, isNew):
	case g.takeTurn(sys):
		r.inTurn = true
	case always:
		r.cause = journal.ByAlways
	default:
		allowed = false
	}
	g.checkRequest(nil, nil) // A breakpoint may have ended the request.
	if !allowed || !g.prepareRecording(&r) {
		return false
	}
	r.started = time.Now()
	g.frame.current = r
	return true
}

// findOrAddSystem returns the named system. A new one joins the tick after the last one called.
func (g *externalGame) findOrAddSystem(name string, always bool) (sys *journal.System, isNew bool) {
	meta := &g.w.store.Meta
	name = strings.ToValidUTF8(name, "\uFFFD")
	if i := meta.Index(name); i >= 0 && meta.Systems[i].External {
		return meta.Systems[i], false
	}
	meta.Drop(name) // The game's own system replaces a script of the same name.
	sys = &journal.System{Name: name, Always: always, External: true}
	meta.Systems = slices.Insert(slices.Clone(meta.Systems), meta.Index(g.frame.lastCalled)+1, sys)
	return sys, true
}

// isExtraRun reports whether sys runs in this frame without a turn of its own. Either it is
// repeated, or it is new and the tick ended before it was known to be a part of it.
func (g *externalGame) isExtraRun(sys *journal.System, isNew bool) bool {
	if !g.timeMoves() || !g.frame.anyRan {
		return false
	}
	return g.hadTurn(sys) || (isNew && g.w.store.Meta.LastSystem == "")
}

// hadTurn reports whether the tick has moved past sys.
func (g *externalGame) hadTurn(sys *journal.System) bool {
	meta := &g.w.store.Meta
	return meta.Index(sys.Name) <= meta.Index(meta.LastSystem)
}

// takeTurn advances the tick to sys, and reports whether sys may then run.
func (g *externalGame) takeTurn(sys *journal.System) bool {
	return g.timeMoves() && !g.hadTurn(sys) && g.advanceTo(sys) && !g.w.stopsBefore(sys, g.trigger())
}

func (g *externalGame) noteRunning() { g.frame.running = g.timeMoves() }

// prepareRecording chooses the tables that r records, and brings their shadows up to date.
// It reports whether the system may still run, since that can hit a breakpoint.
func (g *externalGame) prepareRecording(r *systemRun) bool {
	w := g.w
	ctx := context.Background()
	if w.recordingMode() == journal.Unrecorded {
		g.dropHistory()
		return true
	}

	stepped := g.request != nil && r.cause != journal.ByAlways
	if stepped || len(w.subscribers) > 0 {
		_ = g.discover(ctx) // If this fails, catchUp reports it below.
	}
	if stepped {
		r.tables, r.coverage = g.allTables(), journal.CoversAll
	} else {
		r.tables, r.coverage = g.recordedTables()
	}
	if r.cause != journal.ByAlways {
		g.shadow.Retain(r.tables, &w.history)
	}
	if r.tables == nil {
		return true
	}

	if r.cause == journal.ByAlways {
		// The other shadowed tables are compared only when a client asks.
		_, err := g.capture(ctx, gameAuthor, r.tables, journal.CoversAll, nil)
		g.compared = false
		return err == nil || g.abandonRecording(r, err)
	}
	stops := w.stopCount
	if err := g.catchUp(ctx, slices.Clone(r.tables)); err != nil {
		return g.abandonRecording(r, err)
	}
	g.checkRequest(nil, nil)
	return w.stopCount == stops
}

// abandonRecording reports whether r may run unrecorded. It may not if a client is waiting
// to see what it does; that client gets err.
func (g *externalGame) abandonRecording(r *systemRun, err error) (mayRun bool) {
	r.tables = nil
	r.coverage = journal.CoversNone
	mayRun = g.request == nil || r.cause == journal.ByAlways
	g.checkRequest(nil, err)
	return mayRun
}

// endRun records the run in progress, and then runs the script systems that follow it.
func (g *externalGame) endRun() {
	w := g.w
	r := g.frame.current
	g.frame.current = systemRun{}
	defer g.noteRunning()

	took := time.Since(r.started)
	entry, err := g.recordRun(&r)
	w.statsOf(r.sys.Name).addRun(took, nil, entry)
	if r.cause == journal.ByAlways {
		return
	}
	if r.inTurn {
		g.frame.anyRan = true
	}
	g.checkRequest(entry, err)
	for g.timeMoves() && w.store.Meta.LastSystem != "" && !w.nextIsExternal() {
		g.runNextScript()
	}
}

// recordRun moves the clock past r. If anyone could ask what r did, it returns an entry of that.
func (g *externalGame) recordRun(r *systemRun) (entry *journal.Entry, err error) {
	w := g.w
	dt := w.tickLength()
	moveClock := func(m *journal.Meta) {
		if r.inTurn {
			w.advanceClock(m, r.sys, dt)
		}
	}
	switch {
	case r.tables != nil || (w.clientCount > 0 && r.cause != journal.ByAlways):
		author := journal.Author{Cause: r.cause, Name: r.sys.Name}
		entry, err = g.capture(context.Background(), author, r.tables, r.coverage, moveClock)
	case r.cause != journal.ByAlways:
		w.history.Clear()
	}
	if entry == nil {
		moveClock(&w.store.Meta)
	}
	return entry, err
}

func (w *World) nextIsExternal() bool {
	next := w.nextSystem()
	return next != nil && next.External
}
