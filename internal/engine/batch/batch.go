package batch

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// LargeWorld is the number of entities from which a scan of them all is never cheap. Such a world is
// copied in slices.
const LargeWorld = 10_000

const (
	// maxReads limits the reads of one batch.
	maxReads = 256
	// maxReadInVisit is how long one read may hold a large host before it is spread over frames.
	maxReadInVisit = 3 * time.Millisecond
	// maxTriesInVisit is how often a read is tried if it runs out of time only because the machine stalls.
	maxTriesInVisit = 3
	// slowReadRetryDelay is how long a read is spread over frames before it is tried in a visit again.
	// Its cost while spread says nothing about that, because it then reads whole pages for single rows.
	slowReadRetryDelay = 5 * time.Second
)

var errTooSlow = errors.New("the read is too slow for a visit")

// Read is one read-only request of a batch. Package repl documents the fields.
type Read struct {
	Request    message.Request
	Mirror     bool
	MinVersion uint64
	Urgent     bool
}

// Reply is the answer to a [Read]. Package repl documents the fields.
type Reply struct {
	Results    []message.Result
	Err        error
	Version    uint64
	Mirrored   bool
	Age        time.Duration
	MixedTicks int64
	Held       time.Duration
	Took       time.Duration
}

// Result is the answer to a batch.
type Result struct {
	Status  message.Status
	Replies []Reply
	// TotalHeld is the time for which all clients have held the game so far.
	TotalHeld time.Duration
}

// Reader runs the batches of one client. It is safe for concurrent use.
type Reader struct {
	world   *core.World
	session *interp.Session
	copier  copier

	cache readCache
	// nextRelist is the earliest time for the next call of relist, in Unix nanoseconds.
	nextRelist atomic.Int64
}

// NewReader returns the reader for a session on w.
func NewReader(w *core.World, session *interp.Session) *Reader {
	return &Reader{world: w, session: session, copier: copier{world: w, session: session}}
}

// task is a read on its way through a batch.
type task struct {
	Read
	start  time.Time
	reply  *Reply
	parsed *cachedRead
	// replica and needs are set if the read is to run on a mirror.
	replica *replica
	needs   *interp.Needs
	// ready is set once all that the read needs has been copied.
	ready bool
	// spread is set if the read is to run on the world, after the visit and over several frames.
	spread bool
}

// Run answers a batch. A read that fails has its error in its reply.
func (r *Reader) Run(ctx context.Context, reads []Read) (Result, error) {
	if len(reads) > maxReads {
		return Result{}, fmt.Errorf("a batch may have at most %d reads", maxReads)
	}
	result := Result{Replies: make([]Reply, len(reads))}
	var tasks []*task
	for i, read := range reads {
		t := &task{Read: read, start: time.Now(), reply: &result.Replies[i]}
		t.parsed, t.reply.Err = r.cache.take(r.session, read.Request)
		if t.reply.Err == nil {
			tasks = append(tasks, t)
		}
	}

	var listing listingState
	err := r.session.Visit(ctx, func(ctx context.Context) (err error) {
		result.Status, err = r.session.Status(ctx)
		if err != nil {
			return err
		}
		listing, err = r.checkListing(ctx)
		if err != nil {
			return err
		}
		for _, t := range tasks {
			r.runInVisit(ctx, t, result.Status)
			if t.needs == nil && (t.Mirror || t.parsed.Scans) {
				t.reply.Age = max(t.reply.Age, listing.age)
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}

	if listing.reused {
		r.relist(ctx)
	}
	for _, t := range tasks {
		r.runAfterVisit(ctx, t, result.Status)
		r.cache.put(t.Request.Text, t.parsed)
	}
	result.TotalHeld = r.world.Held()
	return result, nil
}

// runInVisit does the part of a task that needs the world's lock.
func (r *Reader) runInVisit(ctx context.Context, t *task, status message.Status) {
	start := time.Now()
	defer func() {
		t.reply.Took = time.Since(start)
		if r.world.LockHoldsGame() {
			t.reply.Held = t.reply.Took
		}
	}()
	ctx = core.TrackAge(ctx, &t.reply.Age)
	if !r.world.LockHoldsGame() {
		ctx = core.CountHeld(ctx, &t.reply.Held)
	}
	t.reply.Version = status.Version
	t.Urgent = t.Urgent || status.Paused
	large := status.Entities >= LargeWorld

	// A database answers a query better than a copy would.
	if t.Mirror && r.world.LockHoldsGame() && !r.world.State().Durable {
		t.needs, t.reply.Err = t.parsed.Needs(ctx)
	}
	switch {
	case t.reply.Err != nil:
	case t.needs != nil:
		t.reply.Err = r.copier.prepare(ctx, t, !large)
	case large && r.world.SpreadsReads():
		r.runUnlessSlow(ctx, t)
	default:
		t.reply.Results, t.reply.Err = t.parsed.Run(ctx)
	}
}

// runUnlessSlow runs a read during the visit, or leaves it to be spread over frames.
func (r *Reader) runUnlessSlow(ctx context.Context, t *task) {
	if time.Now().Before(t.parsed.slowUntil) {
		t.spread = true
		return
	}
	for range maxTriesInVisit {
		worked := budget.Measure(func() { t.spread = !t.runWithin(ctx, maxReadInVisit) })
		wasStalled := t.spread && worked < maxReadInVisit/2
		if !wasStalled {
			break
		}
	}
	if t.spread {
		t.parsed.slowUntil = time.Now().Add(slowReadRetryDelay)
	}
}

// runWithin runs the read on the world, and reports whether it finished in time.
func (t *task) runWithin(ctx context.Context, limit time.Duration) (finished bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTooSlow)
	defer cancel()
	t.reply.Results, t.reply.Err = t.parsed.Run(ctx)
	return t.reply.Err == nil || !errors.Is(context.Cause(ctx), errTooSlow)
}

// runAfterVisit does the part of a task that the game need not wait for.
func (r *Reader) runAfterVisit(ctx context.Context, t *task, status message.Status) {
	// A mirror has a lock of its own, which does not hold the game. So it must not get gameCtx.
	var held time.Duration
	gameCtx := core.CountHeld(ctx, &held)
	switch {
	case t.spread:
		start := time.Now()
		t.reply.Results, t.reply.Err = t.parsed.Run(gameCtx)
		t.reply.Age += time.Since(start)
		t.reply.MixedTicks = mixedTicks(status.Tick, r.currentTick(gameCtx))
		t.reply.Took += held
	case t.needs != nil && t.reply.Err == nil:
		t.reply.Err = r.copier.complete(gameCtx, t)
		if t.reply.Err == nil {
			t.replica.answer(ctx, t)
		}
	}
	t.reply.Held += held
}

// currentTick returns the world's tick without waiting for a frame of the game, or 0 if ctx ends first.
func (r *Reader) currentTick(ctx context.Context) int64 {
	if r.world.TryLockState(ctx) != nil {
		return 0
	}
	defer r.world.Unlock()
	return r.world.Clock().Tick
}
