package core

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const (
	defaultHistoryLimit = 256 << 20
	// historyLinger is how long history stays on after the last client has left.
	historyLinger = 10 * time.Minute
)

type follower struct{ deliver func(*journal.Entry) bool }

func (w *World) historyOn() bool {
	if !w.lastClient.IsZero() && time.Since(w.lastClient) > historyLinger {
		w.lastClient = time.Time{}
	}
	return w.keepHistory || w.clients > 0 || !w.lastClient.IsZero() || (w.debugger != nil && w.debugger.HasBreakpoints())
}

// mode returns what a transaction must record for those who are listening.
func (w *World) mode() journal.Mode {
	switch {
	case len(w.followers) > 0:
		return journal.RecordBoth
	case w.historyOn():
		return journal.RecordOld
	}
	return journal.Unrecorded
}

func (w *World) begin(ctx context.Context, mode journal.Mode) error {
	if w.game != nil && !w.game.inside {
		return errOutside
	}
	if w.store.Durable != nil {
		return w.beginDurable(ctx, mode)
	}
	return w.store.Backend.Begin(ctx)
}

func (w *World) view(ctx context.Context, fn func(*journal.Tx) error) error {
	if err := w.begin(ctx, journal.ReadOnly); err != nil {
		return err
	}
	defer w.store.Backend.Rollback()
	tx := w.store.Begin(ctx, journal.Author{}, journal.ReadOnly)
	defer tx.Close()
	tx.DT = w.tickLength()
	return journal.Catch(func() error { return fn(tx) })
}

// edit applies fn whole or not at all. A panic passes through, after the rollback.
func (w *World) edit(ctx context.Context, author journal.Author, mode journal.Mode, fn func(*journal.Tx) error) (*journal.Entry, error) {
	e, err := w.apply(ctx, author, mode, fn)
	if err != nil {
		return nil, err
	}
	w.record(ctx, e)
	return e, nil
}

// apply is edit without the record.
func (w *World) apply(ctx context.Context, author journal.Author, mode journal.Mode, fn func(*journal.Tx) error) (*journal.Entry, error) {
	if err := w.begin(ctx, mode); err != nil {
		return nil, err
	}
	tx := w.store.Begin(ctx, author, mode)
	tx.DT = w.tickLength()
	committed := false
	defer func() {
		if !committed {
			tx.Rollback()
			tx.Close()
			w.store.Backend.Rollback()
		}
	}()
	err := journal.Catch(func() error { return fn(tx) })
	if err == nil {
		err = tx.Seal()
	}
	if err == nil {
		tx.StoreMeta(tx.Meta)
		err = w.store.Backend.Commit()
	}
	if err != nil {
		return nil, err
	}
	committed = true
	e := tx.Commit()
	if w.game != nil {
		e.Warnings = w.store.External.Warnings()
	}
	return e, nil
}

// record is publish for a transaction of ours.
func (w *World) record(ctx context.Context, e *journal.Entry) {
	if w.game != nil {
		e = w.game.edited(ctx, e)
	}
	w.publish(ctx, e)
}

// publish gives the entry just committed to history, followers and breakpoints.
func (w *World) publish(ctx context.Context, e *journal.Entry) {
	unrecorded := w.mode() == journal.Unrecorded
	if !unrecorded && changesNothing(e) && e.Cause != journal.ByStep {
		return
	}
	w.version++
	idle := w.Paused() && (e.Cause == journal.ByAlways || e.Cause == journal.ByGame) && e.Redefines() == ""
	switch {
	case !w.historyOn():
		w.history.Clear()
		w.history.Retire(e)
	case e.Cause == journal.ByRewind:
	case idle:
		w.observe(ctx, func(tx *journal.Tx) { w.history.AppendIdle(tx, e) })
	default:
		w.history.Append(e)
	}
	w.followers = slices.DeleteFunc(w.followers, func(f *follower) bool { return !f.deliver(e) })
	if w.debugger != nil && !unrecorded {
		w.observe(ctx, func(tx *journal.Tx) {
			if stop := w.debugger.After(tx, e); stop != nil {
				w.halt(stop)
			}
		})
	}
}

// observe reads the world for bookkeeping, which goes on even if the command was cancelled.
func (w *World) observe(ctx context.Context, fn func(*journal.Tx)) {
	reloads := w.reloads
	err := w.view(context.WithoutCancel(ctx), func(tx *journal.Tx) error {
		if w.reloads != reloads {
			return errOvertaken
		}
		fn(tx)
		return nil
	})
	if err != nil {
		w.history.Clear() // it may have a gap now
	}
}

func changesNothing(e *journal.Entry) bool {
	a, b := &e.Before, &e.After
	return len(e.Records) == 0 && a.Clock == b.Clock && slices.Equal(a.Systems, b.Systems) &&
		maps.Equal(a.Timers, b.Timers) && maps.Equal(a.Disabled, b.Disabled)
}

func (w *World) takeBack(ctx context.Context, i int) (*journal.Entry, error) {
	e, err := w.apply(Restoring(ctx), journal.Author{Cause: journal.ByRewind}, journal.RecordBoth, func(tx *journal.Tx) error {
		if i >= len(w.history.Entries()) {
			return errOvertaken
		}
		return tx.Revert(w.history.Entries()[i:])
	})
	if err != nil {
		return nil, err
	}
	w.history.Truncate(i)
	w.store.Rewound(e.After.NextID)
	w.stop, w.stoppedBefore = nil, ""
	w.record(ctx, e)
	return e, nil
}
