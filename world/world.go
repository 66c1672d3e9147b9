package world

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Entity identifies an entity. The zero Entity refers to no entity, and commands show it as nil.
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

// Rate sets how many ticks per second [World.Run] runs. The default is 60. Rate panics unless the
// value is between 0.001 and 1,000,000.
func Rate(ticksPerSecond float64) Option {
	if err := journal.CheckRate(ticksPerSecond); err != nil {
		panic(fmt.Errorf("world: %w", err))
	}
	return Option{func(o *core.Options) { o.Rate = ticksPerSecond }}
}

// KeepHistory makes the world record its changes at all times, so that a client can see what
// happened before it attached. By default, history is recorded only while a client is attached, and
// for ten minutes after the last one leaves.
func KeepHistory() Option {
	return Option{func(o *core.Options) { o.KeepHistory = true }}
}

// HistoryLimit sets the most memory that history may use, in bytes. The default is 256 MiB. A
// client that attaches to the game can lower the limit, but cannot raise it above this value.
func HistoryLimit(bytes int) Option {
	return Option{func(o *core.Options) { o.HistoryLimit = max(bytes, 0) }}
}

// Cores sets how many processor cores a command may use to scan a large world. The default is 1.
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

// View calls fn with a read-only transaction, and returns fn's error.
func (w *World) View(fn func(*Tx) error) error {
	return w.core().GameView(func(tx *journal.Tx) error { return fn(&Tx{tx}) })
}

// Update calls fn with a transaction that may change the world, and returns fn's error. Use it to
// make changes outside a system. If fn returns an error or panics, its changes are rolled back.
func (w *World) Update(fn func(*Tx) error) error {
	return w.core().GameUpdate(func(tx *journal.Tx) error { return fn(&Tx{tx}) })
}
