package target

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/examples/platformer"
	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/core"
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
	forms: []Form{{"demo:NAME", "a built-in game: roguelike, platformer or boids"}},
	recognize: func(_ context.Context, name string) match {
		return matchIf(strings.HasPrefix(name, demoPrefix), matchCertain)
	},
	open:     openDemo,
	complete: completeDemos,
	suggest:  suggestDemo,
}

// demo is a built-in game.
type demo struct {
	// open opens the game. Its loop will run at speed times the game's own pace.
	open func(name string, speed float64) (*Target, error)
	// speed is slow enough for a person to follow the game in the inspector.
	speed float64
	// example is something that a new user can search the game for.
	example string
}

// demos holds the built-in games by name.
var demos = map[string]demo{
	"roguelike":  {open: openRoguelike, speed: 0.2, example: "door"},
	"platformer": {open: openPlatformer, speed: 0.2, example: "player"},
	"boids":      {open: openBoids, speed: 0.5, example: "velocity.x > 0"},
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
	game, err := findDemo(name)
	if err != nil {
		return nil, err
	}
	return game.open(name, 1)
}

func findDemo(target string) (demo, error) {
	name := strings.TrimPrefix(target, demoPrefix)
	game, ok := demos[name]
	if !ok {
		return demo{}, names.Unknown("demo", name, DemoNames())
	}
	return game, nil
}

// Showcase is a built-in game, opened for a person to watch.
type Showcase struct {
	*Target
	// Speed is how fast the game runs, as a multiple of its own pace.
	Speed float64
	// Example is something that a new user can search the game for.
	Example string
}

// OpenShowcase opens a target that [Demo] returned. If speed is 0, the game runs slowly enough to follow.
func OpenShowcase(name string, speed float64) (Showcase, error) {
	game, err := findDemo(name)
	if err != nil {
		return Showcase{}, err
	}
	speed = cmp.Or(speed, game.speed)
	t, err := game.open(name, speed)
	return Showcase{Target: t, Speed: speed, Example: game.example}, err
}

// newDemoWorld is like newWorld, for a world that runs at speed times its rate.
func newDemoWorld(speed float64, extra ...world.Option) *world.World {
	w := newWorld(extra...)
	(*core.World)(w).SetSpeed(speed)
	return w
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

func openRoguelike(name string, speed float64) (*Target, error) {
	w := newDemoWorld(speed, world.Rate(roguelike.Rate))
	if err := roguelike.New(w).Populate(true); err != nil {
		return nil, err
	}
	return newLocal(name, w), nil
}

// openBoids runs the example script of that name on an empty world.
func openBoids(name string, speed float64) (*Target, error) {
	const file = "boids.ecs"
	script, err := scripts.FS.ReadFile(file)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	t := newLocal(name, newDemoWorld(speed))
	conn, err := t.source.dial(ctx, repl.Options{})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	shell := &repl.Shell{Conn: conn, Unlisted: true}
	return t, shell.RunScript(ctx, file, string(script), func(repl.Result) {})
}

func openPlatformer(name string, speed float64) (*Target, error) {
	runner := &platformerRunner{
		interval: time.Duration(float64(platformer.FrameLength) / speed),
		unlocked: make(chan struct{}, 1),
	}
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
	// interval is the real time between two frames. A frame simulates the same time whatever it is.
	interval time.Duration
	mu       sync.Mutex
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
	frames := time.Tick(r.interval)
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
