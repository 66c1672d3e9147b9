package remote

import (
	"context"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/socketdir"
)

// listTimeout is how long List waits for each game to answer.
const listTimeout = time.Second

// Game describes a running game that belongs to the current user.
type Game struct {
	Name string
	PID  int
	// Target names this game and no other, for [Dial].
	Target string
	// Answering is false for a game that is stuck, or stopped in a debugger. The fields below are
	// then unknown.
	Answering bool
	Tick      int64
	Entities  int
	Paused    bool
	ReadOnly  bool
}

// List returns the running games, sorted by name. It does not attach to them.
func List(ctx context.Context) ([]Game, error) {
	sockets, err := socketdir.List(socketdir.Served)
	games := make([]Game, len(sockets))
	var probes sync.WaitGroup
	for i, socket := range sockets {
		probes.Go(func() { games[i] = describeGame(ctx, socket) })
	}
	probes.Wait()
	return games, err
}

// describeGame asks the game behind a socket for its state.
func describeGame(ctx context.Context, socket socketdir.Socket) Game {
	game := Game{Name: socket.Name, PID: socket.PID, Target: "unix:" + socket.Path}

	e := newEndpoint("unix", socket.Path, "")
	defer e.httpClient.CloseIdleConnections()
	hello, err := e.hello(ctx, listTimeout)
	if err != nil || hello.Summary == nil {
		return game
	}

	game.Answering = true
	game.ReadOnly = hello.ReadOnly
	game.Tick = hello.Summary.Tick
	game.Entities = hello.Summary.Entities
	game.Paused = hello.Summary.Paused
	return game
}
