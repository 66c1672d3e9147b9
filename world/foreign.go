package world

import (
	"context"
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/journal"
)

var errOutside = errors.New("this world's data is the game's own, and is reached only where the game allows")

func init() {
	control.NewForeign = func(b backend.Foreign, door control.Door) (any, control.Gates) {
		w := New()
		w.store = journal.NewStore(b)
		w.game = &game{w: w, door: door, shadow: journal.Shadow{}}
		return w, w.game
	}
}

// game is the part of a world that is there if its data and its loop are a
// game's own. History then comes from comparing with a shadow: of everything
// while a client steps, and otherwise of what is followed.
type game struct {
	w      *World
	door   control.Door
	shadow journal.Shadow

	inside   bool // the holder of the lock may touch the game's data
	visiting bool // and came in by the door
	// Since the game last ran: whether its components have been listed, and the shadow compared.
	discovered, compared bool

	frame
	permit *permit
}

// moved notes that the game may have changed anything.
func (g *game) moved() {
	g.w.store.Foreign.Expire()
	g.discovered, g.compared = false, false
	g.w.version++
}

// visit takes the lock for a client. If it fails, it has the lock all the same, but not the data.
func (g *game) visit(ctx context.Context) error {
	moved, err := g.door.Enter(ctx)
	g.w.acquire()
	if g.inside, g.visiting = err == nil, err == nil; err != nil {
		return err
	}
	if moved {
		g.moved()
	}
	if control.IsBackground(ctx) {
		return g.discover(context.WithoutCancel(ctx))
	}
	return g.catchUp(ctx, nil)
}

func (g *game) leave() {
	visiting := g.visiting
	g.inside, g.visiting = false, false
	if g.w.release(); visiting {
		g.door.Leave()
	}
}

// Aside implements [control.Gates].
func (g *game) Aside(ctx context.Context, fn func()) error {
	g.leave()
	fn()
	return g.visit(ctx)
}

func (g *game) discover(ctx context.Context) error {
	if g.discovered {
		return nil
	}
	e, err := g.w.apply(ctx, journal.Author{Cause: journal.ByGame}, journal.RecordBoth, (*journal.Tx).Discover)
	if g.discovered = err == nil; err == nil {
		g.w.publish(ctx, e)
	}
	return err
}

// catchUp records what the game has written to the shadowed tables outside its
// systems, and starts shadowing some more.
func (g *game) catchUp(ctx context.Context, more []*column.Layout) error {
	if err := g.discover(ctx); err != nil {
		return err
	}
	more = slices.DeleteFunc(more, func(l *column.Layout) bool { return g.shadow[l] != nil })
	if !g.compared {
		more = append(more, g.shadow.Layouts()...)
	}
	if len(more) == 0 {
		return nil
	}
	_, err := g.capture(ctx, journal.Author{Cause: journal.ByGame}, more, journal.CoversAll, nil)
	return err
}

// capture makes an entry of how the tables differ from their shadows.
func (g *game) capture(ctx context.Context, author journal.Author, tables []*column.Layout, coverage journal.Coverage, pass func(*journal.Meta)) (*journal.Entry, error) {
	e, err := g.w.apply(context.WithoutCancel(ctx), author, journal.RecordBoth, func(tx *journal.Tx) error {
		if g.shadow.Capture(tx, tables); pass != nil {
			pass(&tx.Meta)
		}
		return nil
	})
	if err != nil {
		g.forget()
		return nil, err
	}
	g.compared, e.Coverage = true, coverage
	g.w.publish(ctx, e)
	return e, nil
}

// forget drops history, as it must once it has a gap.
func (g *game) forget() {
	clear(g.shadow)
	g.w.history.Clear()
}

// followed returns the game's tables that someone wants a history of, or all of them.
func (g *game) followed(all bool) (tables []*column.Layout, coverage journal.Coverage) {
	var wanted []string
	if all = all || len(g.w.followers) > 0; !all && g.w.debugger != nil {
		wanted, all = g.w.debugger.Follows()
	}
	if !all && len(wanted) == 0 {
		return nil, journal.CoversNone
	}
	tables = []*column.Layout{backend.Alive}
	for _, t := range g.w.store.Tables() {
		switch {
		case !t.Foreign:
		case all || slices.Contains(wanted, t.Name):
			tables = append(tables, t.Layout)
		default:
			coverage = journal.CoversSome
		}
	}
	return tables, coverage
}

// edited keeps the shadow in step with an edit of ours, and returns as much of it as history can hold.
// While the game runs on, that is what is followed.
func (g *game) edited(ctx context.Context, e *journal.Entry) *journal.Entry {
	g.w.observe(ctx, func(tx *journal.Tx) { g.shadow.Follow(tx, e, g.w.Paused()) })
	return g.shadow.Known(e)
}
