package engine

import (
	"context"
	"errors"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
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
	d.history.retain(wanted, d.world.History())
	if wanted.isEmpty() || d.world.Paused() {
		return d.refresh(ctx, wanted)
	}
	author := journal.Author{Cause: journal.ByTick, Name: sampleAuthor}
	return d.refreshAs(ctx, wanted, author, func(m *journal.Meta) { m.Tick++ })
}

// keepSampling samples the game for as long as anything is recorded, until the session ends.
func (d *Driver) keepSampling() {
	interval := minSampleInterval
	for {
		select {
		case <-d.ended.Done():
			return
		case <-time.After(interval):
		}
		if d.acquire() != nil {
			return
		}
		start := time.Now()
		err := d.pushPause(d.ended)
		if err == nil && !d.recorded().isEmpty() {
			err = d.sample(d.ended)
		}
		// Any other failure may pass, and the next command reports it if it does not.
		if errors.Is(err, core.ErrDisconnected) {
			_ = d.fail(err)
		}
		(*control)(d).Unlock()
		interval = max(minSampleInterval, 2*time.Since(start))
	}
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
