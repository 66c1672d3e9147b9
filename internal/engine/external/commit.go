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

// errSkipped is the outcome of a write that was not tried because an earlier write had failed.
var errSkipped = errors.New("it was not tried")

// Commit implements [backend.Backend]. It sends the staged edits to the game, and tries to revert
// them all if one fails. Once it has begun to write, cancelling the context does not stop it.
func (b *Backend) Commit() error {
	stages := b.stagedWrites()
	if err := b.validate(stages); err != nil {
		return err
	}

	progress := commitProgress{spawned: b.spawnedIDs(), diedEarly: map[uint64]bool{}}
	if err := b.commitStages(stages, &progress); err != nil {
		b.warnings = nil
		return fmt.Errorf("%w%s", err, b.revert(progress.applied))
	}
	if n := len(progress.diedEarly); n > 0 {
		b.Warn(names.Count(n, "entity") + " died before the edit reached the game")
	}

	// Keep the new entities that are still alive. Rollback despawns the others and clears the edits.
	b.spawned = slices.DeleteFunc(b.spawned, b.isAlive)
	b.Rollback()
	return nil
}

// commitStages applies the stages in order, and stops at the first failure.
func (b *Backend) commitStages(stages [][]Write, progress *commitProgress) error {
	pace := commitPace{meter: budget.From(b.ctx), started: time.Now()}
	for _, writes := range stages {
		pace.total += len(writes)
	}
	const bytesPerWrite = 128 // The lists of staged and of applied writes each have a Write.
	if err := pace.meter.Reserve(budget.Product(pace.total, bytesPerWrite)); err != nil {
		return err
	}
	progress.applied = make([]Write, 0, pace.total)

	batchSize := writesPerBatch
	if b.outOfProcess != nil {
		batchSize = max(pace.total, 1) // Such a game is not held up, and each batch is a round trip.
	}
	for _, writes := range stages {
		for batch := range slices.Chunk(writes, batchSize) {
			// Despawns cannot be taken back, so a commit that has reached them goes on to its end.
			if b.outOfProcess == nil && !batch[0].IsDespawn() {
				if err := pace.check(); err != nil {
					return err
				}
			}
			if err := b.commitStage(batch, progress); err != nil {
				return err
			}
			pace.done += len(batch)
		}
	}
	return nil
}

// commitProgress is the state that one commit carries from stage to stage.
type commitProgress struct {
	// spawned holds the ids of the entities that the transaction made.
	spawned map[uint64]bool
	// applied lists the writes that the game has made, or may have made in whole or in part.
	applied []Write
	// diedEarly holds the ids of the entities that died before a write reached them.
	diedEarly map[uint64]bool
}

// commitStage applies one stage of writes. Its error describes the first write that failed, and
// counts the others.
func (b *Backend) commitStage(writes []Write, progress *commitProgress) error {
	outOfProcess := b.outOfProcess != nil
	var firstFailure error
	failures := 0
	for i, err := range b.apply(writes) {
		w := writes[i]
		_, refused := errors.AsType[RefusedError](err)
		switch {
		case err == nil:
			progress.applied = append(progress.applied, w)
		case errors.Is(err, errSkipped):
		case outOfProcess && errors.Is(err, ErrDead):
			// This is no failure: the result is as if the entity had died just after the write.
			if !w.IsDespawn() {
				progress.diedEarly[w.ID] = true
			}
		case outOfProcess && refused && isForNewEntity(w, progress.spawned) && !w.New.CreatedBySet(w.Slot):
			// The value is a copy, such as one that undo restores. The entity is made without it.
			b.leaveOut(w, err)
		default:
			failures++
			if firstFailure == nil {
				firstFailure = b.writeError(w, err)
			}
			mayHaveApplied := !refused && (outOfProcess || !w.IsDespawn())
			if mayHaveApplied {
				progress.applied = append(progress.applied, w)
			}
		}
	}
	if failures > 1 {
		return fmt.Errorf("%w; %d more failed", firstFailure, failures-1)
	}
	return firstFailure
}

// isForNewEntity reports whether w changes a component of one of the spawned entities.
func isForNewEntity(w Write, spawned map[uint64]bool) bool {
	return !w.IsDespawn() && !w.isResource() && spawned[w.ID]
}

// writeError returns the error to show the user for a write that failed with err.
func (b *Backend) writeError(w Write, err error) error {
	if _, unconfirmed := errors.AsType[UnconfirmedError](err); unconfirmed {
		return fmt.Errorf("the game did not answer %s, and may have made it or crashed on it: %w", b.describe(w), err)
	}
	return fmt.Errorf("the game refused %s: %w", b.describe(w), err)
}

// Warn adds a warning to those that [Backend.Warnings] returns for the current transaction.
func (b *Backend) Warn(text string) { b.warnings = append(b.warnings, text) }

// Warnings implements [backend.External].
func (b *Backend) Warnings() []string { return b.warnings }

// apply sends the writes to the game, and returns the outcome of each. An in-process game stops at
// the first failure, and the writes after it get errSkipped.
func (b *Backend) apply(writes []Write) []error {
	if len(writes) == 0 {
		return nil
	}
	ctx := context.WithoutCancel(b.ctx)
	if b.outOfProcess != nil {
		return b.outOfProcess.Apply(ctx, writes)
	}

	outcomes := make([]error, len(writes))
	done, err := b.inProcess.Apply(ctx, writes)
	if err != nil && done < len(writes) {
		outcomes[done] = err
		for i := done + 1; i < len(writes); i++ {
			outcomes[i] = errSkipped
		}
	}
	return outcomes
}

// applyAll is like apply, but it tries every write even after one has failed.
func (b *Backend) applyAll(writes []Write) []error {
	outcomes := b.apply(writes)
	from := 0
	for {
		skipped := slices.Index(outcomes[from:], errSkipped)
		if skipped < 0 {
			return outcomes
		}
		from += skipped
		copy(outcomes[from:], b.apply(writes[from:]))
	}
}

// validate checks the writes before any is sent to an out-of-process game. An invalid write fails
// the commit, with two exceptions for a new entity: a component that nobody can write, and a copied
// value such as one that undo restores. Those writes are removed from stages.
func (b *Backend) validate(stages [][]Write) error {
	if b.outOfProcess == nil || len(b.edits) == 0 {
		return nil
	}
	spawned := b.spawnedIDs()
	for stage, writes := range stages {
		faults, err := b.outOfProcess.Validate(b.ctx, writes)
		if err != nil {
			return err
		}
		stages[stage] = nil
		for i, w := range writes {
			fault := faults[i]
			if fault == nil {
				stages[stage] = append(stages[stage], w)
				continue
			}

			unwritable, isUnwritable := errors.AsType[UnwritableError](fault)
			canLeaveOut := isForNewEntity(w, spawned) && (isUnwritable || !w.New.CreatedBySet(w.Slot))
			if !canLeaveOut {
				return fmt.Errorf("%s is refused: %w", b.describe(w), fault)
			}
			// A copy of a derived component needs no warning, since the game computes it again.
			if !unwritable.Derived || w.New.CreatedBySet(w.Slot) {
				b.leaveOut(w, fault)
			}
		}
	}
	return nil
}

// leaveOut warns that a new entity was made without the component that w sets. It gives each
// distinct warning once.
func (b *Backend) leaveOut(w Write, reason error) {
	warning := fmt.Sprintf("%s was left out: %v", names.Quote(w.New.Layout.Name), reason)
	if !slices.Contains(b.warnings, warning) {
		b.Warn(warning)
	}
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
