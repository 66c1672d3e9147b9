// Platformer is a small game with its own ECS that ecsctl can attach to while it runs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ecsctl/ecsctl/examples/platformer"
	"github.com/ecsctl/ecsctl/repl/remote"
)

var (
	seed     = flag.Uint64("seed", 0, "seed of the game's random numbers")
	auto     = flag.Bool("auto", false, "have the game play itself")
	paused   = flag.Bool("paused", false, "start paused")
	name     = flag.String("name", "platformer", "the `name` that ecsctl attaches to")
	headless = flag.Bool("headless", false, "run with no screen until interrupted")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "platformer:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	game := platformer.New(*seed, *auto)
	if *paused {
		game.Host.World().Pause()
	}
	// The first frame tells the host which systems there are, before any client can ask.
	game.Frame()

	srv, err := remote.Serve(game.Host.World(), *name)
	if err != nil {
		return err
	}
	defer srv.Close()

	if !*headless {
		return play(ctx, game)
	}
	frames := time.Tick(platformer.FrameLength)
	for ctx.Err() == nil {
		game.Frame()
		<-frames
	}
	return nil
}
