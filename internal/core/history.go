package core

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// historyLinger is how long history stays on after the last client has left.
const historyLinger = 10 * time.Minute

// History returns the world's recent entries.
func (w *World) History() *journal.History { return &w.history }

// historyOn reports whether anyone could ask about the changes that are made now.
func (w *World) historyOn() bool {
	if w.noHistory {
		return false
	}
	if !w.lastClientLeft.IsZero() && time.Since(w.lastClientLeft) > historyLinger {
		w.lastClientLeft = time.Time{}
	}
	return w.keepHistory || w.clientCount > 0 || !w.lastClientLeft.IsZero() || w.hasBreakpoints()
}

// recordingMode returns what a transaction must record for history and the subscribers.
func (w *World) recordingMode() journal.Mode {
	switch {
	case len(w.subscribers) > 0:
		return journal.RecordBoth
	case w.historyOn():
		return journal.RecordOld
	}
	return journal.Unrecorded
}

// rollbackMode is recordingMode for a transaction that must be able to roll back.
func (w *World) rollbackMode() journal.Mode {
	return max(w.recordingMode(), journal.RecordOld)
}

// subscriber wraps a callback, because functions cannot be compared.
type subscriber struct {
	deliver func(*journal.Entry) (keep bool)
}

// Subscribe calls fn, under the lock, with each entry from now on, recorded with its
// new values. It ends when fn returns false, or when stop is called with the lock held.
func (w *World) Subscribe(fn func(*journal.Entry) bool) (stop func()) {
	w.control.RecordAll()
	added := &subscriber{deliver: fn}
	w.subscribers = append(w.subscribers, added)
	return func() {
		w.subscribers = slices.DeleteFunc(w.subscribers, func(s *subscriber) bool { return s == added })
	}
}

// record publishes a transaction that the world ran itself, as opposed to changes that
// it found in an external game.
func (w *World) record(ctx context.Context, entry *journal.Entry) {
	w.publish(ctx, w.control.NoteEdit(ctx, entry))
}

// publish gives the entry just committed to history, the subscribers and the breakpoints.
func (w *World) publish(ctx context.Context, entry *journal.Entry) {
	recorded := w.recordingMode() != journal.Unrecorded
	if recorded && changesNothing(entry) && entry.Cause != journal.ByStep {
		return
	}
	w.version++
	w.appendToHistory(ctx, entry)
	if entry.Cause != journal.ByRewind {
		w.keepTickState(entry.Coverage == journal.CoversAll && w.shadowsWholeGame())
	}
	w.subscribers = slices.DeleteFunc(w.subscribers, func(s *subscriber) bool { return !s.deliver(entry) })
	if w.debugger != nil && recorded {
		defer w.countAsHeld(time.Now())
		w.observe(ctx, func(tx *journal.Tx) {
			if stop := w.debugger.After(tx, entry); stop != nil {
				w.halt(stop)
			}
		})
	}
}

func (w *World) appendToHistory(ctx context.Context, entry *journal.Entry) {
	duringPause := w.Paused() && (entry.Cause == journal.ByAlways || entry.Cause == journal.ByGame)
	switch {
	case !w.historyOn():
		w.history.Clear()
		w.history.Retire(entry)
	case entry.Cause == journal.ByRewind:
		// A rewind shortens history, and is no part of it.
	case duringPause && entry.Redefines() == "" && w.Seeker() == nil: // A recording keeps its entries apart.
		w.observe(ctx, func(tx *journal.Tx) { w.history.AppendIdle(tx, entry) })
	default:
		w.history.Append(entry)
		w.history.Preallocate(entry)
	}
}

// observe reads the world for bookkeeping, which must go on even if the command was cancelled.
func (w *World) observe(ctx context.Context, fn func(*journal.Tx)) {
	reloads := w.reloads
	err := w.View(context.WithoutCancel(ctx), func(tx *journal.Tx) error {
		if w.reloads != reloads {
			return errChangedElsewhere
		}
		fn(tx)
		return nil
	})
	if err != nil {
		w.history.Clear() // History may have a gap now.
	}
}

func changesNothing(entry *journal.Entry) bool {
	before, after := &entry.Before, &entry.After
	return len(entry.Records) == 0 &&
		before.Clock == after.Clock &&
		before.Definitions == after.Definitions &&
		slices.Equal(before.Systems, after.Systems) &&
		maps.Equal(before.Timers, after.Timers) &&
		maps.Equal(before.Disabled, after.Disabled)
}

// Revert takes back the entries of history from the given index on, and drops them.
func (w *World) Revert(ctx context.Context, index int) (*journal.Entry, error) {
	author := journal.Author{Cause: journal.ByRewind}
	var carried []journal.Record
	entry, err := w.transact(Restoring(ctx), author, journal.RecordBoth, func(tx *journal.Tx) (err error) {
		if index >= len(w.history.Entries()) {
			return errChangedElsewhere
		}
		err = tx.Revert(w.history.Entries()[index:])
		carried = tx.Carried()
		return err
	})
	if err != nil {
		return nil, err
	}
	w.SetTurnovers(w.TurnoversBefore(index))
	w.history.Truncate(index)
	w.history.AppendCarried(entry.After, carried)
	w.finishGoingBack(ctx, entry)
	return entry, nil
}
