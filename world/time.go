package world

import (
	"context"
	"time"
)

// Tick advances the world by dt, and runs the systems that are due.
//
// While the world is paused, Tick runs only the systems marked Always. It does not wait for the
// pause to end, so the game should keep calling Tick and drawing as usual. If the pause began in
// the middle of a tick, the first call after the pause finishes that tick.
//
// A system fails if it returns an error or panics. Normally Tick still runs the other systems, and
// then returns the failure. The failed system's writes are rolled back only if history is being
// recorded (see [KeepHistory]).
//
// If a client with write access is attached, the failure goes to that client, and Tick does not
// return it. The system's writes are rolled back, and the world pauses just before that system.
func (w *World) Tick(dt time.Duration) error { return w.core().Tick(dt) }

// Run ticks the world in a loop. It runs 60 ticks per second, unless the [Rate] option or the rate
// command sets another rate. It returns nil when ctx ends. If a tick fails, Run stops and returns
// that error.
func (w *World) Run(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.core().Drive(ctx, true, func(failure error) {
		err = failure
		cancel()
	})
	return err
}

// Pause pauses the world. If a tick is in progress, that tick finishes first. During the pause,
// [World.Tick] runs only the systems marked Always. Pause does not block, so a system may call it.
func (w *World) Pause() { w.core().RequestPause() }

// Resume ends a pause, whether the game, a client or a breakpoint began it. Resume does not block,
// so a system may call it.
func (w *World) Resume() { w.core().RequestResume() }

// Paused reports whether the game, a client or a breakpoint has paused the
// world. It takes no lock, so systems and drawing code may call it.
func (w *World) Paused() bool { return w.core().Paused() }
