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

// Archive implements [core.Seeker].
func (c *control) Archive() core.Archive { return c.seeker }

// EditTicks implements [core.Seeker].
func (c *control) EditTicks() (ticks []int64) {
	for _, mark := range c.seeker.Marks() {
		if mark.IsEdit {
			ticks = append(ticks, mark.tickUnderWay())
		}
	}
	return ticks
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
	if err := core.CheckSpan(moment, first, last); err != nil {
		return err
	}

	marks := c.seeker.Marks()
	position := findTick(marks, moment.Tick, c.scheduler.Meta().Replayed)
	for steps := int64(0); steps < moment.Steps; {
		if position == len(marks)-1 || marks[position+1].tickUnderWay() != moment.Tick+1 {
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

// seek moves to a position, and fills history with what led up to it.
func (d *Driver) seek(ctx context.Context, position int) error {
	d.world.Pause(core.Game)
	d.scheduler.ClearStop()
	d.passed = nil

	start := d.keyframeBefore(d.keyframeBefore(position).historyFrom)
	now := d.scheduler.Meta().Replayed
	var err error
	if index, ok := d.revertibleTo(position); ok {
		err = d.revert(ctx, index)
	} else if position < now || start.position > now {
		err = d.restart(ctx, start)
	}
	if err != nil {
		return err
	}
	return d.scheduler.WithoutDebugger(func() error { return d.replayTo(ctx, position) })
}

// revertibleTo returns the index of the entry that follows a position. ok is false if history does
// not hold that entry, or has a change of definition from there on.
func (d *Driver) revertibleTo(position int) (index int, ok bool) {
	entries := d.world.History().Entries()
	index, found := slices.BinarySearchFunc(entries, position, func(e *journal.Entry, position int) int {
		return cmp.Compare(e.Before.Replayed, position)
	})
	redefines := func(e *journal.Entry) bool { return e.Redefines() != "" }
	return index, found && !slices.ContainsFunc(entries[index:], redefines)
}

// revert takes back the entries of history from an index on.
func (d *Driver) revert(ctx context.Context, index int) error {
	history := d.world.History()
	entries := history.Entries()[index:]
	_, err := d.world.Ingest(asIngest(context.WithoutCancel(ctx)), rewindAuthor, journal.CoversAll, func(tx *journal.Tx) error {
		if err := tx.Revert(entries); err != nil {
			return err
		}
		tx.Meta = entries[0].Before // Unlike a live rewind, this one takes back systems and definitions too.
		d.world.SetTurnovers(d.world.TurnoversBefore(index))
		history.Truncate(index)
		return nil
	})
	if err != nil {
		return d.fail(err)
	}
	return nil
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
