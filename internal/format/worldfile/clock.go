package worldfile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Clock is the JSON form of a world's clock, random state and next entity id.
type Clock struct {
	Tick   int64       `json:"tick"`
	After  string      `json:"after,omitzero"`
	DT     float64     `json:"dt,omitzero"`
	Time   float64     `json:"time"`
	Rate   float64     `json:"rate"`
	Seed   codec.Value `json:"seed"`
	Draws  uint64      `json:"draws"`
	NextID string      `json:"nextId,omitzero"` // empty for a game that has its own ECS
}

// ExportClock returns the clock of m.
func ExportClock(ids backend.IDs, m *journal.Meta) Clock {
	c := Clock{
		Tick:  m.Tick,
		After: m.LastSystem,
		DT:    m.DT,
		Time:  m.Time,
		Rate:  m.Rate,
		Seed:  codec.Value{V: m.Seed},
		Draws: m.Timers[""].Draws,
	}
	if m.NextID != backend.Unissued {
		c.NextID = ids.Format(m.NextID)
	}
	return c
}

// Apply sets the clock of m, which must have its systems already.
func (c Clock) Apply(ids backend.IDs, m *journal.Meta) error {
	next, err := codec.ParseID(ids, cmp.Or(c.NextID, ids.Format(m.NextID)))
	seed, ok := cmp.Or[any](c.Seed.V, int64(0)).(int64)
	rate := cmp.Or(c.Rate, journal.DefaultRate)
	switch {
	case err != nil || next >= backend.Unissued:
		return fmt.Errorf("nextId: %q is not an entity id", c.NextID)
	case !ok:
		return errors.New("seed: want an integer")
	case c.Tick < 0 || c.Time < 0 || c.DT < 0:
		return errors.New("tick, time and dt cannot be negative")
	case c.After != "" && m.Index(c.After) < 0:
		return fmt.Errorf("after: there is no system %s", names.Quote(c.After))
	}

	m.Clock = journal.Clock{
		Tick:       c.Tick,
		LastSystem: c.After,
		DT:         c.DT,
		Time:       c.Time,
		Rate:       rate,
		Seed:       seed,
		NextID:     next,
	}
	m.SetTimer("", journal.Timer{Draws: c.Draws})
	return journal.CheckRate(rate)
}
