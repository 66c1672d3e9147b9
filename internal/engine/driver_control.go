package engine

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// control is a [Driver] in its role as the world's [core.Control].
type control Driver

// Lock implements [core.Control].
func (c *control) Lock(ctx context.Context) error {
	d := (*Driver)(c)
	if core.IsBackground(ctx) {
		d.awaitSnapshot(ctx)
	}
	if err := d.takeTurn(ctx); err != nil {
		return err
	}
	if err := d.world.TryLockState(ctx); err != nil {
		<-d.turn
		return err
	}
	d.hasTurn = true
	d.lockedAt = time.Now()
	var err error
	if !letsGameRun(ctx) {
		err = d.holdGame()
	}
	if err == nil {
		err = d.refreshForClient(ctx)
	}
	if err != nil {
		c.Unlock()
	}
	return err
}

// Unlock implements [core.Control].
func (c *control) Unlock() {
	d := (*Driver)(c)
	hadTurn := d.hasTurn
	switch {
	case hadTurn:
		d.finishLease()
		d.noteSnapshotDue()
	case d.tryTakeTurn():
		// A client that leaves has only the lock, and its pause must end with it.
		hadTurn = true
		_ = d.pushPause(context.Background()) // The next holder of the turn tries again.
	}
	d.hasTurn = false
	d.scheduler.Release()
	if hadTurn {
		<-d.turn
	}
	d.wake()
}

// PrepareTx implements [core.Control].
func (c *control) PrepareTx() error {
	if !c.hasTurn {
		return core.ErrNoAccess
	}
	return (*Driver)(c).applyPending()
}

// SyncPause implements [core.Control].
func (c *control) SyncPause(ctx context.Context) error { return (*Driver)(c).pushPause(ctx) }

// Step implements [core.Control].
func (c *control) Step(ctx context.Context, name string) (*journal.Entry, error) {
	d := (*Driver)(c)
	if d.stepper == nil {
		return d.stepBetweenSamples(ctx, name)
	}
	if err := d.requireKnownSystems(); err != nil {
		return nil, err
	}
	sys, err := d.scheduler.SystemToStep(name)
	switch {
	case err != nil:
		return nil, err
	case sys == nil:
		return d.command(ctx, &movement{by: core.StepCommand})
	case sys.External:
		return d.command(ctx, &movement{by: core.StepCommand, system: sys.Name})
	}
	if err := d.refresh(ctx, everything); err != nil {
		return nil, err
	}
	return d.scheduler.StepScript(ctx, sys)
}

// FinishTick implements [core.Control].
func (c *control) FinishTick(ctx context.Context) error {
	_, err := (*Driver)(c).command(ctx, &movement{by: core.TickCommand})
	return err
}

// Drive implements [core.Control]. It samples a sampled game. For a [Stepper] the driver has its own
// loop, so Drive only reports its end.
func (c *control) Drive(ctx context.Context, _ bool, report func(error)) {
	if c.stepper == nil {
		(*Driver)(c).keepSampling(ctx, report)
	}
	select {
	case <-ctx.Done():
	case <-c.ended.Done():
		report(context.Cause(c.ended))
		<-ctx.Done()
	}
}

// RecordAll implements [core.Control].
func (c *control) RecordAll() {
	_ = (*Driver)(c).refresh(context.Background(), everything) // If this fails, the loop tries again.
}

// NoteEdit implements [core.Control].
func (c *control) NoteEdit(ctx context.Context, entry *journal.Entry) *journal.Entry {
	if entry.Cause == journal.ByRewind {
		c.rewound = true
		c.passed = nil
	}
	if !isIngest(ctx) && c.stepper != nil && c.fetcher == nil && c.world.Paused() {
		// The edit has just pulled these tables, so their history can start with it.
		for patch := range entry.Patches() {
			c.history.add(patch.Old.Layout)
		}
	}
	return c.history.tables.Restrict(entry)
}
