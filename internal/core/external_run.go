package core

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// systemRun is a run of one of an external game's own systems.
type systemRun struct {
	sys     *journal.System
	cause   journal.Cause
	started time.Time
	// tables are compared with their shadows when the run ends.
	tables   []*column.Layout
	coverage journal.Coverage
}

// beginRun decides whether the game may run a system now. If so, it starts recording the run.
func (g *externalGame) beginRun(call SystemCall) Decision {
	f := &g.frame
	sys := g.findOrAddSystem(call)
	disabled := g.w.store.Meta.Disabled[sys.Name]
	f.breakEndlessLoop(sys.Name)
	if f.phase == phaseLive {
		g.reportLostFrame()
	}

	isNext := f.reaches(sys.Name)
	switch {
	case isNext && disabled && (g.timeMoves() || len(f.turns) > 0):
		f.takeTurn(sys.Name)
		return Skip
	case isNext && !disabled && g.mayTakeTurn(sys) && g.startRun(sys, journal.ByTick):
		f.takeTurn(sys.Name)
		return Run
	case isNext && f.namesSystems && f.hold(sys.Name, g.w.clientCount, g.awaitsNamedSystem()):
		return Hold
	}

	f.skip(sys.Name, f.namesSystems && !sys.Always, isNext)
	requested := g.request != nil && g.request.system == sys.Name
	switch {
	case requested && g.startRun(sys, journal.ByStep):
		f.noteEdit()
		return Run
	case sys.Always && !disabled && !g.timeMoves() && f.phase != phaseAbandoned && g.startRun(sys, journal.ByAlways):
		return Run
	}
	return Skip
}

// mayTakeTurn runs the scripts that come before sys, and reports whether sys may then run.
func (g *externalGame) mayTakeTurn(sys *journal.System) bool {
	g.runScriptsBefore(sys)
	allowed := g.timeMoves() && !g.w.stopsBefore(sys, g.trigger())
	g.checkRequest(nil, nil) // A breakpoint may have ended the request.
	return allowed
}

// startRun makes sys the running system, unless a breakpoint or an error comes first.
func (g *externalGame) startRun(sys *journal.System, cause journal.Cause) bool {
	r := systemRun{sys: sys, cause: cause}
	mayRun := false
	g.chargeAt(EachSystem, func() { mayRun = g.prepareRecording(&r) })
	if !mayRun {
		return false
	}
	r.started = time.Now()
	g.frame.current = r
	return true
}

// reportLostFrame stops the world, once, if the game's frame could not be followed.
func (g *externalGame) reportLostFrame() {
	if g.frame.lost == "" {
		return
	}
	message := fmt.Sprintf("the game's frame cannot be followed: %s. If you go on, tick %d may differ from a free run. "+
		"Later stops will wait inside the frame, which is always exact", g.frame.lost, g.w.store.Meta.Tick+1)
	g.frame.lost = ""
	if len(g.w.writers) == 0 {
		slog.Warn("ecsctl: " + message)
		return
	}
	g.w.halt(&Stop{Holder: Clients, Message: message})
	g.checkRequest(nil, nil)
}

// findOrAddSystem returns the called system. A new one joins the list after those that the frame has called.
func (g *externalGame) findOrAddSystem(call SystemCall) *journal.System {
	meta := &g.w.store.Meta
	name := strings.ToValidUTF8(call.Name, "\uFFFD")
	if i := meta.Index(name); i >= 0 && meta.Systems[i].External {
		return meta.Systems[i]
	}
	meta.Drop(name) // The game's own system replaces a script of the same name.
	sys := &journal.System{Name: name, Always: call.Always, External: true, Source: SourceOf(call.Code)}
	place := 0
	for _, called := range g.frame.calls {
		place = max(place, meta.Index(called)+1)
	}
	meta.Systems = slices.Insert(slices.Clone(meta.Systems), place, sys)
	return sys
}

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
	if !stepped && r.cause != journal.ByAlways && g.autoDetail() == EachTick {
		r.coverage = journal.CoversNone
		g.ranUncompared = true
		return true
	}
	if stepped || g.auto.detail == EachSystem || len(w.subscribers) > 0 {
		_ = g.discover(ctx) // If this fails, catchUp reports it below.
	}
	if stepped {
		r.tables, r.coverage = g.allTables(), journal.CoversAll
	} else {
		r.tables, r.coverage = g.recordedTables()
	}
	if r.cause != journal.ByAlways {
		g.shadow.Retain(r.tables, &w.history, g.shadow.Page)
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

// endRun records the run in progress, and then runs the script systems that follow it. A system that
// has panicked cannot be rolled back, so the world stops after it.
func (g *externalGame) endRun(panicked error) {
	w := g.w
	r := g.frame.current
	g.frame.current = systemRun{}

	ended := time.Now()
	var entry *journal.Entry
	var err error
	g.chargeAt(EachSystem, func() { entry, err = g.recordRun(&r) })
	var failure error
	if panicked != nil {
		failure = &Failure{System: r.sys.Name, Err: panicked}
		g.stopOnPanic(r, failure)
	}
	w.statsOf(r.sys.Name).addRun(ended.Sub(r.started), failure, entry)
	if r.cause == journal.ByAlways {
		return
	}
	g.checkRequest(entry, cmp.Or(failure, err))
	if r.cause == journal.ByTick {
		g.runFollowingScripts()
	}
	if g.request != nil && g.frame.seemsOver() {
		g.request.wakeClient()
	}
}

// stopOnPanic pauses the world after a run that has panicked.
func (g *externalGame) stopOnPanic(r systemRun, failure error) {
	if r.cause == journal.ByAlways {
		g.w.store.Meta.Enable(r.sys.Name, false) // Otherwise it would panic in every frame of the pause.
		failure = fmt.Errorf("%w\nit also runs during a pause, so it has been disabled", failure)
	}
	g.w.halt(&Stop{Holder: Clients, System: r.sys.Name, Message: failure.Error(), Err: failure})
}

// recordRun moves the clock past r. If anyone could ask what r did, it returns an entry of that.
func (g *externalGame) recordRun(r *systemRun) (entry *journal.Entry, err error) {
	w := g.w
	dt := w.tickLength()
	moveClock := func(m *journal.Meta) {
		if r.cause != journal.ByTick {
			return
		}
		if m.Index(r.sys.Name) > m.Index(m.LastSystem) {
			w.advanceClock(m, r.sys, dt)
		}
		m.LastCall = r.sys.Name
		m.Calls = len(g.frame.calls)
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
