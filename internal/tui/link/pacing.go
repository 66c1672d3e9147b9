package link

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/engine/batch"
)

// LargeWorld is the number of entities from which a scan of them all is never cheap.
const LargeWorld = batch.LargeWorld

// The shortest intervals between frames, and between polls of the status.
const (
	smallWorldInterval  = time.Second / 30
	busyWorldInterval   = time.Second / 22
	largeWorldInterval  = time.Second / 15
	lowPriorityInterval = 250 * time.Millisecond
	pausedPoll          = 250 * time.Millisecond
	redialPoll          = 500 * time.Millisecond
)

// The shares of the game's time for which reads may hold it.
const (
	// smallWorldShare and largeWorldShare are for frames.
	smallWorldShare = 0.035
	largeWorldShare = 0.015
	// expensiveShare is for each expensive feed, and lowPriorityShare for each of low priority.
	expensiveShare   = 0.012
	lowPriorityShare = 0.004
	// workShare is the share of time for which one feed may keep a mirror busy.
	workShare = 0.2
)

const (
	// A feed is expensive if its read holds the game for longer than maxCheapHeld, or works for
	// longer than maxCheapTook.
	maxCheapHeld = 2 * time.Millisecond
	maxCheapTook = 20 * time.Millisecond
	// maxRest caps the interval between two reads of a feed.
	maxRest = 20 * time.Second
	// shareWindow is the time over which the share in the header is averaged.
	shareWindow = 3 * time.Second
)

// cost is the price of a read, as the game measured it.
type cost struct {
	// held is how long the game was held. took also counts the work on a mirror.
	held, took time.Duration
}

// isCheap reports whether a read of this cost may be part of every frame.
func (c cost) isCheap() bool { return c.held <= maxCheapHeld && c.took <= maxCheapTook }

// lesser returns the lower of each time. Pacing goes by the lesser of the last two costs, so that
// one stall of the machine does not slow the screen.
func (c cost) lesser(other cost) cost {
	return cost{held: min(c.held, other.held), took: min(c.took, other.took)}
}

// intervalFor returns how often work of some length may be done, to take the given share of time.
func intervalFor(work time.Duration, share float64) time.Duration {
	return min(time.Duration(float64(work)/share), maxRest)
}

// shareMeter works out the recent share of time for which clients have held the game.
type shareMeter struct {
	samples []heldSample
}

type heldSample struct {
	at    time.Time
	total time.Duration
}

func (s *shareMeter) add(at time.Time, total time.Duration) {
	if n := len(s.samples); total == 0 || (n > 0 && total < s.samples[n-1].total) {
		s.reset() // The game does not measure the time, or it has restarted.
		return
	}
	for len(s.samples) > 1 && at.Sub(s.samples[1].at) >= shareWindow {
		s.samples = s.samples[1:]
	}
	if n := len(s.samples); n == 0 || at.Sub(s.samples[n-1].at) >= shareWindow/6 {
		s.samples = append(s.samples, heldSample{at, total})
	}
}

func (s *shareMeter) reset() { s.samples = nil }

func (s *shareMeter) share() (share float64, known bool) {
	if len(s.samples) < 2 {
		return 0, false
	}
	first, last := s.samples[0], s.samples[len(s.samples)-1]
	return float64(last.total-first.total) / float64(last.at.Sub(first.at)), true
}
