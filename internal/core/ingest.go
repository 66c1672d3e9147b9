package core

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Ingest records a change that has already happened elsewhere, such as in a game that this world
// mirrors. Unlike [World.Edit], it copies old values only if history or a subscriber wants them.
// It may therefore be unable to roll back, so fn must check its input before it writes.
func (w *World) Ingest(
	ctx context.Context,
	author journal.Author,
	coverage journal.Coverage,
	fn func(*journal.Tx) error,
) (*journal.Entry, error) {
	if w.stop == nil { // A stop may still refer to old entries.
		w.history.Recycle()
	}
	entry, err := w.transact(ctx, author, w.recordingMode(), fn)
	if err != nil {
		return nil, err
	}
	entry.Coverage = coverage
	w.record(ctx, entry)
	return entry, nil
}
