package batch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// pace says how a large world is copied: for one slice of time, and then not at all for restFactor
// times as long as that slice took.
type pace struct {
	slice      time.Duration
	restFactor time.Duration
}

var (
	// urgentPace is for data that the user is waiting to see. It gives about one slice to each frame.
	urgentPace = pace{slice: 1200 * time.Microsecond, restFactor: 6}
	// steadyPace is for refreshing what is on the screen already.
	steadyPace = pace{slice: 700 * time.Microsecond, restFactor: 40}
)

// maxChargedSlice caps the time billed to one slice, so that an OS stall cannot starve the copy.
const maxChargedSlice = 3 * time.Millisecond

var errSchemaChanged = errors.New("the schema changed during the read")

// copier keeps a client's mirror supplied. It works only on behalf of a read, so an idle client
// costs the game nothing. Reads that need the same table share one copy of it.
type copier struct {
	world   *core.World
	session *interp.Session
	// replica is the mirror of the current schema. The world's lock guards it.
	replica   *replica
	lastSlice atomic.Pointer[sliceRecord]
}

// sliceRecord says when a slice ended, and how long it took.
type sliceRecord struct {
	end  time.Time
	took time.Duration
}

// prepare chooses the mirror for a task during the visit. With whole, it also copies all that the
// task needs, so that the task sees the same tick as the rest of its batch.
func (c *copier) prepare(ctx context.Context, t *task, whole bool) error {
	return c.world.View(ctx, func(tx *journal.Tx) error {
		if c.replica == nil || !c.replica.matches(tx) {
			c.replica = newReplica(tx, c.session)
		}
		t.replica = c.replica
		now := c.now(tx)
		t.MinVersion = min(t.MinVersion, now.firstVersion)
		if whole {
			t.MinVersion = now.firstVersion
			t.replica.copyUntil(tx, t, now, time.Time{})
		}
		t.ready = t.replica.has(t, now.firstVersion)
		return nil
	})
}

// now returns the origin of whatever is copied from tx.
func (c *copier) now(tx *journal.Tx) origin {
	version := c.world.State().Version
	o := origin{firstVersion: version, lastVersion: version, firstTick: tx.Meta.Tick, lastTick: tx.Meta.Tick, start: time.Now()}
	if age, reused := c.world.ListingAge(); reused {
		o.listedAt = o.start.Add(-age)
	}
	return o
}

// complete copies, a slice at a time, what a task needs and the mirror lacks.
func (c *copier) complete(ctx context.Context, t *task) error {
	pace := steadyPace
	if t.Urgent {
		pace = urgentPace
	}
	for !t.ready {
		if err := c.rest(ctx, pace); err != nil {
			return err
		}
		err := c.session.Visit(ctx, func(ctx context.Context) error {
			return c.world.View(ctx, func(tx *journal.Tx) error { return c.copySlice(tx, t, pace) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copySlice(tx *journal.Tx, t *task, pace pace) error {
	if !t.replica.matches(tx) {
		return errSchemaChanged
	}
	start := time.Now()
	now := c.now(tx)
	t.replica.copyUntil(tx, t, now, start.Add(pace.slice))
	t.ready = t.replica.has(t, now.firstVersion)
	c.lastSlice.Store(&sliceRecord{end: time.Now(), took: min(time.Since(start), maxChargedSlice)})
	return nil
}

// rest waits until the game has had its share of time since the last slice of any read.
func (c *copier) rest(ctx context.Context, pace pace) error {
	for {
		last := c.lastSlice.Load()
		if last == nil {
			return nil
		}
		delay := time.Until(last.end.Add(pace.restFactor * last.took))
		if delay <= 0 {
			return nil
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
