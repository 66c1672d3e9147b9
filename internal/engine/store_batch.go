package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// This file commits a transaction to a [BatchWriter].

const (
	// maxSpareEntities limits how many entities are spawned in advance by one request.
	maxSpareEntities = 1024
	// bytesPerWrite is what a commit reserves for each write, which is staged and then listed as applied.
	bytesPerWrite = 128
)

// spawnAhead returns an entity that the game has made already. Entities are spawned in batches that
// double in size, so that n spawns take about log n round trips.
func (s *store) spawnAhead() schema.Entity {
	staged := &s.staged
	if len(staged.spare) == 0 {
		count := min(max(len(staged.spawned), 1), maxSpareEntities)
		s.driver.snapshot.outdated = true
		var err error
		staged.spare, err = s.driver.batchWriter.Spawn(context.WithoutCancel(s.ctx), count)
		must(err)
	}
	e := staged.spare[0]
	staged.spare = staged.spare[1:]
	staged.spawned = append(staged.spawned, e)
	return e
}

// despawnUnused despawns the entities that were spawned in advance, and that no commit has kept.
// It returns those that the game would not despawn.
func (s *store) despawnUnused() (remaining []schema.Entity) {
	var writes []Write
	for _, e := range slices.Concat(s.staged.spawned, s.staged.spare) {
		writes = append(writes, Write{Op: Despawn, Entity: e})
	}
	s.staged.spawned = nil
	s.staged.spare = nil
	for i, err := range s.applyBatch(writes) {
		if err != nil && !errors.Is(err, ErrDead) {
			remaining = append(remaining, writes[i].Entity)
		}
	}
	return remaining
}

// applyBatch sends the writes together, and returns the outcome of each.
func (s *store) applyBatch(writes []Write) []error {
	if len(writes) == 0 {
		return nil
	}
	s.driver.snapshot.outdated = true
	_, err := s.driver.session.Apply(context.WithoutCancel(s.ctx), writes)
	if outcomes, ok := errors.AsType[WriteErrors](err); ok {
		return outcomes
	}
	return slices.Repeat([]error{err}, len(writes))
}

// batchCommit is the state of one commit to a [BatchWriter].
type batchCommit struct {
	*store
	// isNew marks the entities that the transaction made.
	isNew map[schema.Entity]bool
	// applied lists the writes that the game has made, or may have made in whole or in part.
	applied []Write
	// diedEarly marks the entities that died before a write reached them.
	diedEarly map[schema.Entity]bool
}

// sendBatches validates the writes and sends them in stages. It tries to revert them all if one fails.
func (s *store) sendBatches(writes []Write) error {
	if err := budget.From(s.ctx).Reserve(budget.Product(len(writes), bytesPerWrite)); err != nil {
		return err
	}
	c := batchCommit{store: s, isNew: map[schema.Entity]bool{}, diedEarly: map[schema.Entity]bool{}}
	for _, e := range s.staged.spawned {
		c.isNew[e] = true
	}

	var stages [][]Write
	for _, op := range []Op{Set, Remove, Despawn} {
		stage, err := c.validate(slices.DeleteFunc(slices.Clone(writes), func(w Write) bool { return w.Op != op }))
		if err != nil {
			return err
		}
		stages = append(stages, stage)
	}
	for _, stage := range stages {
		if err := c.send(stage); err != nil {
			s.warnings = nil
			return fmt.Errorf("%w; %s", err, describeRemaining(c.revert()))
		}
	}
	if n := len(c.diedEarly); n > 0 {
		s.warnings = append(s.warnings, names.Count(n, "entity")+" died before the edit reached the game")
	}

	// The new entities that are still alive are kept. Rollback despawns the others.
	s.staged.spawned = slices.DeleteFunc(s.staged.spawned, s.isAlive)
	return nil
}

// validate returns the writes to send. An invalid write fails the commit, with two exceptions for a
// new entity: a component that nobody can write, and a copied value. Those writes are left out.
func (c *batchCommit) validate(writes []Write) (valid []Write, err error) {
	faults, err := c.driver.batchWriter.Validate(c.ctx, writes)
	if err != nil {
		return nil, err
	}
	for i, w := range writes {
		fault := faults[i]
		if fault == nil {
			valid = append(valid, w)
			continue
		}

		unwritable, isUnwritable := errors.AsType[UnwritableError](fault)
		canLeaveOut := c.isForNewEntity(w) && (isUnwritable || w.isCopy)
		if !canLeaveOut {
			return nil, fmt.Errorf("%s is refused: %w", c.describe(w), fault)
		}
		// A copy of a derived component needs no warning, since the game computes it again.
		if !unwritable.Derived || !w.isCopy {
			c.leaveOut(w, fault)
		}
	}
	return valid, nil
}

// send applies one stage of writes. Its error describes the first that failed, and counts the others.
func (c *batchCommit) send(writes []Write) error {
	var failures []error
	for i, err := range c.applyBatch(writes) {
		w := writes[i]
		_, refused := errors.AsType[RefusedError](err)
		switch {
		case err == nil:
			c.applied = append(c.applied, w)
		case errors.Is(err, ErrDead):
			// This is no failure: the result is as if the entity had died just after the write.
			if w.Op != Despawn {
				c.diedEarly[w.Entity] = true
			}
		case refused && c.isForNewEntity(w) && w.isCopy:
			c.leaveOut(w, err)
		default:
			failures = append(failures, c.writeError(w, err))
			if !refused {
				c.applied = append(c.applied, w)
			}
		}
	}
	switch len(failures) {
	case 0:
		return nil
	case 1:
		return failures[0]
	}
	return fmt.Errorf("%w; %d more failed", failures[0], len(failures)-1)
}

// isForNewEntity reports whether w changes a component of an entity that the transaction made.
func (c *batchCommit) isForNewEntity(w Write) bool { return w.Op != Despawn && c.isNew[w.Entity] }

// writeError returns the error to show the user for a write that failed with err.
func (c *batchCommit) writeError(w Write, err error) error {
	if _, unconfirmed := errors.AsType[UnconfirmedError](err); unconfirmed {
		return fmt.Errorf("the game did not answer %s, and may have made it or crashed on it: %w", c.describe(w), err)
	}
	return fmt.Errorf("the game refused %s: %w", c.describe(w), err)
}

// leaveOut warns that a new entity was made without the component that w sets. It gives each
// distinct warning once.
func (c *batchCommit) leaveOut(w Write, reason error) {
	warning := fmt.Sprintf("%s was left out: %v", names.Quote(w.Component.Name), reason)
	if !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// revert takes back the applied writes, and describes the changes that remain.
func (c *batchCommit) revert() (remaining []string) {
	var originals, inverses []Write
	for _, w := range slices.Backward(c.applied) {
		inverse, whole := w.inverse()
		switch {
		case !whole:
			remaining = append(remaining, c.describe(w))
		case !c.isForNewEntity(w):
			originals = append(originals, w)
			inverses = append(inverses, inverse)
		}
	}
	for i, err := range c.applyBatch(inverses) {
		if err != nil && !errors.Is(err, ErrDead) {
			remaining = append(remaining, c.describe(originals[i]))
		}
	}
	for _, e := range c.despawnUnused() {
		remaining = append(remaining, "spawning "+c.IDs().Format(e))
	}
	return append(remaining, c.driver.batchWriter.Leftovers(inverses)...)
}

// describeRemaining words the list of changes that a failed commit could not revert.
func describeRemaining(changes []string) string {
	const maxListed = 20
	if len(changes) == 0 {
		return "nothing was changed"
	}
	if len(changes) > maxListed {
		changes = append(changes[:maxListed], fmt.Sprintf("and %d more", len(changes)-maxListed))
	}
	return "all was put back except " + strings.Join(changes, ", ")
}
