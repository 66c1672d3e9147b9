package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file moves a replayed world to any of its marks. A position is the index of a mark.

var rewindAuthor = journal.Author{Cause: journal.ByRewind}

// PartialSeeker is a [Seeker] whose deltas may lack the changes to some components.
type PartialSeeker interface {
	// Unrecorded names those components.
	Unrecorded() []string
}

// Unrecorded implements [core.Seeker].
func (c *control) Unrecorded() []string {
	if partial, ok := c.session.(PartialSeeker); ok {
		return partial.Unrecorded()
	}
	return nil
}

// Span implements [core.Seeker].
func (c *control) Span() (first, last int64) {
	marks := c.seeker.Marks()
	first = marks[len(marks)-1].Tick + 1
	for _, mark := range marks {
		if !mark.MidTick {
			first = min(first, mark.Tick)
		}
		last = max(last, mark.Tick)
	}
	return first, last
}

// Seek implements [core.Seeker].
func (c *control) Seek(ctx context.Context, moment journal.Moment) error {
	first, last := c.Span()
	if first > last {
		return fmt.Errorf("the recording holds only a part of tick %d", first)
	}
	if moment.Tick < first || moment.Tick > last {
		return fmt.Errorf("the recording holds ticks %d to %d", first, last)
	}

	marks := c.seeker.Marks()
	position := findTick(marks, moment.Tick, c.scheduler.Meta().Replayed)
	for steps := int64(0); steps < moment.Steps; {
		if position == len(marks)-1 || marks[position].Tick > moment.Tick {
			return fmt.Errorf("the recording holds only %s of tick %d", names.Count(steps, "system run"), moment.Tick+1)
		}
		position++
		if marks[position].IsRun {
			steps++
		}
	}
	return (*Driver)(c).seek(ctx, position)
}

// findTick returns the position at which a tick is complete, and the next is about to begin. If the
// recorded game was rewound, it may have had the tick more than once. Going back from now then finds
// the latest time so far, and going forward the last time of all.
func findTick(marks []Mark, tick int64, now int) int {
	best := -1
	for i, mark := range marks {
		if mark.MidTick || mark.Tick > tick {
			continue
		}
		if i > now && best >= 0 && marks[best].Tick == tick && tick < marks[now].Tick {
			break
		}
		// A mark of an earlier tick stands in for a tick in which nothing was recorded.
		if best < 0 || mark.Tick >= marks[best].Tick {
			best = i
		}
	}
	return best
}

// SeekBack implements [core.Seeker].
func (c *control) SeekBack(ctx context.Context, runs int64) error {
	marks := c.seeker.Marks()
	found := int64(0)
	for i := c.scheduler.Meta().Replayed; i > 0; i-- {
		if marks[i].IsRun {
			found++
		}
		if found == runs {
			return (*Driver)(c).seek(ctx, i-1)
		}
	}
	return fmt.Errorf("the recording holds only %s before this point", names.Count(found, "system run"))
}

// SeekEnd moves a replayed world to its end, with as much history as its limit allows.
func (d *Driver) SeekEnd(ctx context.Context) error {
	return d.world.Do(ctx, func() error { return d.seek(ctx, len(d.seeker.Marks())-1) })
}

// seek moves to a position. It goes back as far as it must, and then replays forward.
func (d *Driver) seek(ctx context.Context, position int) error {
	d.world.Pause(core.Game)
	d.scheduler.ClearStop()
	d.passed = nil
	if position < d.scheduler.Meta().Replayed {
		if err := d.goBack(ctx, position); err != nil {
			return err
		}
	}
	return d.scheduler.WithoutDebugger(func() error { return d.replayTo(ctx, position) })
}

// goBack returns to a position through history if it can, and otherwise to the start.
func (d *Driver) goBack(ctx context.Context, position int) error {
	history := d.world.History()
	first, found := slices.BinarySearchFunc(history.Entries(), position, func(e *journal.Entry, position int) int {
		return cmp.Compare(e.Before.Replayed, position)
	})
	entries := history.Entries()[first:]
	redefines := func(e *journal.Entry) bool { return e.Redefines() != "" }
	if !found || slices.ContainsFunc(entries, redefines) {
		return d.restart(ctx)
	}

	_, err := d.world.Ingest(asIngest(context.WithoutCancel(ctx)), rewindAuthor, journal.CoversAll, func(tx *journal.Tx) error {
		if err := tx.Revert(entries); err != nil {
			return err
		}
		tx.Meta = entries[0].Before // Unlike a live rewind, this one takes back systems and definitions too.
		history.Truncate(first)
		return nil
	})
	if err != nil {
		return d.fail(err)
	}
	return nil
}

func (d *Driver) restart(ctx context.Context) error {
	delta, err := d.seeker.Restart(ctx)
	if err != nil {
		return err
	}
	delta.Author = rewindAuthor
	d.world.History().Clear()
	return d.ingest(ctx, &delta, nil)
}

// replayTo applies the deltas up to a position. If ctx ends first, the world stays where it has got to.
func (d *Driver) replayTo(ctx context.Context, position int) error {
	arrived := func() bool { return d.scheduler.Meta().Replayed == position }
	if arrived() {
		return nil
	}
	m := &movement{by: core.TickCommand}
	var invalid error
	err := d.stepper.Run(ctx, d.plan(m), func(delta *Delta) bool {
		invalid = d.applyRun(ctx, m, delta, journal.CoversAll)
		return invalid == nil && !arrived()
	})
	if err := cmp.Or(invalid, err); err != nil {
		return d.fail(err)
	}
	if !arrived() {
		return context.Cause(ctx)
	}
	return nil
}
