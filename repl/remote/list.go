package remote

import (
	"context"
	"sync"
	"time"
)

// listPatience is how long List waits for a game.
const listPatience = time.Second

// Game is a running game of this user's.
type Game struct {
	Name string
	PID  int
	// Target names this game and no other, for [Dial].
	Target string
	// Answering is false for a game that is stuck, or stopped in a debugger. The rest is then unknown.
	Answering bool
	Tick      int64
	Entities  int
	Paused    bool
	ReadOnly  bool
}

// List returns the running games by name. It does not attach to them.
func List(ctx context.Context) ([]Game, error) {
	found, err := sockets()
	games := make([]Game, len(found))
	var asking sync.WaitGroup
	for i, s := range found {
		g := &games[i]
		*g = Game{Name: s.name, PID: s.pid, Target: "unix:" + s.path}
		asking.Go(func() {
			e := newEndpoint("unix", s.path, "")
			defer e.client.CloseIdleConnections()
			if hello, err := e.greet(ctx, listPatience); err == nil && hello.Glance != nil {
				g.Answering, g.ReadOnly = true, hello.ReadOnly
				g.Tick, g.Entities, g.Paused = hello.Glance.Tick, hello.Glance.Entities, hello.Glance.Paused
			}
		})
	}
	asking.Wait()
	return games, err
}
