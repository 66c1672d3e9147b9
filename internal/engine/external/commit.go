package external

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Commit implements [backend.Backend]. It sends the staged edits to the game, and tries to revert
// them all if one fails. Once it has begun to write, cancelling the context does not stop it.
func (b *Backend) Commit() error {
	if applied, err := b.commitStages(b.stagedWrites()); err != nil {
		b.warnings = nil
		return fmt.Errorf("%w%s", err, b.revert(applied))
	}

	// Keep the new entities that are still alive. Rollback despawns the others and clears the edits.
	b.spawned = slices.DeleteFunc(b.spawned, b.isAlive)
	b.Rollback()
	return nil
}

// commitStages applies the stages in order, and stops at the first failure. It returns the writes
// that the game has made, or may have made in part.
func (b *Backend) commitStages(stages [][]Write) (applied []Write, err error) {
	pace := commitPace{meter: budget.From(b.ctx), started: time.Now()}
	for _, writes := range stages {
		pace.total += len(writes)
	}
	const bytesPerWrite = 128 // The lists of staged and of applied writes each have a Write.
	if err := pace.meter.Reserve(budget.Product(pace.total, bytesPerWrite)); err != nil {
		return nil, err
	}
	applied = make([]Write, 0, pace.total)

	for _, writes := range stages {
		for batch := range slices.Chunk(writes, writesPerBatch) {
			// Despawns cannot be taken back, so a commit that has reached them goes on to its end.
			if !batch[0].IsDespawn() {
				if err := pace.check(); err != nil {
					return applied, err
				}
			}
			done, err := b.game.Apply(context.WithoutCancel(b.ctx), batch)
			applied = append(applied, batch[:done]...)
			if err != nil && done < len(batch) {
				failed := batch[done]
				if _, refused := errors.AsType[RefusedError](err); !refused && !failed.IsDespawn() {
					applied = append(applied, failed)
				}
				return applied, fmt.Errorf("the game refused %s: %w", b.describe(failed), err)
			}
			pace.done += len(batch)
		}
	}
	return applied, nil
}

// isForNewEntity reports whether w changes a component of one of the spawned entities.
func isForNewEntity(w Write, spawned map[uint64]bool) bool {
	return !w.IsDespawn() && !w.isResource() && spawned[w.ID]
}

// Warn adds a warning to those that [Backend.Warnings] returns for the current transaction.
func (b *Backend) Warn(text string) { b.warnings = append(b.warnings, text) }

// Warnings implements [backend.External].
func (b *Backend) Warnings() []string { return b.warnings }

// applyAll tries every write, even after one has failed, and returns the outcome of each.
func (b *Backend) applyAll(writes []Write) []error {
	outcomes := make([]error, len(writes))
	for from := 0; from < len(writes); from++ {
		done, err := b.game.Apply(context.WithoutCancel(b.ctx), writes[from:])
		from += done
		if err == nil || from >= len(writes) {
			break
		}
		outcomes[from] = err
	}
	return outcomes
}

// spawnedIDs returns the game's ids for the entities that this transaction made.
func (b *Backend) spawnedIDs() map[uint64]bool {
	spawned := map[uint64]bool{}
	for _, e := range b.spawned {
		id, _ := b.ids.ID(e)
		spawned[id] = true
	}
	return spawned
}

// isAlive reports whether e is alive, counting the edits that this transaction has staged.
func (b *Backend) isAlive(e schema.Entity) bool {
	n, slot := column.Locate(e)
	return b.Entities().Page(n).Has(slot)
}

// stagedWrites turns the edited pages into three stages of writes: sets, removals and despawns.
// The changes that are hardest to revert come last.
func (b *Backend) stagedWrites() [][]Write {
	var sets, removals, despawns []Write
	for _, edit := range b.edits {
		changed := edit.before.Diff(edit.page)
		if cap(sets)-len(sets) < changed.Count() {
			sets = slices.Grow(sets, max(len(sets), changed.Count())) // Doubling copies less than append would.
		}
		for slot := range changed.Slots() {
			e := column.EntityAt(edit.page.N, slot)
			id, _ := b.ids.ID(e)
			w := Write{ID: id, Component: edit.component, Old: edit.before, New: edit.page, Slot: slot}
			switch {
			case edit.component == entitiesComponent && !edit.page.Has(slot):
				despawns = append(despawns, Write{ID: id})
			case edit.component == entitiesComponent:
				// Spawn has already made the entity.
			case edit.page.Has(slot):
				sets = append(sets, w)
			case b.isAlive(e):
				removals = append(removals, w)
			}
		}
	}
	return [][]Write{sets, removals, despawns}
}

// describe words a write for an error message, such as "adding health to @3".
func (b *Backend) describe(w Write) string {
	if w.isResource() {
		return "setting " + names.Quote(w.New.Layout.Name)
	}
	entity := b.ids.Format(b.ids.Handle(w.ID))
	switch {
	case w.IsDespawn():
		return "despawning " + entity
	case !w.New.Has(w.Slot):
		return "removing " + names.Quote(w.New.Layout.Name) + " from " + entity
	case !w.Old.Has(w.Slot):
		return "adding " + names.Quote(w.New.Layout.Name) + " to " + entity
	}
	return "setting " + names.Quote(w.New.Layout.Name) + " on " + entity
}
