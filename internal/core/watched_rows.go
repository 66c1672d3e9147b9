package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// RowSet stands for the rows that some entities have in some components.
type RowSet struct {
	Components []string
	Entities   []schema.Entity
}

// RowWatcher is a [Debugger] that can tell in advance which rows its watches read.
type RowWatcher interface {
	// WatchedRows returns the rows that must be up to date when a tick ends, apart from the recorded components.
	WatchedRows(tx *journal.Tx) RowSet
}

// FollowsRows reports whether the world's backend keeps the [RowWatcher.WatchedRows] up to date.
func (w *World) FollowsRows() bool { return w.store.Backend.Traits().FollowsRows }

// WatchedRows is [RowWatcher.WatchedRows] for the world's debugger.
func (s Scheduler) WatchedRows(ctx context.Context) (rows RowSet) {
	watcher, ok := s.w.debugger.(RowWatcher)
	if !ok || !s.w.FollowsRows() {
		return rows
	}
	_ = s.w.View(ctx, func(tx *journal.Tx) error { // A world that cannot be read takes no samples either.
		rows = watcher.WatchedRows(tx)
		return nil
	})
	return rows
}
