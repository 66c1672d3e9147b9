package bevy

import (
	"context"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/brp"
	"github.com/ecsctl/ecsctl/world"
)

// DefaultAddress is the address on which a Bevy game listens by default.
const DefaultAddress = "127.0.0.1:15702"

// Game is a connection to a Bevy game.
type Game struct {
	session *brp.Session
	driver  *engine.Driver
}

// Dial connects to the game at HOST:PORT. The connection ends when the game does, and does not
// resume if the game is restarted. It uses ecsctl's plugin if the game has that, and no other client does.
func Dial(ctx context.Context, address string) (*Game, error) {
	session, err := brp.Dial(ctx, address)
	var best engine.Session
	if err == nil {
		best, err = session.UsePlugin(ctx)
	}
	var driver *engine.Driver
	if err == nil {
		driver, err = engine.Open(ctx, best)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot attach to Bevy at %s: %w", address, err)
	}
	return &Game{session: session, driver: driver}, nil
}

// World returns the game's world.
func (g *Game) World() *world.World { return (*world.World)(g.driver.World()) }

// Close ends the connection. Close the world's clients first, so that their pauses end.
func (g *Game) Close() {
	_ = g.driver.Close() // Closing a Bevy session never fails.
}

// Summary describes the game that [Probe] found.
type Summary struct {
	Version string
	// Supported is false if this version of Bevy is too old. Paused is then unknown.
	Supported bool
	Paused    bool
}

// Probe describes the game at HOST:PORT without attaching to it.
func Probe(ctx context.Context, address string) (Summary, error) {
	summary, err := brp.Probe(ctx, address)
	return Summary(summary), err
}
