package target

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/examples/platformer"
	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/scripts"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

const (
	demoPrefix  = "demo:"
	defaultDemo = "roguelike"
)

// demoKind is a built-in example game that plays itself in this process.
var demoKind = kind{
	forms: []string{"demo:roguelike", "demo:platformer", "demo:boids"},
	recognize: func(_ context.Context, name string) match {
		return matchIf(strings.HasPrefix(name, demoPrefix), matchCertain)
	},
	open:     openDemo,
	complete: completeDemos,
	suggest:  suggestDemo,
}

// demos maps the name of each built-in game to the function that opens it.
var demos = map[string]func(name string) (*Target, error){
	"roguelike":  openRoguelike,
	"platformer": openPlatformer,
	"boids":      openBoids,
}

// DemoNames returns the names of the built-in games, sorted.
func DemoNames() []string { return slices.Sorted(maps.Keys(demos)) }

// Demo returns the target for a built-in game, or for the default one if name is "".
func Demo(name string) string {
	if name == "" {
		return demoPrefix + defaultDemo
	}
	return demoPrefix + name
}

func openDemo(_ context.Context, name string) (*Target, error) {
	demo := strings.TrimPrefix(name, demoPrefix)
	open, ok := demos[demo]
	if !ok {
		return nil, names.Unknown("demo", demo, DemoNames())
	}
	return open(name)
}

func completeDemos(context.Context) []string {
	var targets []string
	for _, name := range DemoNames() {
		targets = append(targets, Demo(name))
	}
	return targets
}

func suggestDemo(name string) string {
	if name == "demo" {
		return Demo(defaultDemo)
	}
	if _, ok := demos[name]; ok {
		return Demo(name)
	}
	return ""
}

func openRoguelike(name string) (*Target, error) {
	w := newWorld(world.Rate(roguelike.Rate))
	if err := roguelike.New(w).Populate(true); err != nil {
		return nil, err
	}
	return newLocal(name, w), nil
}

// openBoids runs the example script of that name on an empty world.
func openBoids(name string) (*Target, error) {
	const file = "boids.ecs"
	script, err := scripts.FS.ReadFile(file)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	t := newLocal(name, newWorld())
	conn, err := t.source.dial(ctx, repl.Options{})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	shell := &repl.Shell{Conn: conn, Unlisted: true}
	return t, shell.RunScript(ctx, file, string(script), func(repl.Result) {})
}

func openPlatformer(name string) (*Target, error) {
	runner := &platformerRunner{unlocked: make(chan struct{}, 1)}
	runner.game = platformer.New(0, true, host.Lock(runner))
	w := runner.game.Host.World()
	w.Pause()
	runner.game.Frame() // The first frame tells the host which systems there are.

	t := newLocal(name, w)
	t.loop = runner.loop
	return t, nil
}

// platformerRunner runs the platformer, which has an ECS and a frame loop of its own. It is also
// the sync.Locker that clients hold while they use the game.
type platformerRunner struct {
	game *platformer.Game
	mu   sync.Mutex
	// unlocked wakes the loop each time that a client releases the lock.
	unlocked chan struct{}
}

func (r *platformerRunner) Lock() { r.mu.Lock() }

func (r *platformerRunner) Unlock() {
	r.mu.Unlock()
	select {
	case r.unlocked <- struct{}{}:
	default: // A wake-up is already pending.
	}
}

// loop is the platformer's gameLoop. It also wakes after each client command, so that a step
// during a pause does not have to wait for the next frame.
func (r *platformerRunner) loop(ctx context.Context, runWhilePaused bool, _ func(error)) {
	frames := time.Tick(platformer.FrameLength)
	for {
		select {
		case <-ctx.Done():
			return
		case <-frames:
			r.runFrame(runWhilePaused)
		case <-r.unlocked:
			r.runRequestedStep()
		}
	}
}

// runFrame runs a frame that the clock has called for.
func (r *platformerRunner) runFrame(runWhilePaused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	shouldUpdate := r.game.Host.Frame(platformer.FrameLength)
	if shouldUpdate || runWhilePaused {
		r.game.Update()
	}
}

// runRequestedStep runs an extra frame if the game is paused and a client has asked for a step.
func (r *platformerRunner) runRequestedStep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.game.Host.World().Paused() {
		return
	}
	shouldUpdate := r.game.Host.Frame(platformer.FrameLength)
	if shouldUpdate {
		r.game.Update()
	}
}
