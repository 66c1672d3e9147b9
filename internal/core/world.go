package core

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
)

// World holds entities, their components, and the systems that act on them.
type World struct {
	lock    chan struct{} // a channel, so that a client can give up waiting
	stirred chan struct{}
	lent    atomic.Int32 // how many calls of the game's code are under way, with the lock held
	store   *journal.Store
	game    *game // nil unless the data is a game's own

	paused  atomic.Bool
	wishes  atomic.Uint32
	holders map[Holder]bool // of the pause
	stop    *Stop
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
	writers      map[Holder]bool // the clients that can end a pause
	historyLimit int             // as the game set it
	lastClient   time.Time       // when it left; zero once that is long ago
	followers    []*follower
	debugger     Debugger
	origin       Origin
}

// Options configures a new world. Package world documents each field.
type Options struct {
	Seed         int64
	Rate         float64
	KeepHistory  bool
	HistoryLimit int
	Cores        int
}

// DefaultOptions returns the options of a world for which the game sets none.
func DefaultOptions() Options {
	return Options{Rate: journal.DefaultRate, HistoryLimit: defaultHistoryLimit, Cores: 1}
}

// New returns an empty world.
func New(options Options) *World {
	w := &World{
		lock:         make(chan struct{}, 1),
		stirred:      make(chan struct{}, 1),
		store:        journal.NewStore(paged.New()),
		holders:      map[Holder]bool{},
		writers:      map[Holder]bool{},
		keepHistory:  options.KeepHistory,
		historyLimit: options.HistoryLimit,
		runs:         map[string]*runs{},
	}
	w.store.Meta.Seed = options.Seed
	w.store.Meta.Rate = options.Rate
	w.store.Cores = options.Cores
	w.history.SetLimit(w.historyLimit)
	return w
}

// GameView calls fn to read the world, and returns its error.
func (w *World) GameView(fn func(*journal.Tx) error) error {
	w.acquire()
	defer w.release()
	return w.view(context.Background(), func(tx *journal.Tx) error {
		// Reading leaves the world's random numbers alone, and still gets new ones each time.
		tx.Stream = "view " + strconv.Itoa(w.views)
		err := w.CallGame(func() error { return fn(tx) })
		if tx.UsedRand() {
			w.views++
		}
		return err
	})
}

// GameUpdate calls fn to change the world outside any system. If fn fails or
// panics, nothing is changed.
func (w *World) GameUpdate(fn func(*journal.Tx) error) error {
	w.acquire()
	defer w.release()
	_, err := w.edit(context.Background(), journal.Author{Cause: journal.ByGame}, max(w.mode(), journal.RecordOld), func(tx *journal.Tx) error {
		return w.CallGame(func() error { return fn(tx) })
	})
	return err
}
