package engine

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// This file has what the driver does only for a [QueueingStepper].

const (
	// readShare is the share of the game's time that background reads aim to take, as its agent counts
	// it. Waking up for each request costs the game about as much again.
	readShare = 0.02
	// maxReadShare is the share that they may take, in order to come every slowReadInterval.
	maxReadShare     = 0.07
	slowReadInterval = 45 * time.Millisecond
	// maxReadInterval keeps one stall of the machine from freezing the screen.
	maxReadInterval = 300 * time.Millisecond
	// maxSnapshotWait is how long a background read waits for the next snapshot, in place of sharing the last.
	maxSnapshotWait = 25 * time.Millisecond
)

// readInterval returns how long background reads share a snapshot that has cost the game some time.
func readInterval(cost time.Duration) time.Duration {
	atShare := func(share float64) time.Duration { return time.Duration(float64(cost) / share) }
	interval := max(min(atShare(readShare), slowReadInterval), atShare(maxReadShare))
	return min(interval, maxReadInterval)
}

// noteSnapshotDue publishes when background reads of a running game stop sharing the snapshot.
func (d *Driver) noteSnapshotDue() {
	if d.stillRunning {
		d.snapshotDue.Store(new(d.snapshot.takenAt.Add(readInterval(d.snapshot.gameCost))))
	}
}

// awaitSnapshot waits for the next snapshot if that is nearly due. A screen that read just too early
// would show old data for a whole frame more.
func (d *Driver) awaitSnapshot(ctx context.Context) {
	due := d.snapshotDue.Load()
	if due == nil || time.Until(*due) <= 0 || time.Until(*due) > maxSnapshotWait {
		return
	}
	select {
	case <-time.After(time.Until(*due)):
	case <-ctx.Done():
	}
}

// letsGameRun reports whether a client can do its work while the game moves.
func letsGameRun(ctx context.Context) bool { return core.IsBackground(ctx) || core.IsPolling(ctx) }

// requireKnownSystems returns an error if there are no systems, which only a frame can make known.
func (d *Driver) requireKnownSystems() error {
	if d.queueing != nil && len(d.scheduler.Meta().Systems) == 0 {
		return errors.New("the game has called no system since ecsctl attached; play a turn, or show its tab")
	}
	return nil
}

// holdGame holds a game that ran on during a background read, and applies what it has done since.
func (d *Driver) holdGame() error {
	if !d.stillRunning {
		return nil
	}
	cancelled, cancel := context.WithCancel(d.ended)
	cancel()
	return d.runGame(cancelled, &movement{by: core.GameLoop, stops: d.scheduler.Stops()})
}

func (d *Driver) notePause() {
	if d.queueing != nil && d.holdGame() == nil {
		d.queueing.NotePause()
	}
}

// guard returns the events after which a game that runs freely must wait for the driver. It returns
// nil if the game must wait after every event.
func (d *Driver) guard() plan.Guard {
	triggers, ok := d.scheduler.Guard(d.ended)
	if !ok {
		return nil
	}
	guard := append(plan.Guard{}, triggers...)

	// To stop in front of a system, the game waits after the one before it. It also waits at the end
	// of the tick, since the system may be the first, and since a frame may skip the one before it.
	meta := d.scheduler.Meta()
	before := d.scheduler.BreaksBefore()
	previous := ""
	for _, sys := range meta.Systems {
		if meta.Disabled[sys.Name] {
			continue
		}
		if !sys.External || slices.Contains(before, sys.Name) {
			guard = append(guard, plan.Trigger{On: plan.TickEnded})
			if previous != "" {
				guard = append(guard, plan.Trigger{On: plan.SystemRan, System: previous})
			}
		}
		if sys.External {
			previous = sys.Name
		}
	}
	return guard
}

// watchedRows returns the rows that the game must report for the watches. It pulls nothing.
func (d *Driver) watchedRows() core.RowSet { return d.scheduler.WatchedRows(asIngest(d.ended)) }

// outdatesPlan reports whether a delta has changed the systems, types or names that a plan's guard or rows refer to.
func (d *Driver) outdatesPlan(delta *Delta, p *Plan) bool {
	if !delta.Swapped && len(delta.Systems)+len(delta.Define)+len(delta.Names) == 0 {
		return false
	}
	guardChanged := p.Guard != nil && !reflect.DeepEqual(p.Guard, d.guard())
	return guardChanged || !reflect.DeepEqual(p.Watch.Rows, d.watchedRows())
}
