package bevy

import (
	"context"
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/brp"
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/world"
)

// DefaultAddress is the address on which a Bevy game listens by default.
const DefaultAddress = "127.0.0.1:15702"

// Game is a connection to a Bevy game.
type Game struct {
	world       *world.World
	backend     *external.Backend
	client      *client
	stopMonitor context.CancelFunc
}

// Dial connects to the game at HOST:PORT. The connection ends when the game does, and does not
// resume if the game is restarted.
func Dial(ctx context.Context, address string) (*Game, error) {
	client := newClient(address)
	source := newSource(client)
	server, err := client.discover(ctx)
	if err == nil {
		err = source.loadCatalog(ctx)
	}
	if err != nil {
		client.transport.CloseIdleConnections()
		return nil, fmt.Errorf("cannot attach to Bevy at %s: %w", address, err)
	}

	clock := &clock{source: source, stepMethod: server.stepMethod()}
	features := brp.Features{VirtualTime: clock.hasVirtualTime(), StepMethod: clock.stepMethod != ""}
	traits := backend.Traits{
		Name:         "Bevy " + server.Info.Version,
		Capabilities: brp.Capabilities(features),
		PausedClock:  brp.PausedClock,
	}
	b := external.NewOutOfProcess(traits, source, source.codec.ids)
	source.isUserDefined = b.HasOverlay

	monitorCtx, stopMonitor := context.WithCancel(context.WithoutCancel(ctx))
	go client.monitor(monitorCtx)
	return &Game{
		world:       (*world.World)(core.NewSampled(b, newSyncPoint(client), clock)),
		backend:     b,
		client:      client,
		stopMonitor: stopMonitor,
	}, nil
}

// World returns the game's world.
func (g *Game) World() *world.World { return g.world }

// Close ends the connection. Close the world's clients first, so that their pauses end.
func (g *Game) Close() {
	_ = g.client.markDisconnected(errors.New("it was closed"))
	g.stopMonitor()
	g.client.transport.CloseIdleConnections()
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
	c := newClient(address)
	defer c.transport.CloseIdleConnections()
	server, err := c.discover(ctx)
	if old, ok := errors.AsType[oldVersionError](err); ok {
		return Summary{Version: old.version}, nil
	}
	if err != nil {
		return Summary{}, err
	}
	r := c.call(ctx, virtualTimeRequest())
	clock := virtualTimeOf(r)
	return Summary{Version: server.Info.Version, Supported: true, Paused: clock.isPaused()}, r.transportErr
}
