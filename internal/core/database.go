package core

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

var errChangedElsewhere = errors.New("another process has changed the world since, which clears history")

// UseDatabase moves a new, empty world onto a database.
func (w *World) UseDatabase(db journal.Durable) {
	meta := w.store.Meta
	w.store = journal.NewStore(db)
	w.store.Meta = meta
}

// beginDatabase begins a database transaction, and loads what other processes have committed.
func (w *World) beginDatabase(ctx context.Context, mode journal.Mode) error {
	db := w.store.Durable
	begin := db.Begin
	if mode == journal.ReadOnly {
		begin = db.BeginRead
	}
	if err := begin(ctx); err != nil {
		return err
	}
	changed, err := w.store.Reload()
	if err != nil {
		db.Rollback()
		return err
	}
	if changed {
		w.history.Clear() // History has a gap now.
		w.version++
		w.reloads++
	}
	return nil
}

// commitDatabase commits the database transaction of a system run. If the run ends the system's
// turn, the same transaction stores the metadata that updateMetaAfterRun produces.
func (w *World) commitDatabase(r *run, endsTurn bool, updateMetaAfterRun func(*run, *journal.Meta)) error {
	if endsTurn {
		meta := r.tx.Meta
		updateMetaAfterRun(r, &meta)
		r.tx.StoreMeta(meta)
	}
	err := w.store.Durable.Commit()
	if err != nil {
		r.tx.Rollback()
		r.tx.Close()
		w.store.Durable.Rollback()
	}
	return err
}
