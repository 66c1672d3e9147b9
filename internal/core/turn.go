package core

import (
	"context"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// turn is a gated system that is running.
type turn struct {
	sys      *journal.System
	cause    journal.Cause
	inTurn   bool
	started  time.Time
	tables   []*column.Layout
	coverage journal.Coverage
}

// watched reports whether anyone could ask what a system has done.
func (g *game) watched(t *turn) bool {
	return t.tables != nil || (g.w.clients > 0 && t.cause != journal.ByAlways)
}

// prepare settles what t records, and reports whether it may still run.
func (g *game) prepare(t *turn) bool {
	w, stepped := g.w, g.permit != nil && t.cause != journal.ByAlways
	if w.mode() == journal.Unrecorded {
		g.forget()
		return true
	}
	if stepped || len(w.followers) > 0 {
		_ = g.discover(context.Background()) // catchUp reports it
	}
	t.tables, t.coverage = g.followed(stepped)
	if t.cause != journal.ByAlways {
		g.shadow.Retain(t.tables, &w.history)
	}
	if t.tables == nil {
		return true
	}
	stops := w.stops
	if t.cause == journal.ByAlways { // what else is shadowed waits for a client
		_, err := g.capture(context.Background(), journal.Author{Cause: journal.ByGame}, t.tables, journal.CoversAll, nil)
		g.compared = false
		return err == nil || g.abandon(t, err)
	}
	if err := g.catchUp(context.Background(), slices.Clone(t.tables)); err != nil {
		return g.abandon(t, err)
	}
	g.settle(nil, nil)
	return w.stops == stops
}

// abandon has t run unrecorded, unless a client is waiting to see what it does.
func (g *game) abandon(t *turn, err error) (run bool) {
	t.tables, t.coverage, run = nil, journal.CoversNone, g.permit == nil || t.cause == journal.ByAlways
	g.settle(nil, err)
	return run
}

func (g *game) exit() {
	w, t := g.w, g.open
	g.open = turn{}
	defer g.noteOffer()
	took, dt := time.Since(t.started), w.tickLength()
	var e *journal.Entry
	var err error
	if g.watched(&t) {
		e, err = g.capture(context.Background(), journal.Author{Cause: t.cause, Name: t.sys.Name}, t.tables, t.coverage, func(m *journal.Meta) {
			if t.inTurn {
				w.pass(m, t.sys, dt)
			}
		})
	} else if t.cause != journal.ByAlways {
		w.history.Clear()
	}
	if e == nil && t.inTurn {
		w.pass(&w.store.Meta, t.sys, dt)
	}
	w.runsOf(t.sys.Name).note(&run{took: took}, e)
	if t.cause == journal.ByAlways {
		return
	}
	g.passed = g.passed || t.inTurn
	g.settle(e, err)
	for m := &w.store.Meta; g.moving() && m.Done != "" && !w.nextIsGated(); {
		g.advance()
	}
}
