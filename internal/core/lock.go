package core

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"time"
)

// nestingPatience is how long a wait for the lock lasts before it is checked for a deadlock.
const nestingPatience = time.Second

var errNested = errors.New("world: a system, View or Update cannot call what locks its world, " +
	"such as Tick, View, Update, SetEnabled or a save; use its Tx, or call that afterwards")

func (w *World) acquire() {
	if err := w.tryAcquire(context.Background()); err != nil {
		panic(err)
	}
}

func (w *World) release() {
	<-w.lock
	w.stir()
}

// stir wakes a paused [World.Run], which sleeps while it has nothing to do.
func (w *World) stir() {
	select {
	case w.stirred <- struct{}{}:
	default:
	}
}

func (w *World) tryAcquire(ctx context.Context) error {
	select {
	case w.lock <- struct{}{}:
	default:
		if err := w.awaitLock(ctx); err != nil {
			return err
		}
	}
	w.grant()
	return nil
}

func (w *World) awaitLock(ctx context.Context) error {
	suspect := time.After(nestingPatience)
	for {
		select {
		case w.lock <- struct{}{}:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-suspect:
			if w.lent.Load() > 0 && insideLend() {
				return errNested
			}
		}
	}
}

// CallGame calls the game's code while the lock is held.
func (w *World) CallGame(fn func() error) error {
	w.lent.Add(1)
	defer w.lent.Add(-1)
	return fn()
}

// insideLend reports whether this goroutine was called from [World.CallGame]. Go has
// no cheap identity for a goroutine, so only one that is stuck pays for this.
func insideLend() bool {
	callers := make([]uintptr, 1024)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if inside := strings.HasSuffix(frame.Function, "/core.(*World).CallGame"); inside || !more {
			return inside
		}
	}
}
