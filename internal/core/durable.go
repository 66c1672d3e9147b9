package core

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

var errOvertaken = errors.New("another process has changed the world since, which clears history")

// UseDatabase moves a new, empty world onto a database.
func (w *World) UseDatabase(d journal.Durable) {
	meta := w.store.Meta
	w.store = journal.NewStore(d)
	w.store.Meta = meta
}

// beginDurable begins a transaction on a database, and takes in what other processes have committed.
func (w *World) beginDurable(ctx context.Context, mode journal.Mode) error {
	d := w.store.Durable
	begin := d.Begin
	if mode == journal.ReadOnly {
		begin = d.BeginRead
	}
	if err := begin(ctx); err != nil {
		return err
	}
	moved, err := w.store.Reload()
	if err != nil {
		d.Rollback()
	} else if moved {
		w.history.Clear() // it has a gap now
		w.version++
		w.reloads++
	}
	return err
}

// turn is advance, and reports whether that completed a tick. On a database,
// other writers wait from the choice of a system to the end of its run.
func (w *World) turn(ctx context.Context, p pace) (last *journal.Entry, completed bool, tolerated, err error) {
	if d := w.store.Durable; d != nil {
		if err := w.beginDurable(ctx, journal.Unrecorded); err != nil {
			return nil, false, nil, err
		}
		defer d.Rollback()
	}
	tick := w.store.Meta.Tick
	last, tolerated, err = w.advance(ctx, p)
	if last != nil {
		return last, last.After.Tick != last.Before.Tick, tolerated, err
	}
	return nil, w.store.Meta.Tick != tick, tolerated, err
}

// commitDurable ends the database's transaction for a run. If the run counts, it stores the clock as conclude will leave it.
func (w *World) commitDurable(r *run, counts bool, conclude func(*run, *journal.Meta)) error {
	if counts {
		meta := r.tx.Meta
		conclude(r, &meta)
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
