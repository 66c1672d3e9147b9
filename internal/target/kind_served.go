package target

import (
	"context"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/repl/remote"
)

// servedKind is a game that serves its world with package remote. The interpreter runs inside
// the game.
var servedKind = kind{
	forms: []Form{
		{"NAME or PID", "a running game; ecsctl ps lists them"},
		{"unix:PATH", "a running game's socket"},
		{"http://HOST:PORT", "a game on the network, with the token in " + remote.TokenVariable},
	},
	recognize: recognizeServed,
	open:      openServed,
	probe:     probeServed,
	complete:  completeServed,
	suggest:   suggestServed,
	profiles:  []profile{{"[Go game with its own ECS](host.md)", capability.Game()}},
}

// recognizeServed claims a bare word too, unless only a file or an agent has that name.
func recognizeServed(ctx context.Context, name string) match {
	if strings.HasPrefix(name, "unix:") || strings.HasPrefix(name, "http://") {
		return matchCertain
	}
	if !isBareWord(name) {
		return noMatch
	}
	return matchIf(servesWorld(ctx, name) || (!isFile(name) && !hasAgent(name)), matchCertain)
}

// IsUnknownWord reports whether name is a bare word that names neither a file nor a running game.
func IsUnknownWord(ctx context.Context, name string) bool {
	return isBareWord(name) && !isFile(name) && !IsServed(ctx, name)
}

// IsServed reports whether a game with this name or pid is serving its world, or has an agent.
func IsServed(ctx context.Context, name string) bool {
	return servesWorld(ctx, name) || hasAgent(name)
}

func servesWorld(ctx context.Context, name string) bool {
	return slices.ContainsFunc(servedGames(ctx), func(game remote.Game) bool {
		return game.Name == name || strconv.Itoa(game.PID) == name
	})
}

// isBareWord reports whether name has none of the punctuation of a path or a URL.
func isBareWord(name string) bool {
	return name != "" && !strings.ContainsAny(name, `./\:`)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// servedGames lists the games and ignores a failure to do so, which a later dial will report.
func servedGames(ctx context.Context) []remote.Game {
	games, _ := remote.List(ctx)
	return games
}

func openServed(_ context.Context, name string) (*Target, error) {
	t := newGame(name, servedSource{name})
	t.KeepsBreakpoints = true
	return t, nil
}

func probeServed(ctx context.Context) ([]Game, error) {
	served, err := remote.List(ctx)
	if err != nil {
		return nil, err
	}
	games := make([]Game, len(served))
	for i, game := range served {
		games[i] = Game{
			Name:      game.Name,
			Target:    game.Target,
			PID:       game.PID,
			State:     servedState(game),
			HasCounts: game.Answering,
			Tick:      game.Tick,
			Entities:  game.Entities,
		}
	}
	return games, nil
}

func servedState(game remote.Game) string {
	if !game.Answering {
		return "not answering"
	}
	state := "running"
	if game.Paused {
		state = "paused"
	}
	if game.ReadOnly {
		state += ", read-only"
	}
	return state
}

func completeServed(ctx context.Context) []string {
	var gameNames []string
	for _, game := range servedGames(ctx) {
		gameNames = append(gameNames, game.Name)
	}
	return gameNames
}

// suggestServed adds the scheme to a name of the form HOST:PORT.
func suggestServed(name string) string {
	_, port, err := net.SplitHostPort(name)
	if err != nil {
		return ""
	}
	if _, err := strconv.Atoi(port); err != nil {
		return ""
	}
	return "http://" + name
}

// servedSource is the source of a served game.
type servedSource struct {
	// address is a name, pid, socket or URL, as remote.Dial takes it.
	address string
}

func (s servedSource) dial(ctx context.Context, options repl.Options) (repl.Conn, error) {
	return remote.Dial(ctx, s.address, options)
}

func (s servedSource) follow(ctx context.Context, start io.Writer) (Feed, error) {
	return remote.Follow(ctx, s.address, start)
}

// redialer falls back on the game's name, because a restart changes its pid and its socket.
func (s servedSource) redialer(ctx context.Context, options repl.Options) (string, RedialFunc) {
	gameName := s.gameName(ctx)
	return gameName, func(ctx context.Context) (repl.Conn, error) {
		conn, err := s.dial(ctx, options)
		if err != nil && gameName != s.address {
			return remote.Dial(ctx, gameName, options)
		}
		return conn, err
	}
}

// gameName returns the name of a game that was given by pid or socket, or else the address itself.
func (s servedSource) gameName(ctx context.Context) string {
	for _, game := range servedGames(ctx) {
		if game.Target == s.address || strconv.Itoa(game.PID) == s.address {
			return game.Name
		}
	}
	return s.address
}
