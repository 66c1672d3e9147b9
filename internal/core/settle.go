package core

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// MaxSchemaChanges bounds the retries of a read on an engine whose types keep changing.
const MaxSchemaChanges = 64

// SettleTypes reads all of an engine's data, until no value makes the engine change a type. A read of
// the whole world that cannot start again, such as a save, then does not meet [ErrSchemaChanged].
// The caller holds the lock.
func (w *World) SettleTypes(ctx context.Context) (err error) {
	if w.store.External == nil || w.Capabilities().Can(capability.DirectReads) {
		return nil
	}
	for range MaxSchemaChanges {
		if err = w.View(ctx, readEverything); !errors.Is(err, ErrSchemaChanged) {
			break
		}
	}
	return err
}

func readEverything(tx *journal.Tx) error {
	var components []*journal.Table
	for _, t := range tx.Tables() {
		if t.Resource {
			tx.Page(t, 0)
		} else {
			components = append(components, t)
		}
	}
	return tx.Scan(nil, nil, components, func(*backend.Batch) error { return context.Cause(tx.Context()) })
}
