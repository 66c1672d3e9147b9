package world

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
	"github.com/ecsctl/ecsctl/schema"
)

// Entity is a handle to an entity. The zero Entity is nil.
type Entity = schema.Entity

// World holds entities, their components, and the systems that act on them.
type World struct {
	lock    chan struct{} // a channel, so that a client can give up waiting
	stirred chan struct{}
	lent    atomic.Int32 // how many calls of the game's code are under way, with the lock held
	store   *journal.Store
	game    *game // nil unless the data is a game's own

	paused  atomic.Bool
	wishes  atomic.Uint32
	holders map[control.Holder]bool // of the pause
	stop    *control.Stop
	stops   uint64
	// stoppedBefore is the system that a breakpoint has already stopped in front of.
	stoppedBefore string
	dt            float64 // what the game last gave Tick
	paced         bool
	runs          map[string]*runs
	version       uint64
	reloads       uint64 // how often another process was found to have committed
	views         int    // how many have drawn random numbers

	history      journal.History
	keepHistory  bool
	clients      int
	writers      map[control.Holder]bool // the clients that can end a pause
	historyLimit int                     // as the game set it
	lastClient   time.Time               // when it left; zero once that is long ago
	followers    []*follower
	debugger     control.Debugger
	origin       control.Origin
}

// Option configures a new world.
type Option struct{ apply func(*World) }

// Seed sets the seed of the world's random numbers. It is 0 by default.
func Seed(seed int64) Option {
	return Option{func(w *World) { w.store.Meta.Seed = seed }}
}

// Rate sets the ticks a second of [World.Run]. It is 60 by default, and must be from 0.001 to a million.
func Rate(ticksPerSecond float64) Option {
	if err := journal.CheckRate(ticksPerSecond); err != nil {
		panic(fmt.Errorf("world: %w", err))
	}
	return Option{func(w *World) { w.store.Meta.Rate = ticksPerSecond }}
}

// KeepHistory records history at all times, so that a client can ask about what
// happened before it attached. By default history is kept only while a client is
// attached, and for ten minutes after.
func KeepHistory() Option {
	return Option{func(w *World) { w.keepHistory = true }}
}

// HistoryLimit bounds history in bytes. It is 256 MiB by default. The
// clients of a served game can ask for less, but not for more.
func HistoryLimit(bytes int) Option {
	return Option{func(w *World) { w.historyLimit = max(bytes, 0) }}
}

// Cores lets a command that scans a large world use up to n cores. By default it uses one.
func Cores(n int) Option {
	return Option{func(w *World) { w.store.Cores = max(n, 1) }}
}

// New returns an empty world.
func New(options ...Option) *World {
	w := &World{
		lock:         make(chan struct{}, 1),
		stirred:      make(chan struct{}, 1),
		store:        journal.NewStore(paged.New()),
		holders:      map[control.Holder]bool{},
		writers:      map[control.Holder]bool{},
		historyLimit: defaultHistoryLimit,
		runs:         map[string]*runs{},
	}
	for _, o := range options {
		o.apply(w)
	}
	w.history.SetLimit(w.historyLimit)
	return w
}

// View calls fn to read the world, and returns its error.
func (w *World) View(fn func(*Tx) error) error {
	w.acquire()
	defer w.release()
	return w.view(context.Background(), func(tx *journal.Tx) error {
		// Reading leaves the world's random numbers alone, and still gets new ones each time.
		tx.Stream = "view " + strconv.Itoa(w.views)
		err := w.lend(func() error { return fn(&Tx{tx}) })
		if tx.Drew() {
			w.views++
		}
		return err
	})
}

// Update calls fn to change the world outside any system. If fn fails or
// panics, nothing is changed.
func (w *World) Update(fn func(*Tx) error) error {
	return w.update(func(tx *journal.Tx) error { return w.lend(func() error { return fn(&Tx{tx}) }) })
}

func (w *World) update(fn func(*journal.Tx) error) error {
	w.acquire()
	defer w.release()
	_, err := w.edit(context.Background(), journal.Author{Cause: journal.ByGame}, max(w.mode(), journal.RecordOld), fn)
	return err
}
