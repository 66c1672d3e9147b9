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
	game *gameState
	// lastEntry identifies the newest entry of history when the checkpoint was taken. It is weak, so
	// that it does not keep an evicted entry alive.
	lastEntry weak.Pointer[journal.Entry]
}

// Restored describes what going back has left undone.
type Restored struct {
	journal.Unrestored
	// WholeGame is set if the game's own hook has restored its state.
	WholeGame bool
	// HistoryCleared is set if history could not be kept.
	HistoryCleared bool
}

// TakeCheckpoint copies the world's state. The caller holds the lock.
func (w *World) TakeCheckpoint(ctx context.Context) (c *Checkpoint, err error) {
	c = &Checkpoint{}
	if entries := w.history.Entries(); len(entries) > 0 {
		c.lastEntry = weak.Make(entries[len(entries)-1])
	}
	if c.game, err = w.snapshotGame(); err != nil {
		return nil, err
	}
	return c, w.View(ctx, func(tx *journal.Tx) error {
		tx.Meter = budget.From(ctx)
		c.Image = tx.TakeImage(c.game == nil)
		return nil
	})
}

// RestoreCheckpoint returns the world to a checkpoint. History ends there if it leads up to the
// checkpoint, and otherwise starts afresh. The caller holds the lock.
func (w *World) RestoreCheckpoint(ctx context.Context, c *Checkpoint) (Restored, error) {
	kept := 0
	if last := c.lastEntry.Value(); last != nil {
		kept = slices.Index(w.history.Entries(), last) + 1
	}
	return w.restore(ctx, c, kept, kept > 0)
}

// restore returns the world to a checkpoint, and drops all but the first kept entries of history.
// inHistory is set if those entries lead up to the checkpoint.
func (w *World) restore(ctx context.Context, c *Checkpoint, kept int, inHistory bool) (result Restored, err error) {
	later := w.history.Entries()[kept:]
	historyFits := inHistory && !slices.ContainsFunc(later, changesTable)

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
	entry, err := w.transact(Restoring(ctx), author, journal.RecordBoth, func(tx *journal.Tx) error {
		result.Unrestored = tx.RestoreImage(c.Image)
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

	w.history.Truncate(kept)
	if !historyFits || result.Spawned+result.Despawned > 0 {
		w.history.Clear()
		clear(w.tickStates)
		result.HistoryCleared = true
	}
	w.finishGoingBack(ctx, entry)
	if result.WholeGame && !result.HistoryCleared {
		w.hostedGame().reconcileHistory(ctx, expected)
	}
	return result, nil
}

// changesTable reports whether e replaced or dropped a table, so that older entries no longer lead up to it.
func changesTable(e *journal.Entry) bool {
	return slices.ContainsFunc(e.Records, func(r journal.Record) bool {
		redefinition, ok := r.(*journal.Redefinition)
		return ok && redefinition.From != nil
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
