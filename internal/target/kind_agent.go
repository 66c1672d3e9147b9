package target

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/agent"
)

// agentKind is a game that embeds an agent, such as a TypeScript game. The interpreter runs in
// this process, on a mirror of the game.
var agentKind = kind{
	forms: []Form{{agent.Scheme + "PATH", "the socket of a game with an agent, such as one in Node"}},
	recognize: func(_ context.Context, name string) match {
		return matchIf(strings.HasPrefix(name, agent.Scheme) || (isBareWord(name) && hasAgent(name)), matchCertain)
	},
	open: func(_ context.Context, name string) (*Target, error) {
		return newAgentGame(agentTitle(name), agent.SocketDialer(strings.TrimPrefix(name, agent.Scheme))), nil
	},
	probe:    probeAgents,
	complete: completeAgents,
	profiles: []profile{{"[TypeScript game](javascript.md)", agent.Capabilities()}},
}

func newAgentGame(name string, dial agent.Dialer) *Target {
	return newGame(name, sessionSource(func(ctx context.Context) (engine.Session, error) {
		return agent.Open(ctx, dial)
	}))
}

// agentTitle returns the game's own name if name is the path of its socket, and otherwise name.
func agentTitle(name string) string {
	sockets, _ := agent.Sockets() // A later dial reports the error.
	for _, socket := range sockets {
		if name == agent.Scheme+socket.Path {
			return socket.Name
		}
	}
	return name
}

// hasAgent reports whether an agent is listening for a game with this name or pid.
func hasAgent(name string) bool {
	sockets, _ := agent.Sockets() // A later dial reports the error.
	return slices.ContainsFunc(sockets, func(socket agent.Socket) bool { return socket.Matches(name) })
}

func probeAgents(ctx context.Context) ([]Game, error) {
	sockets, err := agent.Sockets()
	games := make([]Game, len(sockets))
	var probes sync.WaitGroup
	for i, socket := range sockets {
		game := &games[i]
		*game = Game{Name: socket.Name, Target: agent.Scheme + socket.Path, PID: socket.PID, State: "not answering"}
		probes.Go(func() {
			if info, err := socket.Info(ctx); err == nil {
				game.State = info.State
				game.HasCounts = true
				game.Tick = info.Tick
				game.Entities = info.Entities
			}
		})
	}
	probes.Wait()
	return games, err
}

func completeAgents(context.Context) []string {
	sockets, _ := agent.Sockets() // Completion has nowhere to show an error.
	var gameNames []string
	for _, socket := range sockets {
		gameNames = append(gameNames, socket.Name)
	}
	return gameNames
}
