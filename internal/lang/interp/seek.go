package interp

import (
	"context"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has back and rewind for a recording, which can also reach what its history does not hold.

// seekFunc takes a recording back n steps from now.
type seekFunc func(ctx context.Context, seeker core.Seeker, now journal.Clock, n int64) error

func seekRuns(ctx context.Context, seeker core.Seeker, _ journal.Clock, n int64) error {
	return seeker.SeekBack(ctx, n)
}

// seekTicks counts a tick that is under way as one.
func seekTicks(ctx context.Context, seeker core.Seeker, now journal.Clock, n int64) error {
	if now.LastSystem != "" {
		n--
	}
	return seeker.Seek(ctx, journal.Moment{Tick: now.Tick - n})
}

// seek calls move, and says where the recording now is. The caller holds the lock.
func (r *runner) seek(move func() error) error {
	if err := move(); err != nil {
		return err
	}
	return r.view(func() error {
		r.note("paused %s", r.position())
		return nil
	})
}

// suggestSeek adds advice to the error of a tick that history lacks, if the recording has that tick.
func (r *runner) suggestSeek(tick int64, err error) error {
	seeker := r.world.Seeker()
	if err == nil || seeker == nil {
		return err
	}
	if first, last := seeker.Span(); tick >= first && tick <= last {
		return fmt.Errorf("%w; the recording holds ticks %d to %d, and rewind to %d goes there", err, first, last, tick)
	}
	return err
}
