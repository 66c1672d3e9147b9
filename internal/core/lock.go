package core

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"time"
)

// deadlockCheckDelay is how long a wait for the lock lasts before it is checked for a deadlock.
const deadlockCheckDelay = time.Second

var errNestedLock = errors.New("world: a system, View or Update cannot call what locks its world, " +
	"such as Tick, View, Update, SetEnabled or a save; use its Tx, or call that afterwards")

// Lock takes the world's lock for a client, or gives up when ctx ends. For an
// external game it also waits until the game allows access to its data.
func (w *World) Lock(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return w.control.Lock(ctx)
}

// LockState takes the lock for work that needs no transaction, such as reading
// [World.State]. It never waits for an external game to reach a sync point.
func (w *World) LockState() { w.acquire() }

// TryLockState is [World.LockState], but gives up when ctx ends.
func (w *World) TryLockState(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return w.tryAcquire(ctx)
}

// Unlock ends a [World.Lock] or a [World.LockState].
func (w *World) Unlock() { w.control.Unlock() }

// Do takes the lock, calls fn, and unlocks. Inside a [World.Visit], it only calls fn.
func (w *World) Do(ctx context.Context, fn func() error) error {
	if ctx.Value(visitKey{}) == w {
		return fn()
	}
	if err := w.Lock(ctx); err != nil {
		return err
	}
	defer w.Unlock()
	return fn()
}

// acquire takes the mutex. It panics if this goroutine holds it already.
func (w *World) acquire() {
	if err := w.tryAcquire(context.Background()); err != nil {
		panic(err)
	}
}

func (w *World) tryAcquire(ctx context.Context) error {
	if err := w.take(ctx, w.lock); err != nil {
		return err
	}
	w.applyPendingPause()
	return nil
}

// take locks one of the world's mutexes. It fails if ctx ends, or if the game's code would deadlock.
func (w *World) take(ctx context.Context, mutex chan struct{}) error {
	select {
	case mutex <- struct{}{}:
		return nil
	default:
	}

	checkDeadlock := time.After(deadlockCheckDelay)
	for {
		select {
		case mutex <- struct{}{}:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-checkDeadlock:
			if w.gameCalls.Load() > 0 && insideCallGame() {
				return errNestedLock
			}
		}
	}
}

// release frees the mutex. Its holder may have resumed the world, so it also wakes [World.Drive].
func (w *World) release() {
	w.endHold()
	wasQueued := w.holderIsQueued
	w.holderIsQueued = false
	<-w.lock
	if wasQueued {
		<-w.clientQueue
	}
	w.wake()
}

// wake wakes a paused [World.Drive], which sleeps while it has nothing to do.
func (w *World) wake() {
	select {
	case w.wakeups <- struct{}{}:
	default:
	}
}

// CallGame calls the game's code while the lock is held. If that code tries to take
// the lock again, it gets an error in place of a deadlock.
func (w *World) CallGame(fn func() error) error {
	w.gameCalls.Add(1)
	defer w.gameCalls.Add(-1)
	return fn()
}

// insideCallGame reports whether [World.CallGame] is on this goroutine's stack. Go has no cheap
// goroutine id, so it searches the stack. That is slow, so only a blocked goroutine calls it.
func insideCallGame() bool {
	callers := make([]uintptr, 1024)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if strings.HasSuffix(frame.Function, "/core.(*World).CallGame") {
			return true
		}
		if !more {
			return false
		}
	}
}
