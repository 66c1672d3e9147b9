package core

import (
	"context"
	"maps"
	"slices"
	"weak"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Checkpoint is a state that a world can return to, whatever its history holds.
type Checkpoint struct {
	Image *journal.Image
	// game is what the game's snapshot hook returned, or nil if it has no hooks.
	game      *gameState
	turnovers Turnovers
	// lastEntry identifies the newest entry of history when the checkpoint was taken. It is weak, so
	// that it does not keep an evicted entry alive.
	lastEntry weak.Pointer[journal.Entry]
}

// Restored describes what going back has left undone.
type Restored struct {
	journal.Unrestored
	// WholeGame is set if the game's own hook has restored its state.
	WholeGame bool
	// HistoryLost is set if history held earlier ticks, and could not keep them.
	HistoryLost bool
}

// TakeCheckpoint copies the world's state. The caller holds the lock.
func (w *World) TakeCheckpoint(ctx context.Context) (c *Checkpoint, err error) {
	c = &Checkpoint{turnovers: w.Turnovers()}
	if entries := w.history.Entries(); len(entries) > 0 {
		c.lastEntry = weak.Make(entries[len(entries)-1])
	}
	if c.game, err = w.snapshotGame(); err != nil {
		return nil, err
	}
	err = w.View(ctx, func(tx *journal.Tx) error {
		tx.Meter = budget.From(ctx)
		c.Image = tx.TakeImage(c.game == nil)
		return nil
	})
	return c, err
}

// RestoreCheckpoint returns the world to a checkpoint. History ends there if it leads up to the
// checkpoint, and otherwise starts afresh. The caller holds the lock.
func (w *World) RestoreCheckpoint(ctx context.Context, c *Checkpoint) (Restored, error) {
	kept := 0
	if last := c.lastEntry.Value(); last != nil {
		kept = slices.Index(w.history.Entries(), last) + 1
	}
	return w.restore(ctx, c, kept, false)
}

// restore returns the world to a checkpoint, and drops all but the first kept entries of history.
// isRewind is set if the checkpoint was made from history. The values that were tuned since then stay.
func (w *World) restore(ctx context.Context, c *Checkpoint, kept int, isRewind bool) (result Restored, err error) {
	later := w.history.Entries()[kept:]
	inHistory := isRewind || kept > 0
	hadEarlierTicks := w.history.EarliestTick(w.Clock()) < c.Image.Meta.Tick

	var expected journal.Shadow
	if c.game != nil {
		g := w.hostedGame()
		expected = g.shadow.Before(later)
		if err := g.restoreGame(ctx, c.game); err != nil {
			return result, err
		}
		result.WholeGame = true
	}

	author := journal.Author{Cause: journal.ByRewind}
	var carried []journal.Record
	entry, err := w.transact(Restoring(ctx), author, journal.RecordBoth, func(tx *journal.Tx) error {
		result.Unrestored = tx.RestoreImage(c.Image)
		if isRewind {
			tx.Retune(later)
		}
		carried = tx.RedefinitionsSince(c.Image)
		return nil
	})
	if err != nil {
		if result.WholeGame {
			w.hostedGame().dropHistory() // The game has gone back, but its clock has not.
		}
		return result, err
	}
	if result.WholeGame {
		result.Spawned = 0
		result.Despawned = 0
	}

	keepsHistory := inHistory && result.Spawned+result.Despawned == 0 && !slices.ContainsFunc(later, redefinesGameTable)
	w.SetTurnovers(c.turnovers)
	w.history.Truncate(kept)
	if keepsHistory {
		w.history.AppendCarried(entry.After, carried)
	} else {
		w.history.Clear()
		clear(w.tickStates)
		result.HistoryLost = hadEarlierTicks
	}
	w.finishGoingBack(ctx, entry)
	if result.WholeGame && keepsHistory {
		w.hostedGame().reconcileHistory(ctx, expected)
	}
	return result, nil
}

// redefinesGameTable reports whether e replaced or dropped one of an external game's own tables.
func redefinesGameTable(e *journal.Entry) bool {
	return replacesTable(e, func(r *journal.Redefinition) bool { return r.From.External })
}

// changesType reports whether e replaced or dropped a table, other than to tune a number.
func changesType(e *journal.Entry) bool {
	return replacesTable(e, func(r *journal.Redefinition) bool { return !r.OnlyTunes() })
}

// replacesTable reports whether e replaced or dropped a table, in a way that matches.
func replacesTable(e *journal.Entry, matches func(*journal.Redefinition) bool) bool {
	return slices.ContainsFunc(e.Records, func(record journal.Record) bool {
		r, ok := record.(*journal.Redefinition)
		return ok && r.From != nil && matches(r)
	})
}

// finishGoingBack publishes the entry of a rewind or a restore, and forgets the future that it discarded.
func (w *World) finishGoingBack(ctx context.Context, entry *journal.Entry) {
	w.store.NoteRewind(min(entry.Before.NextID, entry.After.NextID))
	w.stop = nil
	w.stoppedBefore = ""
	w.stopTicks = slices.DeleteFunc(w.stopTicks, func(tick int64) bool { return tick > entry.After.TickUnderWay() })
	maps.DeleteFunc(w.tickStates, func(tick int64, _ *gameState) bool { return tick > entry.After.Tick })
	if g := w.hostedGame(); g != nil {
		for table, tick := range g.shadowedAt {
			g.shadowedAt[table] = min(tick, entry.After.TickUnderWay())
		}
	}
	w.record(ctx, entry)
}
