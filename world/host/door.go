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
	// patience is how long a client waits for the game to let it in.
	patience = 3 * time.Second
	// A frame lets no more clients in once they have had slice of it, or pausedSlice.
	slice       = 2 * time.Millisecond
	pausedSlice = 8 * time.Millisecond
	// linger is how long a frame waits for a client's next command, so that a script does not take a frame a line.
	linger = 300 * time.Microsecond
	// A background read lets the game go on after backgroundSlice. Such reads then
	// stay away for rest times as long as they took, which caps their share of its time.
	backgroundSlice = time.Millisecond
	rest            = 29
	// dearest bounds what one is charged, so that a hitch of the machine's does not stop them for long.
	dearest = 16 * time.Millisecond
	// After a background read, a frame lets in another client only if all so far have been brief.
	brief = 500 * time.Microsecond
)

var (
	errNoFrames = fmt.Errorf("the game has not started a frame for %s", patience)
	errLocked   = fmt.Errorf("the game has not let go of its lock for %s", patience)
)

// door implements [core.Door]. It lets one client in at a time: while the game
// waits in Frame and makes that client's calls, or else under the game's lock.
type door struct {
	lock sync.Locker
	// seat is taken by the client whose turn it is at the lock.
	seat chan struct{}

	// visits is taken from only by a game in Frame. waiting saves it from trying.
	visits  chan *visit
	waiting atomic.Int32
	current *visit // nil unless a client is in

	mu     sync.Mutex
	rested time.Time // when background reads may come again
}

type visit struct {
	background bool
	since      time.Time // when the game began to wait
	moved      bool
	calls      chan func()
	ready      chan struct{} // once for being let in, and after each call
}

func newDoor(lock sync.Locker) *door {
	return &door{lock: lock, seat: make(chan struct{}, 1), visits: make(chan *visit)}
}

// serve is the game's side.
func (d *door) serve(paused bool) {
	if d.waiting.Load() == 0 {
		return
	}
	start, limit := time.Now(), slice
	if paused {
		limit = pausedSlice
	}
	for moved := true; moved || time.Since(start) < limit; moved = false {
		var v *visit
		asked := time.Now()
		select {
		case v = <-d.visits:
		case <-time.After(linger):
			return
		}
		v.since, v.moved, d.current = start, moved, v
		v.ready <- struct{}{}
		for call := range v.calls {
			call()
			v.ready <- struct{}{}
		}
		if !v.background {
			continue
		}
		d.charge(time.Since(asked))
		if d.waiting.Load() == 0 || time.Since(start) > brief {
			return
		}
	}
}

// Enter implements [core.Door].
func (d *door) Enter(ctx context.Context) (moved bool, err error) {
	v := &visit{background: core.IsBackground(ctx)}
	if v.background {
		if err := d.awaitRest(ctx); err != nil {
			return false, err
		}
	}
	if d.lock != nil {
		return true, d.takeLock(ctx, v)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errNoFrames)
	defer cancel()
	v.calls, v.ready = make(chan func()), make(chan struct{})
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	select {
	case d.visits <- v:
		<-v.ready
		return v.moved, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

func (d *door) awaitRest(ctx context.Context) error {
	d.mu.Lock()
	wait := time.Until(d.rested)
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
func (d *door) takeLock(ctx context.Context, v *visit) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errLocked)
	defer cancel()
	select {
	case d.seat <- struct{}{}:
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
			<-d.seat
		}
	}()
	select {
	case <-locked:
		v.since, d.current = time.Now(), v
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Leave implements [core.Door].
func (d *door) Leave() {
	v := d.current
	d.current = nil
	if d.lock == nil {
		close(v.calls)
		return
	}
	if v.background {
		d.charge(time.Since(v.since))
	}
	d.lock.Unlock()
	<-d.seat
}

// charge puts off background reads, after one has held the game up.
func (d *door) charge(took time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := time.Now(); d.rested.Before(now) {
		d.rested = now
	}
	d.rested = d.rested.Add(rest * min(took, dearest))
}

// spent reports whether the client that is in has had the time of a background read.
func (d *door) spent() bool { return d.current != nil && time.Since(d.current.since) > backgroundSlice }

// call runs the game's code where the game allows, and turns a panic into an error.
func (d *door) call(fn func() error) (err error) {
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
