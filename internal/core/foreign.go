package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

var errOutside = errors.New("this world's data is the game's own, and is reached only where the game allows")

// NewExternal returns a world over a game's own storage, and the hooks that the game's loop calls.
func NewExternal(b backend.External, door SyncPoint) (*World, FrameHooks) {
	w := New(DefaultOptions())
	w.store = journal.NewStore(b)
	w.game = &game{w: w, door: door, shadow: journal.Shadow{}}
	return w, w.game
}

// game is the part of a world that is there if its data and its loop are a
// game's own. History then comes from comparing with a shadow: of everything
// while a client steps, and otherwise of what is followed.
type game struct {
	w      *World
	door   SyncPoint
	shadow journal.Shadow

	inside   bool // the holder of the lock may touch the game's data
	visiting bool // and came in by the door
	// Since the game last ran: whether its components have been listed, and the shadow compared.
	discovered, compared bool

	frame
	permit *permit

	clock       Clock // if the game is sampled
	clockPaused bool  // as it was last read or set
}

// moved notes that the game may have changed anything.
func (g *game) moved() {
	g.w.store.External.Invalidate()
	g.discovered, g.compared = false, false
	g.w.version++
}

// visit takes the lock for a client. If it fails, it has the lock all the same, but not the data.
func (g *game) visit(ctx context.Context) error {
	moved, err := g.door.Enter(ctx)
	g.w.acquire()
	g.inside, g.visiting = err == nil, err == nil
	if err != nil {
		return err
	}
	if moved {
		g.moved()
	}
	if g.clock != nil {
		return g.arrive(ctx, moved)
	}
	g.endWholeFrame() // under the game's lock, a client comes before the next frame does
	if IsBackground(ctx) {
		return g.discover(context.WithoutCancel(ctx))
	}
	return g.catchUp(ctx, nil)
}

func (g *game) leave() {
	if g.clock != nil {
		g.depart()
	}
	visiting := g.visiting
	g.inside, g.visiting = false, false
	g.w.release()
	if visiting {
		g.door.Leave()
	}
}

// Yield implements [Gates].
func (g *game) Yield(ctx context.Context, fn func()) error {
	g.leave()
	fn()
	return g.visit(ctx)
}

// contain turns a panic into an error. Ours would otherwise end the game, or leave it waiting at the door.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in ecsctl stopped it from reading the game: %v%s", cause, PanicPlace())
	}
}

func (g *game) discover(ctx context.Context) (err error) {
	defer contain(&err)
	if g.discovered {
		return nil
	}
	e, err := g.w.apply(ctx, journal.Author{Cause: journal.ByGame}, journal.RecordBoth, (*journal.Tx).Discover)
	g.discovered = err == nil
	if err == nil {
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
func (g *game) capture(ctx context.Context, author journal.Author, tables []*column.Layout, coverage journal.Coverage, pass func(*journal.Meta)) (e *journal.Entry, err error) {
	defer func() {
		if err != nil {
			g.forget()
		}
	}()
	defer contain(&err)
	e, err = g.w.apply(context.WithoutCancel(ctx), author, journal.RecordBoth, func(tx *journal.Tx) error {
		g.shadow.Capture(tx, tables)
		if pass != nil {
			pass(&tx.Meta)
		}
		return nil
	})
	if err != nil {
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
	all = all || len(g.w.followers) > 0
	if !all && g.w.debugger != nil {
		wanted, all = g.w.debugger.Recorded()
	}
	if !all && len(wanted) == 0 {
		return nil, journal.CoversNone
	}
	tables = []*column.Layout{backend.Alive}
	for _, t := range g.w.store.Tables() {
		switch {
		case !t.External:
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
	if e.Cause == journal.ByRewind {
		g.offered = false // the game has yet to come to the systems that are next now
	}
	written := g.written(e)
	g.w.observe(ctx, func(tx *journal.Tx) { g.shadow.ApplyEdit(tx, e, g.w.Paused() && g.clock == nil) })
	for _, page := range written {
		g.shadow[page.Layout][page.N] = page
	}
	g.compared = g.compared && len(e.Records) == 0 // the game may do more than it is told, such as despawn children
	return g.shadow.Restrict(e)
}

// written returns the shadowed pages as followers know them after e. Whatever else the game has done to them is still to be told.
func (g *game) written(e *journal.Entry) (pages []*column.Page) {
	for p := range e.Patches() {
		if shadow := g.shadow[p.Old.Layout]; shadow != nil && p.New != nil && (len(g.w.followers) > 0 || g.clock != nil) {
			page := column.NewPage(p.Old.Layout, p.Old.N)
			page.Expand()
			if shadow[page.N] != nil {
				page.Restore(shadow[page.N], shadow[page.N].Present)
			}
			page.Restore(p.New, p.Rows)
			pages = append(pages, page.Copy(&page.Present))
		}
	}
	return pages
}
