package target

import (
	"context"
	"sync"
)

// A gameLoop ticks a world at its rate until ctx ends, as core.World's Drive method does.
type gameLoop func(ctx context.Context, runWhilePaused bool, report func(error))

// loopOptions configures startLoop.
type loopOptions struct {
	// runWhilePaused makes the loop run the systems that go on during a pause.
	runWhilePaused bool
	// report receives the errors of ticks. If it is nil, they are dropped.
	report func(error)
}

// startLoop runs loop on a goroutine of its own. Calling stop ends the loop and waits for it.
func startLoop(loop gameLoop, options loopOptions) (stop func()) {
	report := options.report
	if report == nil {
		report = func(error) {}
	}

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx, options.runWhilePaused, report) })
	return func() {
		cancel()
		running.Wait()
	}
}
