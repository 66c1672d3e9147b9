package core

import (
	"context"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// discover adds the components that the game has registered since they were last listed.
func (g *externalGame) discover(ctx context.Context) (err error) {
	defer recoverAsError(&err)
	if g.discovered {
		return nil
	}
	entry, err := g.w.transact(ctx, gameAuthor, journal.RecordBoth, (*journal.Tx).Discover)
	if err != nil {
		return err
	}
	g.discovered = true
	g.w.publish(ctx, entry)
	return nil
}

// catchUp records what the game has written to the shadowed tables outside its systems.
// It also starts shadowing the given tables. It may overwrite that slice.
func (g *externalGame) catchUp(ctx context.Context, tables []*column.Layout) error {
	if err := g.discover(ctx); err != nil {
		return err
	}
	tables = slices.DeleteFunc(tables, g.isShadowed)
	if !g.compared {
		tables = append(tables, g.shadow.Layouts()...)
	}
	author := gameAuthor
	if g.ranUncompared {
		author = unknownAuthor
		g.ranUncompared = false
	}
	if len(tables) == 0 {
		return nil
	}
	_, err := g.capture(ctx, author, tables, journal.CoversAll, nil)
	return err
}

func (g *externalGame) isShadowed(table *column.Layout) bool { return g.shadow[table] != nil }

// noteShadowStart notes the tick, if the table is about to get a shadow.
func (g *externalGame) noteShadowStart(table *column.Layout) {
	if !g.isShadowed(table) {
		g.shadowedAt[table] = g.w.store.Meta.TickUnderWay()
	}
}

// capture publishes an entry of how the tables differ from their shadows. If moveClock is
// not nil, its change to the clock is part of that entry.
func (g *externalGame) capture(
	ctx context.Context,
	author journal.Author,
	tables []*column.Layout,
	coverage journal.Coverage,
	moveClock func(*journal.Meta),
) (entry *journal.Entry, err error) {
	defer func() {
		if err != nil && !g.leased && g.request == nil {
			g.readFailure = err
		}
		if err != nil {
			g.dropHistory()
		}
	}()
	defer recoverAsError(&err)

	for _, table := range tables {
		g.noteShadowStart(table)
	}
	start := time.Now()
	entry, err = g.w.transact(context.WithoutCancel(ctx), author, journal.RecordBoth, func(tx *journal.Tx) error {
		g.shadow.Capture(tx, tables)
		if moveClock != nil {
			moveClock(&tx.Meta)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	g.chargeCapture(entry, time.Since(start))
	g.compared = !g.ranUncompared
	entry.Coverage = coverage
	g.w.publish(ctx, entry)
	return entry, nil
}

// chargeCapture counts a capture towards the allowance for standing work. It leaves out the
// captures that suspending a record, a breakpoint or a watch would not save.
func (g *externalGame) chargeCapture(entry *journal.Entry, took time.Duration) {
	w := g.w
	if w.debugger != nil && g.autoDetail() == NoDetail && len(w.subscribers) == 0 && !w.Paused() {
		w.debugger.ChargeRecording(entry.Before.Tick, took)
	}
}

// dropHistory forgets history and the shadow, as it must once a change has gone unrecorded.
func (g *externalGame) dropHistory() {
	clear(g.shadow)
	g.w.history.Clear()
}

// allTables returns every table of the game's, starting with the table of living entities.
func (g *externalGame) allTables() []*column.Layout {
	tables := []*column.Layout{backend.Alive}
	for _, table := range g.w.store.Tables() {
		if table.External {
			tables = append(tables, table.Layout)
		}
	}
	return tables
}

// requestedComponents returns the names of the components that clients have asked for a history of.
func (g *externalGame) requestedComponents() (wanted []string, all bool) {
	switch {
	case len(g.w.subscribers) > 0:
		return nil, true
	case g.w.debugger == nil:
		return nil, false
	}
	return g.w.debugger.Recorded()
}

// recordedTables returns the game's tables that are compared around each system, and how much of the
// game that covers.
func (g *externalGame) recordedTables() ([]*column.Layout, journal.Coverage) {
	wanted, all := g.requestedComponents()
	if all || g.auto.detail == EachSystem {
		return g.allTables(), journal.CoversAll
	}
	if len(wanted) == 0 {
		return nil, journal.CoversNone
	}

	tables := g.allTables()
	total := len(tables)
	tables = slices.DeleteFunc(tables, func(table *column.Layout) bool {
		return table != backend.Alive && !slices.Contains(wanted, table.Name)
	})
	if len(tables) < total {
		return tables, journal.CoversSome
	}
	return tables, journal.CoversAll
}

// NoteEdit implements [Control]. It brings the shadow up to date with a transaction that the world ran itself. It
// returns the part of the entry that history can hold, which is the part that is shadowed.
func (g *externalGame) NoteEdit(ctx context.Context, entry *journal.Entry) *journal.Entry {
	if entry.Cause == journal.ByRewind {
		g.frame.rewind(entry.After.Calls)
	} else if entry.Cause == journal.ByUser && len(entry.Records) > 0 {
		g.frame.noteEdit()
	}
	for patch := range entry.Patches() {
		g.noteShadowStart(patch.Old.Layout)
	}
	written := g.pagesAsWritten(entry)
	addShadows := g.w.Paused() && g.w.Capabilities().Can(capability.ExactHistory)
	g.w.observe(ctx, func(tx *journal.Tx) {
		err := journal.Catch(func() error {
			g.shadow.ApplyEdit(tx, entry, addShadows)
			return nil
		})
		if err != nil {
			g.readFailure = err
			g.dropHistory()
			written = nil
		}
	})
	for _, page := range written {
		g.shadow[page.Layout][page.N] = page
	}
	if len(entry.Records) > 0 {
		g.compared = false // The game may do more than it is told, such as despawn children.
	}
	return g.shadow.Restrict(entry)
}

// pagesAsWritten returns the shadowed pages with only the entry's changes applied. Subscribers
// have seen exactly that, so whatever else the game did to those pages shows in the next capture.
func (g *externalGame) pagesAsWritten(entry *journal.Entry) (pages []*column.Page) {
	if len(g.w.subscribers) == 0 && g.w.Capabilities().Can(capability.ExactHistory) {
		return nil
	}
	for patch := range entry.Patches() {
		shadow := g.shadow[patch.Old.Layout]
		if shadow == nil || patch.New == nil {
			continue
		}
		page := column.NewPage(patch.Old.Layout, patch.Old.N)
		page.Expand()
		if before := shadow[page.N]; before != nil {
			page.Restore(before, before.Present)
		}
		page.Restore(patch.New, patch.Rows)
		pages = append(pages, page.Copy(&page.Present))
	}
	return pages
}
