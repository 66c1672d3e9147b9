package engine

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Mirror is a copy of an engine's world. It is an ordinary world in memory, which deltas keep up
// to date.
type Mirror struct {
	world *core.World
}

// MirrorOptions configures a [Mirror].
type MirrorOptions struct {
	// IDs spells the engine's entities. If it is nil, a handle is its own id.
	IDs backend.IDs
	// History keeps each delta as an entry. Without it, applying a delta copies no old values.
	History bool
	// HistoryLimit bounds history, in bytes. Zero is the default of a world.
	HistoryLimit int
}

// NewMirror returns an empty mirror.
func NewMirror(options MirrorOptions) *Mirror {
	worldOptions := core.DefaultOptions()
	worldOptions.KeepHistory = options.History
	worldOptions.NoHistory = !options.History
	worldOptions.IDs = options.IDs
	if options.HistoryLimit > 0 {
		worldOptions.HistoryLimit = options.HistoryLimit
	}
	return &Mirror{world: core.New(worldOptions)}
}

// World returns the world that holds the copy.
func (m *Mirror) World() *core.World { return m.world }

// Apply applies a delta and moves the clock to its tick. The caller holds the world's lock.
// If the delta is invalid, Apply returns an error and changes nothing.
func (m *Mirror) Apply(ctx context.Context, d *Delta) (*journal.Entry, error) {
	return m.apply(ctx, d, journal.CoversAll, d.setClock)
}

// apply is Apply for a caller that keeps the clock itself.
func (m *Mirror) apply(
	ctx context.Context,
	d *Delta,
	coverage journal.Coverage,
	moveClock func(*journal.Meta),
) (*journal.Entry, error) {
	for _, action := range d.Actions {
		m.world.AddAction(action)
	}
	if d.Notice != "" {
		m.world.Announce(d.Notice)
	}

	// The engine will not report this change again, so a cancelled command must not lose it.
	ctx = context.WithoutCancel(ctx)
	var entry *journal.Entry
	ingest := func() (err error) {
		entry, err = m.world.Ingest(ctx, d.Author, coverage, func(tx *journal.Tx) error {
			if err := applyDelta(tx, d); err != nil {
				return err
			}
			moveClock(&tx.Meta)
			return nil
		})
		return err
	}
	if !d.Swapped {
		err := ingest()
		return entry, err
	}
	err := m.world.Swap(ctx, ingest)
	m.world.History().Clear()
	return entry, err
}

// setClock moves a clock to where the delta leaves it.
func (d *Delta) setClock(m *journal.Meta) {
	if d.Meta != nil {
		return
	}
	m.Time += d.DT * float64(d.Tick-m.Tick)
	m.Tick = d.Tick
	m.LastSystem = d.LastSystem
	m.DT = 0
	if d.LastSystem != "" {
		m.DT = d.DT
	}
}
