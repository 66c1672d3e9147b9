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
	// enterTimeout is how long a client waits for the game to grant it a lease.
	enterTimeout = 3 * time.Second
	// frameBudget is how long a frame goes on granting leases. A lease that has begun may overrun it.
	frameBudget = 2 * time.Millisecond
	// pausedFrameBudget replaces frameBudget while the game is paused.
	pausedFrameBudget = 8 * time.Millisecond
	// backgroundFrameBudget is the tighter budget that a frame checks after each background read.
	backgroundFrameBudget = 500 * time.Microsecond
	// nextCommandTimeout is how long a frame waits for a client's next command. Without that wait,
	// each line of a script would take a frame of its own.
	nextCommandTimeout = 300 * time.Microsecond
)

var (
	errNoFrames = fmt.Errorf("the game has not started a frame for %s", enterTimeout)
	errLocked   = fmt.Errorf("the game has not let go of its lock for %s", enterTimeout)
)

// syncPoint implements [core.SyncPoint]. It grants one client at a time a lease on the game's data.
//
// By default the game grants leases inside [Host.Frame], where it runs the client's calls on its
// own goroutine. With the [Lock] option, a client takes the game's lock and makes the calls itself.
type syncPoint struct {
	// lock is the game's lock, or nil if leases are granted in Frame.
	lock sync.Locker
	// lockQueue is a semaphore, held by the one client that has the lock or is waiting on it.
	lockQueue chan struct{}

	// requests carries lease requests to the game, which receives them only inside Frame.
	requests chan *lease
	// waiting counts the clients that are sending a request, so that an idle frame can return at once.
	waiting atomic.Int32

	// current is the lease in progress, or nil.
	current  *lease
	throttle throttle
}

// lease is one client's period of access to the game's data.
type lease struct {
	// background is set if the lease is for a background read.
	background bool
	// start is when the game stopped to serve clients.
	start time.Time
	// gameRan is set if the game may have run since the previous lease.
	gameRan bool

	// visit is set if the lease is for a [core.World.Visit], which paces itself.
	visit bool
	// run is all the work of a visit that the game's goroutine does, or nil.
	run func()

	// calls carries functions for the game's goroutine to run, and closing it ends the lease.
	// It is nil if the client holds the game's lock, or if run is set.
	calls chan func()
	// ready is signalled when the lease is granted, and again after each call.
	ready chan struct{}
}

func (l *lease) isThrottled() bool { return l.background && !l.visit }

func newSyncPoint(lock sync.Locker) *syncPoint {
	return &syncPoint{
		lock:      lock,
		lockQueue: make(chan struct{}, 1),
		requests:  make(chan *lease),
	}
}

// serve grants leases to the waiting clients until the frame's budget is spent. It runs on the
// game's goroutine.
func (s *syncPoint) serve(paused bool) {
	if s.waiting.Load() == 0 {
		return
	}
	start := time.Now()
	budget := frameBudget
	if paused {
		budget = pausedFrameBudget
	}

	for first := true; first || time.Since(start) < budget; first = false {
		waitStart := time.Now()
		var l *lease
		select {
		case l = <-s.requests:
		case <-time.After(nextCommandTimeout):
			return
		}
		l.start = start
		l.gameRan = first
		s.runLease(l)

		if l.isThrottled() {
			s.throttle.charge(time.Since(waitStart))
		}
		if l.background && (s.waiting.Load() == 0 || time.Since(start) > backgroundFrameBudget) {
			return
		}
	}
}

// runLease grants l, and runs its client's calls until the client leaves.
func (s *syncPoint) runLease(l *lease) {
	s.current = l
	s.waiting.Add(-1)
	if l.run != nil {
		l.run()
		s.current = nil
		l.ready <- struct{}{}
		return
	}
	l.ready <- struct{}{}
	for call := range l.calls {
		call()
		l.ready <- struct{}{}
	}
}

// RunInFrame implements [core.FrameRunner]. Running all of fn on the game's goroutine saves two
// switches of goroutine for each call of the game's code.
func (s *syncPoint) RunInFrame(ctx context.Context, fn func() error) (err error) {
	if s.lock != nil {
		return fn()
	}
	l := &lease{background: true, visit: true, run: func() { err = fn() }}
	if waitErr := s.awaitFrame(ctx, l); waitErr != nil {
		return waitErr
	}
	return err
}

// Enter implements [core.SyncPoint].
func (s *syncPoint) Enter(ctx context.Context) (gameRan bool, err error) {
	l := &lease{background: core.IsBackground(ctx), visit: core.InVisit(ctx)}
	if l.isThrottled() {
		if err := s.throttle.wait(ctx); err != nil {
			return false, err
		}
	}
	switch {
	case s.lock != nil:
		return true, s.takeLock(ctx, l)
	case l.visit:
		return s.current.gameRan, nil // RunInFrame has been granted the lease already.
	}
	l.calls = make(chan func())
	err = s.awaitFrame(ctx, l)
	return l.gameRan, err
}

// awaitFrame waits for the game to grant l inside Frame, and to finish l.run if that is set.
func (s *syncPoint) awaitFrame(ctx context.Context, l *lease) error {
	ctx, cancel := context.WithTimeoutCause(ctx, enterTimeout, errNoFrames)
	defer cancel()
	l.ready = make(chan struct{}, 1)

	s.waiting.Add(1)
	select {
	case s.requests <- l:
		<-l.ready
		return nil
	case <-ctx.Done():
		s.waiting.Add(-1)
		return context.Cause(ctx)
	}
}

// takeLock starts l by taking the game's lock.
//
// A call of Lock cannot be cancelled, so a separate goroutine makes it. If the client gives up, that
// goroutine holds lockQueue until it has got and released the lock, so there is never more than one.
func (s *syncPoint) takeLock(ctx context.Context, l *lease) error {
	ctx, cancel := context.WithTimeoutCause(ctx, enterTimeout, errLocked)
	defer cancel()
	select {
	case s.lockQueue <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}

	locked := make(chan struct{})
	go func() {
		s.lock.Lock()
		select {
		case locked <- struct{}{}:
		case <-ctx.Done():
			s.releaseLock()
		}
	}()

	select {
	case <-locked:
		l.start = time.Now()
		s.current = l
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// releaseLock unlocks the game's lock, and lets the next client wait on it.
func (s *syncPoint) releaseLock() {
	s.lock.Unlock()
	<-s.lockQueue
}

// Leave implements [core.SyncPoint].
func (s *syncPoint) Leave() {
	l := s.current
	if l.run != nil {
		return // The lease ends when run returns.
	}
	s.current = nil
	if s.lock == nil {
		close(l.calls)
		return
	}
	if l.isThrottled() {
		s.throttle.charge(time.Since(l.start))
	}
	s.releaseLock()
}

// call runs fn, which calls the game's code, on a goroutine where the game allows that. It returns
// a panic as an error.
func (s *syncPoint) call(fn func() error) (err error) {
	guarded := func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the game's glue panicked: %v%s", cause, core.PanicLocation())
			}
		}()
		err = fn()
	}
	if l := s.current; l != nil && l.calls != nil {
		l.calls <- guarded
		<-l.ready
	} else {
		guarded()
	}
	return err
}
