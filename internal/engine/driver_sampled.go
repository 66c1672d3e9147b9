package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// minSampleInterval is the least time between two samples that no client has asked for. After a
// slow sample, the wait is twice what that sample took.
const minSampleInterval = 50 * time.Millisecond

// sample refreshes the mirror of a sampled game. While anything is recorded, that counts as a tick.
func (d *Driver) sample(ctx context.Context) error {
	if err := d.pullPause(ctx); err != nil {
		return err
	}
	d.scheduler.NoteChange()
	wanted := d.recorded()
	d.history.retain(wanted, d.store)
	if wanted.isEmpty() {
		return d.refresh(ctx, wanted)
	}

	// The game's systems may run on during its pause, but no tick passes.
	as := attribution{author: gameAuthor}
	if slices.ContainsFunc(d.store.layouts(), func(l *column.Layout) bool { return l.External && !wanted.has(l) }) {
		as.coverage = journal.CoversSome
	}
	if !d.world.Paused() {
		as.author = journal.Author{Cause: journal.ByTick, Name: sampleAuthor}
		as.moveClock = func(m *journal.Meta) { m.Tick++ }
	}
	_, err := d.refreshAs(ctx, wanted, as)
	return err
}

// refreshStructure begins a snapshot for a background read of a [Fetcher]. It takes no sample, so the
// read fetches the little that it needs of the tracked tables.
func (d *Driver) refreshStructure(ctx context.Context) error {
	if err := d.pullPause(ctx); err != nil {
		return err
	}
	d.scheduler.NoteChange()
	if d.recorded().isEmpty() || d.world.Paused() {
		if _, err := d.pull(ctx, Subscription{}, attribution{author: gameAuthor}); err != nil {
			return err
		}
	} else {
		// The next sample reports the spawns and despawns, together with their components.
		if err := d.fetcher.Renew(ctx); err != nil {
			return err
		}
		d.snapshot = snapshot{number: d.snapshot.number + 1, takenAt: d.snapshot.takenAt}
	}
	d.snapshot.skippedTracked = true
	return nil
}

// stepBetweenSamples has a [SampledStepper] run a system, between two samples of everything.
func (d *Driver) stepBetweenSamples(ctx context.Context, system string) (*journal.Entry, error) {
	if err := d.world.Capabilities().Require(capability.Step); err != nil {
		return nil, err
	}
	if err := d.pushPause(ctx); err != nil {
		return nil, err
	}
	if err := d.refresh(ctx, everything); err != nil {
		return nil, err
	}
	if err := d.sampledStepper.Step(ctx, system); err != nil {
		return nil, fmt.Errorf("the game refused the step: %w", err)
	}
	d.scheduler.ClearStop()
	author := journal.Author{Cause: journal.ByStep, Name: cmp.Or(system, "step")}
	return d.refreshAs(ctx, everything, attribution{author: author})
}

// keepSampling samples the game for as long as anything is recorded, until ctx or the session ends.
// It reports only the first error of a run of failures.
func (d *Driver) keepSampling(ctx context.Context, report func(error)) {
	failing := false
	interval := minSampleInterval
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.ended.Done():
			return
		case <-time.After(interval):
		}
		took, err := d.sampleIfRecording(ctx)
		if err != nil && !failing && ctx.Err() == nil && d.ended.Err() == nil {
			report(err)
		}
		failing = err != nil
		interval = max(minSampleInterval, 2*took)
	}
}

// sampleIfRecording takes the lock as a client does, which takes a sample. It returns how long that
// took. The wait for the lock counts only if it fails, so that a busy screen does not slow sampling.
func (d *Driver) sampleIfRecording(ctx context.Context) (took time.Duration, err error) {
	start := time.Now()
	if err := d.world.TryLockState(ctx); err != nil {
		return 0, err
	}
	recording := !d.recorded().isEmpty()
	paused := d.world.Paused()
	d.world.Unlock()
	if !recording {
		return 0, nil
	}

	if paused {
		ctx = core.Background(ctx) // It is enough to see whether the game has resumed.
	}
	err = d.world.Do(ctx, func() error {
		start = d.lockedAt
		return nil
	})
	return time.Since(start), err
}

// pullPause pauses or resumes the world if the game, or another tool, has done so to the game.
func (d *Driver) pullPause(ctx context.Context) error {
	if d.pauser == nil {
		return nil
	}
	paused, err := d.pauser.Paused(ctx)
	if err == nil && paused != d.gamePaused {
		d.adoptPause(paused)
	}
	return err
}

// pushPause pauses or resumes the game to match the world. If that fails, the world goes back to
// matching the game.
func (d *Driver) pushPause(ctx context.Context) error {
	paused := d.world.Paused()
	if d.pauser == nil || paused == d.gamePaused {
		return nil
	}
	if err := d.pauser.SetPaused(context.WithoutCancel(ctx), paused); err != nil {
		d.adoptPause(d.gamePaused)
		return err
	}
	d.gamePaused = paused
	return nil
}

func (d *Driver) adoptPause(paused bool) {
	d.gamePaused = paused
	if paused {
		d.world.Pause(core.Game)
	} else {
		d.world.Resume()
	}
}
