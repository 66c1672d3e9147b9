package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// target is what a TARGET names: a world that ecsctl has opened itself, paused, or else a running game.
type target struct {
	name  string
	world *world.World
	loop  loop // nil unless the world is a game's own ECS
	// file is the world file that it came from, and script the one that has yet to build it.
	file, script string
	// database is set if the world lives in one, so that every change to it is kept.
	database bool

	stops []func()
}

// isGame reports whether name is for a running game. A bare word is one, unless only a file has that name.
func isGame(ctx context.Context, name string) bool {
	switch {
	case strings.HasPrefix(name, "unix:"), strings.HasPrefix(name, "http://"), isBevy(name):
		return true
	case name == "" || strings.ContainsAny(name, `./\:`):
		return false
	}
	info, err := os.Stat(name)
	return err != nil || info.IsDir() || running(ctx, name)
}

func running(ctx context.Context, name string) bool {
	games, _ := remote.List(ctx) // dialling reports the error
	return slices.ContainsFunc(games, func(g remote.Game) bool { return g.Name == name || strconv.Itoa(g.PID) == name })
}

// openTarget opens a TARGET. With no name, it is an empty world.
func openTarget(ctx context.Context, name string) (t *target, err error) {
	t = &target{name: name}
	if isGame(ctx, name) {
		return t, nil
	}
	if demo, ok := strings.CutPrefix(name, "demo:"); ok {
		if demos[demo] == nil {
			return nil, names.Unknown("demo", demo, demoNames())
		}
		return t, demos[demo](t)
	}
	if isDatabase(name) {
		return openDatabase(ctx, name)
	}
	if scheme, _, ok := strings.Cut(name, "://"); ok {
		return nil, fmt.Errorf("ecsctl cannot open %s:// targets", scheme)
	}
	t.world = world.New(world.KeepHistory(), world.Cores(runtime.GOMAXPROCS(0)))
	t.world.Pause()
	if name == "" {
		return t, nil
	}
	if err := readable(name); err != nil {
		return nil, err
	}
	if strings.HasSuffix(strings.ToLower(name), ".ecs") {
		t.script = name
		return t, nil
	}
	t.file = name
	return t, save.LoadFile(t.world, name)
}

func readable(path string) error {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s", path)
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a directory", path)
	default:
		return err
	}
}

// openBuilt is openTarget, with any script run and its results dropped.
func openBuilt(ctx context.Context, name string) (*target, error) {
	t, err := openTarget(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := t.build(ctx, nil, false, func(repl.Result) {}); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// build runs the target's script, if it has one. What the script sets up stays with the world.
func (t *target) build(ctx context.Context, setup func(*repl.Shell), dryRun bool, emit func(repl.Result)) error {
	if t.script == "" {
		return nil
	}
	defer t.drive(false, func(error) {})() // with a client attached, failures go to it
	conn, err := repl.Open(ctx, t.world, repl.Options{HandOver: true})
	if err != nil {
		return err
	}
	defer conn.Close()
	shell := &repl.Shell{Conn: conn, DryRun: dryRun, Unlisted: true}
	if setup != nil {
		setup(shell)
	}
	return shell.RunFile(ctx, t.script, emit)
}

// connect opens a connection, which lasts until the target is closed. Time then
// passes in a world of ecsctl's own; with idle, for the systems that run while paused too.
func (t *target) connect(ctx context.Context, options repl.Options, idle bool) (conn repl.Conn, err error) {
	if t.world != nil {
		conn, err = repl.Open(ctx, t.world, options)
	} else {
		conn, err = dial(ctx, t.name, options)
	}
	if err != nil {
		return nil, err
	}
	t.stops = append(t.stops, func() { _ = conn.Close() }) // a game lets go by itself in any case
	if t.world != nil && (!t.database || !options.ReadOnly) {
		t.stops = append(t.stops, t.drive(idle, func(error) {}))
	}
	return conn, nil
}

func (t *target) close() {
	for _, stop := range slices.Backward(t.stops) {
		stop()
	}
	t.stops = nil
}

// loop is like [*core.World.Drive].
type loop func(ctx context.Context, idle bool, report func(error))

// drive ticks the world at its rate until stop is called.
func (t *target) drive(idle bool, report func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	run := (*core.World)(t.world).Drive
	if t.loop != nil {
		run = t.loop
	}
	var driving sync.WaitGroup
	driving.Go(func() { run(ctx, idle, report) })
	return func() {
		cancel()
		driving.Wait()
	}
}

// copyOf returns a paused copy of the world behind conn, as a world file holds it.
func copyOf(ctx context.Context, conn repl.Conn) (*world.World, error) {
	results, err := conn.Exec(ctx, repl.Request{Text: "save"})
	if err != nil {
		return nil, err
	}
	w := world.New(world.KeepHistory(), world.Cores(runtime.GOMAXPROCS(0)))
	w.Pause()
	for _, result := range results {
		if snapshot, ok := result.(repl.Snapshot); ok {
			return w, save.Load(w, strings.NewReader(snapshot.World))
		}
	}
	return nil, errors.New("the game sent no world")
}

func demoNames() []string { return slices.Sorted(maps.Keys(demos)) }

// completeTargets offers games and demos and, failing those, files.
func completeTargets(most int) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (all []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) >= most {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		games, _ := remote.List(cmd.Context()) // there is nowhere to report to
		for _, g := range games {
			all = append(all, g.Name)
		}
		all = append(all, bevyScheme)
		for _, name := range demoNames() {
			all = append(all, "demo:"+name)
		}
		return slices.DeleteFunc(slices.Compact(all), func(c string) bool { return !strings.HasPrefix(c, typed) }), cobra.ShellCompDirectiveDefault
	}
}

func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
