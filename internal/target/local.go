package target

import (
	"context"
	"io"
	"runtime"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
)

// newWorld returns an empty, paused world that keeps history and uses every core.
func newWorld(extra ...world.Option) *world.World {
	options := []world.Option{world.KeepHistory(), world.Cores(runtime.GOMAXPROCS(0))}
	w := world.New(append(options, extra...)...)
	w.Pause()
	return w
}

// newLocal returns the Target for a paused world that this process holds.
func newLocal(name string, w *world.World) *Target {
	return &Target{
		Name:         name,
		Capabilities: Capabilities{Servable: true},
		source:       localSource{w},
		world:        w,
		loop:         (*core.World)(w).Drive,
	}
}

func (t *Target) isLocal() bool { return t.world != nil }

// localSource is the source of a world that this process holds.
type localSource struct {
	world *world.World
}

func (s localSource) dial(ctx context.Context, options repl.Options) (repl.Conn, error) {
	return repl.Open(ctx, s.world, options)
}

func (s localSource) follow(ctx context.Context, start io.Writer) (Feed, error) {
	return feed.Follow(ctx, s.world, start)
}

// Resume lifts the pause that a local world starts with. It does nothing to a game.
func (t *Target) Resume() {
	if t.isLocal() {
		t.world.Resume()
	}
}

// Server is a target that other clients can attach to.
type Server struct {
	server   *remote.Server
	stopLoop func()
}

// Serve offers a Servable target to other clients under a name, and runs its loop until the
// Server is closed. The errors of its ticks go to report.
func (t *Target) Serve(name string, report func(error), options ...remote.Option) (*Server, error) {
	server, err := remote.Serve(t.world, name, options...)
	if err != nil {
		return nil, err
	}
	stopLoop := startLoop(t.loop, loopOptions{runWhilePaused: true, report: report})
	return &Server{server: server, stopLoop: stopLoop}, nil
}

// URL returns the target for the server's TCP address, or "" if it has none.
func (s *Server) URL() string { return s.server.URL() }

// Close stops the world's loop, and then disconnects the clients.
func (s *Server) Close() error {
	s.stopLoop()
	return s.server.Close()
}
