package engine

import (
	"context"
	"sort"

	"github.com/ecsctl/ecsctl/internal/core"
)

// This file bounds the cost of reaching any position of a replayed world, by starting from a keyframe.

// previewHistoryShare is the inverse of the share of the history limit that the preview gets besides.
const previewHistoryShare = 4

// keyframe is what the driver knows of a position at which its [Seeker] keeps a copy of the world.
// The zero keyframe is the start.
type keyframe struct {
	position int
	// historyFrom is the position at which a history that is full, and ends here, begins.
	historyFrom int
	turnovers   core.Turnovers
}

// SeekEnd moves a replayed world to its end, with as much history as its limit allows. It has the
// session keep its keyframes on the way.
func (d *Driver) SeekEnd(ctx context.Context) error {
	return d.world.Do(ctx, func() error {
		for {
			position, wanted := d.seeker.NextKeyframe()
			if !wanted {
				return d.seek(ctx, len(d.seeker.Marks())-1)
			}
			if err := d.seek(ctx, position); err != nil {
				return err
			}
			if err := d.world.View(ctx, d.seeker.AddKeyframe); err != nil {
				return err
			}
			added := keyframe{position: position, historyFrom: d.historyFrom(), turnovers: d.world.Turnovers()}
			d.keyframes = append(d.keyframes, added)
		}
	})
}

// historyFrom returns the earliest position that history holds.
func (d *Driver) historyFrom() int {
	if entries := d.world.History().Entries(); len(entries) > 0 {
		return entries[0].Before.Replayed
	}
	return d.scheduler.Meta().Replayed
}

// keyframeBefore returns the last keyframe that is not after a position.
func (d *Driver) keyframeBefore(position int) keyframe {
	later := sort.Search(len(d.keyframes), func(i int) bool { return d.keyframes[i].position > position })
	if later == 0 {
		return keyframe{}
	}
	return d.keyframes[later-1]
}

// restart moves to a keyframe, with an empty history.
func (d *Driver) restart(ctx context.Context, from keyframe) error {
	delta, err := d.seeker.Restart(ctx, from.position)
	if err != nil {
		return err
	}
	delta.Author = rewindAuthor
	d.world.History().Clear()
	d.world.SetTurnovers(from.turnovers)
	return d.scheduler.WithoutDebugger(func() error { return d.ingest(ctx, &delta, nil) })
}

// Preview implements [core.Seeker]. The second world has a driver of its own, which stays open so
// that a look at a nearby tick is quick.
func (c *control) Preview(ctx context.Context, tick int64, fn func(*core.World) error) error {
	if c.preview == nil {
		preview, err := Open(ctx, c.seeker.Fork())
		if err != nil {
			return err
		}
		c.preview = preview
	}
	preview := c.preview
	from, to := positionsAround(c.seeker.Marks(), tick, c.scheduler.Meta().Replayed)
	_, limit := c.world.History().Size()

	return preview.world.Do(ctx, func() error {
		preview.keyframes = c.keyframes
		preview.world.History().SetLimit(limit / previewHistoryShare)
		if err := preview.cover(ctx, from, to); err != nil {
			return err
		}
		return fn(preview.world)
	})
}

// positionsAround returns the positions at which a tick began, and at which the next one is over.
func positionsAround(marks []Mark, tick int64, now int) (from, to int) {
	from = max(findTick(marks, tick, now), 0)
	to = from
	for from > 0 && marks[from].tickUnderWay() == tick {
		from--
	}
	for to < len(marks)-1 && marks[to+1].tickUnderWay() == tick+1 {
		to++
	}
	if marks[to].Tick < tick {
		to = min(to+1, len(marks)-1) // Nothing was recorded in this tick, and the next mark passes it.
	}
	return from, to
}

// cover makes history hold the positions from one to another, with as little work as it can.
func (d *Driver) cover(ctx context.Context, from, to int) error {
	start := d.keyframeBefore(from)
	if from < d.historyFrom() || start.position > d.scheduler.Meta().Replayed {
		if err := d.restart(ctx, start); err != nil {
			return err
		}
	}
	return d.replayTo(ctx, max(to, d.scheduler.Meta().Replayed))
}
