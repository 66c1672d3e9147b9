// Command crowdgame is the game that BenchmarkLiveScreen watches. It runs at 60 Hz, and moves every
// entity in every frame. After each frame it prints the microseconds that the frame lost to ecsctl.
//
// Usage:
//
//	crowdgame world|structs|maps ENTITIES
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world"
)

const frameLength = time.Second / 60

// game is a world, and the function that runs one frame of it. That function returns the time that
// the game's own code took.
type game struct {
	world *world.World
	frame func() (own time.Duration)
}

var games = map[string]func(entities int) game{
	"world":   newWorldGame,
	"structs": newStructsGame,
	"maps":    newMapsGame,
}

func main() {
	if len(os.Args) != 3 || games[os.Args[1]] == nil {
		log.Fatal("usage: crowdgame world|structs|maps ENTITIES")
	}
	entities, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if err := run(games[os.Args[1]](entities)); err != nil {
		log.Fatal(err)
	}
}

func run(g game) error {
	server, err := remote.Serve(g.world, "crowd")
	if err != nil {
		return err
	}
	defer server.Close()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for frames := time.Tick(frameLength); ctx.Err() == nil; <-frames {
		start := time.Now()
		own := g.frame()
		fmt.Println((time.Since(start) - own).Microseconds())
	}
	return nil
}
