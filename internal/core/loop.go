package core

import (
	"context"
	"slices"
	"time"
)

// SetSpeed makes [World.Drive] run in slow motion, or faster than real time if speed is above 1. A tick
// keeps its dt, so it computes the same at any speed. Call SetSpeed before Drive.
func (w *World) SetSpeed(speed float64) { w.speed = speed }

// driveAtRate ticks the world at its rate until ctx ends. See [World.Drive].
func (w *World) driveAtRate(ctx context.Context, runAlways bool, report func(error)) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	next := time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}

		dt, dormant, err := w.driveOnce(ctx, runAlways)
		if err != nil && ctx.Err() == nil {
			report(err)
		}
		if dormant && w.Paused() {
			select {
			case <-ctx.Done():
			case <-w.wakeups:
			}
		}

		// A slow tick slows the world down, and is not made up for later.
		next = next.Add(time.Duration(dt / w.speed * float64(time.Second)))
		if time.Until(next) < 0 {
			next = time.Now()
		}
		timer.Reset(time.Until(next))
	}
}

// driveOnce runs one tick, and returns its length in seconds. dormant is true if the world is
// paused and has nothing to run until another goroutine takes the lock.
func (w *World) driveOnce(ctx context.Context, runAlways bool) (dt float64, dormant bool, err error) {
	w.acquire()
	dt = 1 / w.store.Meta.Rate
	err = w.tick(ctx, dt, runAlways)
	dormant = w.Paused() && (!runAlways || !slices.ContainsFunc(w.store.Meta.Systems, w.runsWhilePaused))
	if dormant {
		select {
		case <-w.wakeups: // This tick has already seen whatever the wakeup was for.
		default:
		}
	}
	<-w.lock // The lock is freed directly, because release would wake this loop again.
	return dt, dormant, err
}
