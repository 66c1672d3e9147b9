// Roguelike is a small dungeon game that ecsctl can attach to while it runs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

var (
	seed     = flag.Int64("seed", 0, "seed of a new game's random numbers")
	auto     = flag.Bool("auto", false, "have a new game play itself")
	load     = flag.String("load", "", "start from the saved world in `file`, not a new game")
	paused   = flag.Bool("paused", false, "start paused")
	name     = flag.String("name", "roguelike", "the `name` that ecsctl attaches to")
	headless = flag.Bool("headless", false, "run with no screen until interrupted")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "roguelike:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	w := world.New(world.Seed(*seed))
	game := roguelike.New(w)
	if err := loadOrPopulate(w, game); err != nil {
		return err
	}
	if *paused {
		w.Pause()
	}

	srv, err := remote.Serve(w, *name)
	if err != nil {
		return err
	}
	defer srv.Close()

	if *headless {
		return w.Run(ctx)
	}
	return play(ctx, w, game)
}

// loadOrPopulate fills the world from the file that -load names, or else with a new game.
func loadOrPopulate(w *world.World, game *roguelike.Game) error {
	if *load != "" {
		return save.LoadFile(w, *load)
	}
	return game.Populate(*auto)
}
