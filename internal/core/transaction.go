package core

import (
	"context"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

var gameAuthor = journal.Author{Cause: journal.ByGame}

// View calls fn with a read-only transaction.
func (w *World) View(ctx context.Context, fn func(*journal.Tx) error) error {
	if err := w.beginBackend(ctx, journal.ReadOnly); err != nil {
		return err
	}
	defer w.store.Backend.Rollback()
	tx := w.store.Begin(ctx, journal.Author{}, journal.ReadOnly)
	defer tx.Close()
	tx.DT = w.tickLength()
	tx.FewRows = !w.Capabilities().Can(capability.DirectReads) && InVisit(ctx)
	return journal.Catch(func() error { return fn(tx) })
}

// Edit applies fn whole or not at all. The entry has both old and new values, so it can be undone.
func (w *World) Edit(ctx context.Context, author journal.Author, fn func(*journal.Tx) error) (*journal.Entry, error) {
	return w.edit(ctx, author, journal.RecordBoth, fn)
}

// Load is [World.Edit] for filling a world from a file. It keeps no copy of the new values,
// and history starts after it.
func (w *World) Load(ctx context.Context, fn func(*journal.Tx) error) error {
	_, err := w.edit(ctx, gameAuthor, w.rollbackMode(), fn)
	if err == nil {
		w.history.Clear()
	}
	return err
}

// GameView is [World.View] for the game's own code. It takes the lock itself.
func (w *World) GameView(fn func(*journal.Tx) error) error {
	w.acquire()
	defer w.release()
	return w.View(context.Background(), func(tx *journal.Tx) error {
		// Each view draws from a random stream of its own, so reading never disturbs the world's.
		tx.Stream = "view " + strconv.Itoa(w.randomViews)
		err := w.CallGame(func() error { return fn(tx) })
		if tx.UsedRand() {
			w.randomViews++
		}
		return err
	})
}

// GameUpdate changes the world for the game's own code, outside any system. It takes
// the lock itself. If fn fails or panics, nothing is changed.
func (w *World) GameUpdate(fn func(*journal.Tx) error) error {
	w.acquire()
	defer w.release()
	_, err := w.edit(context.Background(), gameAuthor, w.rollbackMode(), func(tx *journal.Tx) error {
		return w.CallGame(func() error { return fn(tx) })
	})
	return err
}

// edit commits a transaction and records it.
func (w *World) edit(ctx context.Context, author journal.Author, mode journal.Mode, fn func(*journal.Tx) error) (*journal.Entry, error) {
	entry, err := w.transact(ctx, author, mode, fn)
	if err != nil {
		return nil, err
	}
	w.record(ctx, entry)
	return entry, nil
}

// transact applies fn whole or not at all, and leaves it to the caller to record the entry.
// A panic in fn passes through, after the rollback.
func (w *World) transact(ctx context.Context, author journal.Author, mode journal.Mode, fn func(*journal.Tx) error) (*journal.Entry, error) {
	if err := w.beginBackend(ctx, mode); err != nil {
		return nil, err
	}
	tx := w.store.Begin(ctx, author, mode)
	tx.DT = w.tickLength()
	if author.Cause == journal.ByUser || author.Cause == journal.ByRewind {
		tx.Meter = budget.From(ctx)
	}
	committed := false
	defer func() {
		if !committed {
			tx.Rollback()
			tx.Close()
			w.store.Backend.Rollback()
		}
	}()

	if err := journal.Catch(func() error { return fn(tx) }); err != nil {
		return nil, err
	}
	if err := tx.Seal(); err != nil {
		return nil, err
	}
	if err := tx.CheckGrowth(); err != nil {
		return nil, err
	}
	tx.StoreMeta(tx.Meta)
	if err := w.store.Backend.Commit(); err != nil {
		return nil, err
	}
	committed = true

	entry := tx.Commit()
	if w.store.External != nil {
		entry.Warnings = w.store.External.Warnings()
	}
	return entry, nil
}

// beginBackend begins the backend's transaction. The journal's transactions run inside it.
func (w *World) beginBackend(ctx context.Context, mode journal.Mode) error {
	if err := w.control.PrepareTx(); err != nil {
		return err
	}
	if w.store.Durable != nil {
		return w.beginDatabase(ctx, mode)
	}
	return w.store.Backend.Begin(ctx)
}
