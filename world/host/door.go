package host

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

const (
	// enterTimeout is how long a client waits for the game to let it in.
	enterTimeout = 3 * time.Second
	// A frame lets no more clients in once they have had slice of it, or pausedSlice.
	frameBudget       = 2 * time.Millisecond
	pausedFrameBudget = 8 * time.Millisecond
	// nextCommandTimeout is how long a frame waits for a client's next command, so that a script does not take a frame a line.
	nextCommandTimeout = 300 * time.Microsecond
	// A background read lets the game go on after backgroundSlice. Such reads then
	// stay away for rest times as long as they took, which caps their share of its time.
	backgroundSlice = time.Millisecond
	cooldownFactor  = 29
	// maxCharge bounds what one is charged, so that a hitch of the machine's does not stop them for long.
	maxCharge = 16 * time.Millisecond
	// After a background read, a frame lets in another client only if all so far have been brief.
	backgroundFrameBudget = 500 * time.Microsecond
)

var (
	errNoFrames = fmt.Errorf("the game has not started a frame for %s", enterTimeout)
	errLocked   = fmt.Errorf("the game has not let go of its lock for %s", enterTimeout)
)

// syncPoint implements [core.Door]. It lets one client in at a time: while the game
// waits in Frame and makes that client's calls, or else under the game's lock.
type syncPoint struct {
	lock sync.Locker
	// lockQueue is taken by the client whose turn it is at the lock.
	lockQueue chan struct{}

	// requests is taken from only by a game in Frame. waiting saves it from trying.
	requests chan *lease
	waiting  atomic.Int32
	current  *lease // nil unless a client is in

	mu             sync.Mutex
	nextBackground time.Time // when background reads may come again
}

type lease struct {
	background bool
	start      time.Time // when the game began to wait
	gameRan    bool
	calls      chan func()
	ready      chan struct{} // once for being let in, and after each call
}

func newSyncPoint(lock sync.Locker) *syncPoint {
	return &syncPoint{lock: lock, lockQueue: make(chan struct{}, 1), requests: make(chan *lease)}
}

// serve is the game's side.
func (d *syncPoint) serve(paused bool) {
	if d.waiting.Load() == 0 {
		return
	}
	start, limit := time.Now(), frameBudget
	if paused {
		limit = pausedFrameBudget
	}
	for moved := true; moved || time.Since(start) < limit; moved = false {
		var v *lease
		asked := time.Now()
		select {
		case v = <-d.requests:
		case <-time.After(nextCommandTimeout):
			return
		}
		v.start, v.gameRan, d.current = start, moved, v
		v.ready <- struct{}{}
		for call := range v.calls {
			call()
			v.ready <- struct{}{}
		}
		if !v.background {
			continue
		}
		d.charge(time.Since(asked))
		if d.waiting.Load() == 0 || time.Since(start) > backgroundFrameBudget {
			return
		}
	}
}

// Enter implements [core.Door].
func (d *syncPoint) Enter(ctx context.Context) (moved bool, err error) {
	v := &lease{background: core.IsBackground(ctx)}
	if v.background {
		if err := d.awaitBackgroundBudget(ctx); err != nil {
			return false, err
		}
	}
	if d.lock != nil {
		return true, d.takeLock(ctx, v)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, enterTimeout, errNoFrames)
	defer cancel()
	v.calls, v.ready = make(chan func()), make(chan struct{})
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	select {
	case d.requests <- v:
		<-v.ready
		return v.gameRan, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

func (d *syncPoint) awaitBackgroundBudget(ctx context.Context) error {
	d.mu.Lock()
	wait := time.Until(d.nextBackground)
	d.mu.Unlock()
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// takeLock cannot stop waiting for the game's lock, so a goroutine waits in its
// place and keeps the seat: there is never more than one.
func (d *syncPoint) takeLock(ctx context.Context, v *lease) error {
	ctx, cancel := context.WithTimeoutCause(ctx, enterTimeout, errLocked)
	defer cancel()
	select {
	case d.lockQueue <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	locked := make(chan struct{})
	go func() {
		d.lock.Lock()
		select {
		case locked <- struct{}{}:
		case <-ctx.Done():
			d.lock.Unlock()
			<-d.lockQueue
		}
	}()
	select {
	case <-locked:
		v.start, d.current = time.Now(), v
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Leave implements [core.Door].
func (d *syncPoint) Leave() {
	v := d.current
	d.current = nil
	if d.lock == nil {
		close(v.calls)
		return
	}
	if v.background {
		d.charge(time.Since(v.start))
	}
	d.lock.Unlock()
	<-d.lockQueue
}

// charge puts off background reads, after one has held the game up.
func (d *syncPoint) charge(took time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := time.Now(); d.nextBackground.Before(now) {
		d.nextBackground = now
	}
	d.nextBackground = d.nextBackground.Add(cooldownFactor * min(took, maxCharge))
}

// backgroundSliceUsed reports whether the client that is in has had the time of a background read.
func (d *syncPoint) backgroundSliceUsed() bool {
	return d.current != nil && time.Since(d.current.start) > backgroundSlice
}

// call runs the game's code where the game allows, and turns a panic into an error.
func (d *syncPoint) call(fn func() error) (err error) {
	guarded := func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the game's glue panicked: %v%s", cause, core.PanicPlace())
			}
		}()
		err = fn()
	}
	if v := d.current; v != nil && v.calls != nil {
		v.calls <- guarded
		<-v.ready
	} else {
		guarded()
	}
	return err
}
