package core

import (
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/paged"
)

const defaultHistoryLimit = 256 << 20

// World holds entities, their components, and the systems that act on them.
type World struct {
	// lock is a mutex. It is a channel so that a client can give up waiting.
	lock chan struct{}
	// wakeups tells a paused [World.Drive] that it may have work to do.
	wakeups chan struct{}
	// gameCalls counts the calls of the game's code that are running under the lock.
	gameCalls atomic.Int32
	// held measures the time for which clients hold the lock.
	held holdClock

	store *journal.Store
	// control decides when the data may be touched, and moves time.
	control Control
	// version changes with every commit that changes something, and on pause and resume.
	version uint64
	// reloads counts how often another process was found to have committed to the database.
	reloads uint64
	// randomViews counts the views that drew random numbers.
	randomViews int
	origin      Origin
	rules       Rules

	paused atomic.Bool
	// pendingPause has the pauseRequested and resumeRequested bits that are not yet applied.
	pendingPause atomic.Uint32
	pauseHolders map[Holder]bool

	debugger Debugger
	// actions holds the game's own functions that clients may call. It needs no lock.
	actions actionTable
	// stop is why the world paused by itself, until time moves again.
	stop      *Stop
	stopCount uint64
	// stopTicks holds the ticks of the latest stops, oldest first.
	stopTicks []int64
	// stoppedBefore is the system that a breakpoint has already stopped in front of.
	stoppedBefore string
	// announced is the system in front of which an engine has said that its game waits, or "".
	announced string

	// pacedByGame is set once the game has given a tick's length, which is then in gameDT.
	pacedByGame bool
	gameDT      float64
	systemStats map[string]*systemStats
	// speed is the game time that [World.Drive] runs in one second of real time.
	speed float64

	history     journal.History
	keepHistory bool
	noHistory   bool
	// historyLimit is the game's bound on history. A client may ask for less.
	historyLimit int
	subscribers  []*subscriber

	// stateHooks is nil unless an external game has given some. tickStates then holds its latest
	// snapshots, by tick.
	stateHooks *StateHooks
	tickStates map[int64]*gameState

	// limits are the game's budgets, or nil if it has set none.
	limits atomic.Pointer[budget.Limits]
	// copying is a mutex that is held while a copy of the world is on its way to a client.
	copying chan struct{}
	// clientQueue is a mutex, held by the one client that has the lock or is next to get it. The game
	// therefore waits for one client at most. holderIsQueued is set while that client has the lock.
	clientQueue    chan struct{}
	holderIsQueued bool

	clientCount int
	// writers has the attached clients that may write, and so can end a pause.
	writers map[Holder]bool
	// lastClientLeft is zero once historyLinger has passed.
	lastClientLeft time.Time

	// systemHint is where indexOfSystem starts to search.
	systemHint int
}

// Options configures a new world. Package world documents each field.
type Options struct {
	Seed         int64
	Rate         float64
	KeepHistory  bool
	HistoryLimit int
	Cores        int
	// NoHistory turns history off, even while a client is attached.
	NoHistory bool
	// IDs spells entities. If it is nil, they count from 1.
	IDs backend.IDs
}

// DefaultOptions returns the options of a world for which the game sets none.
func DefaultOptions() Options {
	return Options{Rate: journal.DefaultRate, HistoryLimit: defaultHistoryLimit, Cores: 1}
}

// New returns an empty world that keeps its data in memory.
func New(options Options) *World {
	data := paged.New()
	if options.IDs != nil {
		data.SetIDs(options.IDs)
	}
	w := &World{
		lock:         make(chan struct{}, 1),
		wakeups:      make(chan struct{}, 1),
		clientQueue:  make(chan struct{}, 1),
		copying:      make(chan struct{}, 1),
		store:        journal.NewStore(data),
		pauseHolders: map[Holder]bool{},
		writers:      map[Holder]bool{},
		speed:        1,
		keepHistory:  options.KeepHistory,
		noHistory:    options.NoHistory,
		historyLimit: options.HistoryLimit,
		systemStats:  map[string]*systemStats{},
	}
	w.control = ownControl{w}
	w.store.Meta.Seed = options.Seed
	w.store.Meta.Rate = options.Rate
	w.store.Cores = options.Cores
	w.history.SetLimit(w.historyLimit)
	return w
}
