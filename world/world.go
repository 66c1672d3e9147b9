package world

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Entity is a handle to an entity. The zero Entity is nil.
type Entity = schema.Entity

// World holds entities, their components, and the systems that act on them.
type World core.World

// core returns the implementation, whose methods are not part of the API.
func (w *World) core() *core.World { return (*core.World)(w) }

// Option configures a new world.
type Option struct{ apply func(*core.Options) }

// Seed sets the seed of the world's random numbers. It is 0 by default.
func Seed(seed int64) Option {
	return Option{func(o *core.Options) { o.Seed = seed }}
}

// Rate sets the ticks a second of [World.Run]. It is 60 by default, and must be from 0.001 to a million.
func Rate(ticksPerSecond float64) Option {
	if err := journal.CheckRate(ticksPerSecond); err != nil {
		panic(fmt.Errorf("world: %w", err))
	}
	return Option{func(o *core.Options) { o.Rate = ticksPerSecond }}
}

// KeepHistory records history at all times, so that a client can ask about what
// happened before it attached. By default history is kept only while a client is
// attached, and for ten minutes after.
func KeepHistory() Option {
	return Option{func(o *core.Options) { o.KeepHistory = true }}
}

// HistoryLimit bounds history in bytes. It is 256 MiB by default. The
// clients of a served game can ask for less, but not for more.
func HistoryLimit(bytes int) Option {
	return Option{func(o *core.Options) { o.HistoryLimit = max(bytes, 0) }}
}

// Cores lets a command that scans a large world use up to n cores. By default it uses one.
func Cores(n int) Option {
	return Option{func(o *core.Options) { o.Cores = max(n, 1) }}
}

// New returns an empty world.
func New(options ...Option) *World {
	config := core.DefaultOptions()
	for _, o := range options {
		o.apply(&config)
	}
	return (*World)(core.New(config))
}

// View calls fn to read the world, and returns its error.
func (w *World) View(fn func(*Tx) error) error {
	return w.core().GameView(func(tx *journal.Tx) error { return fn(&Tx{tx}) })
}

// Update calls fn to change the world outside any system. If fn fails or
// panics, nothing is changed.
func (w *World) Update(fn func(*Tx) error) error {
	return w.core().GameUpdate(func(tx *journal.Tx) error { return fn(&Tx{tx}) })
}
