package main

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/examples/platformer"
	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/inspector"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

// demos makes the built-in games, paused and playing themselves.
var demos = map[string]func(*target) error{
	"roguelike": func(t *target) error {
		t.world = world.New(world.KeepHistory(), world.Cores(runtime.GOMAXPROCS(0)), world.Rate(roguelike.Rate))
		t.world.Pause()
		return roguelike.New(t.world).Populate(true)
	},
	"platformer": func(t *target) error {
		p := &platformerDemo{visited: make(chan struct{}, 1)}
		p.game = platformer.New(0, true, host.Lock(p))
		t.world, t.loop = p.game.Host.World(), p.run
		t.world.Pause()
		p.game.Frame() // it names its systems
		return nil
	},
}

// platformerDemo runs the platformer in this process. It is the lock that clients take.
type platformerDemo struct {
	game    *platformer.Game
	mu      sync.Mutex
	visited chan struct{}
}

func (p *platformerDemo) Lock() { p.mu.Lock() }

func (p *platformerDemo) Unlock() {
	p.mu.Unlock()
	select {
	case p.visited <- struct{}{}:
	default:
	}
}

// run is a [loop]. During a pause it does not keep a client's step waiting for the next frame.
func (p *platformerDemo) run(ctx context.Context, idle bool, _ func(error)) {
	frames := time.Tick(platformer.FrameLength)
	for {
		due := false
		select {
		case <-ctx.Done():
			return
		case <-frames:
			due = true
		case <-p.visited:
		}
		p.mu.Lock()
		if h := p.game.Host; (due || h.World().Paused()) && (h.Frame(platformer.FrameLength) || (due && idle)) {
			p.game.Update()
		}
		p.mu.Unlock()
	}
}

func newDemo() *cobra.Command {
	var s screen
	cmd := &cobra.Command{
		Use:       "demo [" + strings.Join(demoNames(), "|") + "]",
		Short:     "Open the inspector on a built-in running game",
		Args:      takes(0, 1),
		ValidArgs: demoNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := needTerminal(cmd); err != nil {
				return err
			}
			t, err := openTarget(cmd.Context(), "demo:"+cmp.Or(optional(args), "roguelike"))
			if err != nil {
				return err
			}
			t.world.Resume()
			return s.show(cmd.Context(), t, inspector.Run)
		},
	}
	readOnlyFlag(cmd, &s.options.ReadOnly)
	return cmd
}
