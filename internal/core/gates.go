package core

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// wholeFrame is the system that stands for a whole frame, in a game that names none.
const wholeFrame = "frame"

// frame is where a foreign game stands in its loop. A tick is one pass through
// the systems: one that the game does not call is passed over, and one that it
// calls again before the last has had its turn runs within the same tick.
type frame struct {
	named bool   // the game has named a system
	last  string // the system last asked for in this frame
	// offered is set if time still moved after it, and passed once a system has had its turn.
	offered, passed bool
	tick            int64 // when the frame began
	open            turn
	depth           int // of systems called from within the open one
}

func (g *game) lock() {
	g.w.acquire()
	g.inside = true
	g.moved()
}

// EndFrame implements [control.Gates].
func (g *game) EndFrame() {
	g.lock()
	defer g.leave()
	g.endWholeFrame()
	if m := &g.w.store.Meta; g.offered && (m.Done != "" || m.Tick == g.tick) {
		g.reach(nil)
	}
}

// endWholeFrame stands in for the Exit that a game with no named systems does not call.
func (g *game) endWholeFrame() {
	if g.open.sys != nil && !g.named {
		g.exit()
	}
}

// BeginFrame implements [control.Gates].
func (g *game) BeginFrame(dt time.Duration) bool {
	w := g.w
	w.acquire()
	defer g.leave()
	g.inside, w.dt, w.paced = true, max(dt, 0).Seconds(), true
	g.last, g.offered, g.passed, g.tick = "", false, false, w.store.Meta.Tick
	if !g.moving() && slices.ContainsFunc(w.store.Meta.Systems, isAlwaysScript) && g.catchUp(context.Background(), nil) == nil {
		_ = w.runAlways(context.Background(), w.dt) // a script's failure is not the game's
	}
	if !g.named {
		return g.enter(wholeFrame, false)
	}
	return g.moving() || g.permit != nil
}

func isAlwaysScript(sys *journal.System) bool { return sys.Always && sys.Script != nil }

// Enter implements [control.Gates].
func (g *game) Enter(name string, always bool) bool {
	g.lock()
	defer g.leave()
	if !g.named {
		g.named, g.open = true, turn{}
		if m := &g.w.store.Meta; m.Index(wholeFrame) >= 0 && m.Systems[m.Index(wholeFrame)].External {
			m.Drop(wholeFrame)
		}
		g.last = ""
	}
	if g.open.sys != nil { // it is a part of the open one
		if g.w.store.Meta.Disabled[name] || (g.open.cause == journal.ByAlways && !always) {
			return false
		}
		g.depth++
		return true
	}
	return g.enter(name, always)
}

// Exit implements [control.Gates].
func (g *game) Exit() {
	g.lock()
	defer g.leave()
	if g.depth > 0 {
		g.depth--
	} else if g.open.sys != nil {
		g.exit()
	}
}

// gated returns the named system, which joins the tick after the last one called if it is new.
func (g *game) gated(name string, always bool) (sys *journal.System, fresh bool) {
	m := &g.w.store.Meta
	name = strings.ToValidUTF8(name, "\uFFFD")
	if at := m.Index(name); at >= 0 && m.Systems[at].External {
		return m.Systems[at], false
	}
	m.Drop(name) // the game's own comes before a script of that name
	sys = &journal.System{Name: name, Always: always, External: true}
	m.Systems = slices.Insert(slices.Clone(m.Systems), m.Index(g.last)+1, sys)
	return sys, true
}

func (g *game) enter(name string, always bool) bool {
	w, m := g.w, &g.w.store.Meta
	sys, fresh := g.gated(name, always)
	g.last = sys.Name
	defer g.noteOffer()
	t := turn{sys: sys, cause: journal.ByTick}
	switch behind := m.Index(sys.Name) <= m.Index(m.Done); {
	case g.permit != nil && g.permit.system == sys.Name:
		t.cause = journal.ByStep
	case m.Disabled[sys.Name]:
		return false
	case g.moving() && fresh && g.passed && m.Done == "": // the tick ended before this was known to be in it
	case g.moving() && behind && g.passed: // a repeat
	case g.moving() && !behind && g.reach(sys) && !w.stopsBefore(sys, g.pace()):
		t.inTurn = true
	case always:
		t.cause = journal.ByAlways
	default:
		t.sys = nil
	}
	g.settle(nil, nil)
	if t.sys == nil { // a breakpoint may have ended the permit
		return false
	}
	if !g.prepare(&t) {
		return false
	}
	t.started = time.Now()
	g.open = t
	return true
}

func (g *game) noteOffer() { g.offered = g.moving() }

func (w *World) nextIsGated() bool {
	next := w.nextDue(&w.store.Meta, w.store.Meta.Done, w.tickLength())
	return next != nil && next.External
}

// reach runs the script systems that come before sys, and passes over the
// game's. With nil it finishes the tick. It reports whether time still moves.
func (g *game) reach(sys *journal.System) bool {
	w, m := g.w, &g.w.store.Meta
	for tick := m.Tick; g.moving() && m.Tick == tick; {
		switch next := w.nextDue(m, m.Done, w.tickLength()); {
		case sys != nil && next == sys:
			return true
		case next != nil && next.External:
			g.move(func(m *journal.Meta) { w.pass(m, next, w.tickLength()) })
		case next == nil:
			g.move(func(m *journal.Meta) { completeTick(m, w.tickLength()) })
		default:
			g.advance()
		}
	}
	return g.moving()
}

// move moves the clock with no system run.
func (g *game) move(pass func(*journal.Meta)) {
	if g.w.clients == 0 && len(g.shadow) == 0 {
		g.w.history.Clear()
		pass(&g.w.store.Meta)
	} else if _, err := g.capture(context.Background(), journal.Author{Cause: journal.ByTick}, nil, journal.CoversAll, pass); err != nil {
		pass(&g.w.store.Meta)
	}
	g.compared = false
	g.settle(nil, nil)
}

// advance runs the script system that is next.
func (g *game) advance() {
	w, m := g.w, &g.w.store.Meta
	before, ctx := m.Clock, context.Background()
	var e *journal.Entry
	err := g.catchUp(ctx, nil)
	stops := w.stops
	if err == nil && g.moving() {
		e, _, err = w.advance(ctx, g.pace())
		if w.stops != stops {
			before = journal.Clock{}
		}
	}
	g.settle(e, err)
	if m.Clock == before && g.moving() { // it cannot run, and must not hold the game up
		next := w.nextDue(m, m.Done, w.tickLength())
		g.move(func(m *journal.Meta) { w.pass(m, next, w.tickLength()) })
	}
}
