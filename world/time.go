package world

import (
	"context"
	"time"
)

// Tick advances the world by dt, running the systems that are due. While the
// world is paused it runs only those marked Always, and returns at once: a game
// goes on calling it and drawing. After a pause in mid-tick it finishes that tick.
//
// A system that returns an error or panics is reported in Tick's error, and the
// others still run. Its writes are rolled back only if history is on. With a
// client attached that may write, the run is rolled back, the world pauses in front of that
// system, and the client is told in place of the game.
func (w *World) Tick(dt time.Duration) error { return w.core().Tick(dt) }

// Run ticks the world at its rate, which is 60 a second until the rate command
// changes it. It returns nil when ctx ends, or the first error of a tick.
func (w *World) Run(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.core().Drive(ctx, true, func(failure error) {
		err = failure
		cancel()
	})
	return err
}

// Pause stops time once the tick under way, if any, is over: [World.Tick] then
// runs only the systems marked Always. It does not wait, so a system may call it.
func (w *World) Pause() { w.core().RequestPause() }

// Resume ends a pause, whoever began it. It does not wait, so a system may call it.
func (w *World) Resume() { w.core().RequestResume() }

// Paused reports whether the game, a client or a breakpoint has paused the
// world. It takes no lock, so systems and drawing code may call it.
func (w *World) Paused() bool { return w.core().Paused() }
