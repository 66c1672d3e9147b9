package journal

import (
	"fmt"
	"sort"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Moment is a point in a world's history.
type Moment struct {
	// Tick is a count of complete ticks. The moment includes the edits made before the next tick began.
	Tick int64
	// Steps is how many system runs of the next tick have happened too.
	Steps int64
}

// IndexAt returns the index of the first entry after a moment, or the number of entries if there is none.
func (h *History) IndexAt(m Moment, now Clock) (int, error) {
	err := h.CheckTick(m.Tick, now)
	if m.Steps > 0 {
		err = h.CheckRuns(m.Tick+1, now)
	}
	if err != nil {
		return 0, err
	}
	i := h.IndexAfterTick(m.Tick)
	for steps := int64(0); steps < m.Steps; i++ {
		if i == len(h.entries) || h.entries[i].Tick() > m.Tick+1 {
			return 0, fmt.Errorf("history holds only %s of tick %d", names.Count(steps, "system run"), m.Tick+1)
		}
		if h.entries[i].Coverage == CoversNone {
			return 0, fmt.Errorf("the systems of tick %d were not recorded one by one", m.Tick+1)
		}
		if h.entries[i].IsRun() {
			steps++
		}
	}
	return i, nil
}

// IndexAfterTick returns the index of the first entry that belongs to a later tick than the given one.
func (h *History) IndexAfterTick(tick int64) int {
	return sort.Search(len(h.entries), func(i int) bool { return h.entries[i].Tick() > tick })
}

// CheckTick returns an error that says what history holds, if that does not include the tick.
func (h *History) CheckTick(tick int64, now Clock) error {
	switch earliest := h.EarliestTick(now); {
	case earliest > now.Tick:
		return fmt.Errorf("history begins partway through tick %d, which is still under way", earliest)
	case tick > now.Tick && tick == now.TickUnderWay():
		return fmt.Errorf("tick %d is still under way; timeline %[1]d lists its steps so far, and at %[1]d step N shows one", tick)
	case earliest == now.Tick && tick != earliest:
		return fmt.Errorf("tick %d is not in history, which holds only tick %d", tick, earliest)
	case tick < earliest || tick > now.Tick:
		return fmt.Errorf("tick %d is not in history, which holds ticks %d to %d", tick, earliest, now.Tick)
	}
	return nil
}

// CheckRuns is like [History.CheckTick], for the system runs that make up a tick.
func (h *History) CheckRuns(tick int64, now Clock) error {
	first := h.EarliestTick(now) + 1
	last := now.TickUnderWay()
	switch {
	case first > last:
		return fmt.Errorf("the system runs of tick %d are not in history, which holds no tick's yet", tick)
	case tick < first || tick > last:
		return fmt.Errorf("the system runs of tick %d are not in history, which holds those of ticks %d to %d", tick, first, last)
	}
	return nil
}

// TickUnderWay returns the number of the tick that has partly run or, between two ticks, of the last one.
func (c Clock) TickUnderWay() int64 {
	if c.LastSystem != "" {
		return c.Tick + 1
	}
	return c.Tick
}
