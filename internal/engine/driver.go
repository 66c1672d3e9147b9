package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

var errClosed = fmt.Errorf("%w: it was closed", core.ErrDisconnected)

// Driver makes a whole world out of a [Session]. The world's data is a [Mirror], which the driver
// refreshes whenever a client takes the lock. Edits go to the session when they commit.
//
// The session is used by one goroutine at a time: a client that holds the world's lock, or the
// driver's own loop, which lets the game run. That goroutine holds the turn.
type Driver struct {
	session Session
	// Each of these is the session, or nil if it lacks that interface.
	stepper        Stepper
	queueing       QueueingStepper
	pauser         Pauser
	seeker         Seeker
	sampledStepper SampledStepper
	fetcher        Fetcher
	batchWriter    BatchWriter
	// announces is [Description.AnnouncesSystems].
	announces bool

	world     *core.World
	scheduler core.Scheduler
	mirror    *Mirror
	store     *store

	// turn holds a value while a goroutine may use the session. It is taken before the world's lock.
	turn chan struct{}
	// knocks asks the loop to hold the game and give up the turn. Each says why.
	knocks chan error
	// patientKnocks does the same for a background read, which waits until the game has had its share of time.
	patientKnocks chan error
	// wakeups tells the loop that the world may have been resumed.
	wakeups chan struct{}
	// ended is cancelled when the session ends, with the reason as its cause.
	ended        context.Context
	end          context.CancelCauseFunc
	loop         sync.WaitGroup
	closeSession func() error
	// snapshotDue is when the last snapshot of a game that was still running becomes too old, or nil.
	snapshotDue atomic.Pointer[time.Time]

	// The world's lock guards the remaining fields.

	// hasTurn is set while the holder of the lock also holds the turn.
	hasTurn bool
	// lockedAt is when a client last got the lock, before the refresh that it then waited for.
	lockedAt time.Time
	// history says which tables are kept up to date, and so have a history.
	history  tracking
	snapshot snapshot
	// gamePaused is the state of pauser, as it was last read or set.
	gamePaused bool
	// stillRunning is set if the last run ended with [ErrStillRunning].
	stillRunning bool
	// rewound is set if the world has gone back since the game last ran.
	rewound bool
	// passed is where the world last went past the breakpoints in front of a system.
	passed *journal.Clock
	// keyframes lists those of a seeker in order, apart from the start.
	keyframes []keyframe
	// preview is the driver of the second world of a seeker. It is nil until that is needed.
	preview *Driver
}

// Open returns the driver of a session, which it closes when it is closed or if it fails.
func Open(ctx context.Context, session Session) (*Driver, error) {
	d := &Driver{
		session:       session,
		turn:          make(chan struct{}, 1),
		knocks:        make(chan error),
		patientKnocks: make(chan error),
		wakeups:       make(chan struct{}, 1),
		closeSession:  sync.OnceValue(session.Close),
		history:       tracking{tables: journal.Shadow{}, since: map[*column.Layout]int64{}},
	}
	d.stepper, _ = session.(Stepper)
	d.queueing, _ = session.(QueueingStepper)
	d.pauser, _ = session.(Pauser)
	d.seeker, _ = session.(Seeker)
	d.sampledStepper, _ = session.(SampledStepper)
	d.fetcher, _ = session.(Fetcher)
	d.batchWriter, _ = session.(BatchWriter)
	d.ended, d.end = context.WithCancelCause(context.Background())
	description := session.Describe()
	d.announces = description.AnnouncesSystems
	d.store = newStore(d, description, d.capabilities())
	d.world, d.scheduler = core.NewControlled(d.store, (*control)(d))
	d.mirror = &Mirror{world: d.world}
	d.history.world = d.world

	if err := d.world.Do(ctx, func() error { return nil }); err != nil {
		_ = d.Close() // The first error says more.
		return nil, err
	}
	if d.seeker != nil {
		d.world.Pause(core.Game)
		d.world.Attach(core.Game, false) // This keeps history from now on, even with no client.
	}
	if d.stepper != nil {
		d.loop.Go(d.keepRunning)
	}
	return d, nil
}

// capabilities returns those that the session states, less those that it has no methods for.
func (d *Driver) capabilities() capability.Set {
	set := d.session.Capabilities()
	if d.stepper == nil {
		listing := set.Reason(capability.ListSystems)
		set = capability.Sampled(set)
		set[capability.ListSystems] = listing // A game can list its systems without stepping them.
		set.Deny("its systems may still run", capability.StopSystems)
	}
	if d.stepper == nil && d.sampledStepper == nil {
		set.Deny("this game cannot run one system at a time", capability.Step, capability.StepByName)
	}
	if d.stepper == nil && d.pauser == nil {
		set.Deny("this game cannot be paused", capability.Pause)
	}
	if d.seeker == nil {
		set.Deny(new(capability.Owned()).Reason(capability.Seek), capability.Seek)
	}
	return set
}

// World returns the engine's world.
func (d *Driver) World() *core.World { return d.world }

// Close ends the session, which frees the game. Close the world's clients first, so that their pauses end.
func (d *Driver) Close() error {
	d.end(errClosed)
	d.loop.Wait()
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	if d.preview != nil {
		_ = d.preview.Close() // It has no resources of its own that could fail to close.
	}
	if d.pauser != nil && errors.Is(context.Cause(d.ended), errClosed) {
		// A client may have left while another goroutine held the turn.
		d.world.LockState()
		_ = d.pushPause(context.Background()) // The game may be gone already.
		d.scheduler.Release()
	}
	return d.closeSession()
}

// fail ends the session because the mirror can no longer follow it. The caller holds the turn.
func (d *Driver) fail(err error) error {
	if !errors.Is(err, core.ErrDisconnected) {
		err = fmt.Errorf("%w: %w", core.ErrDisconnected, err)
	}
	d.end(err)
	_ = d.closeSession() // Close reports this error.
	return context.Cause(d.ended)
}

// takeTurn waits until the session is free, and has the loop hold the game.
func (d *Driver) takeTurn(ctx context.Context) error {
	reason := context.Canceled
	knocks := d.knocks
	if letsGameRun(ctx) {
		reason = ErrBackgroundRead
		if d.queueing == nil && d.seeker == nil { // Only then does a read stop a game.
			knocks = d.patientKnocks
		}
	}
	for {
		select {
		case d.turn <- struct{}{}:
			if err := context.Cause(d.ended); err != nil {
				<-d.turn
				return err
			}
			return nil
		case knocks <- reason:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// tryTakeTurn takes the turn if it is free and the session has not ended.
func (d *Driver) tryTakeTurn() bool {
	if d.ended.Err() != nil {
		return false
	}
	select {
	case d.turn <- struct{}{}:
		return true
	default:
		return false
	}
}

// snapshot describes the last time that the mirror was refreshed.
type snapshot struct {
	// number counts the refreshes. A table that was pulled under an earlier number is stale.
	number uint64
	// takenAt is when the structure was last pulled.
	takenAt time.Time
	// cost is the time that the pulls since then have taken.
	cost time.Duration
	// gameCost is how much of the game's own time those pulls have taken, if the session knows.
	gameCost time.Duration
	// outdated is set if the game is known to have changed since.
	outdated bool
	// pending is a delta that arrived during a transaction, and could not be applied inside it.
	pending *Delta
	// skippedTracked is set if the tracked tables were not pulled, so that they must be fetched too.
	skippedTracked bool
	// pulledEntities has the entities whose rows are up to date even in a stale table.
	pulledEntities []schema.Entity
	// entityPulls counts those that took a request of their own.
	entityPulls int
	// cache is nil until something is fetched.
	cache *fetchCache
}
