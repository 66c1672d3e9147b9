// Package bevy is the world of a running Bevy game, 0.17 or later, reached over
// the Bevy Remote Protocol. The game needs only RemotePlugin and RemoteHttpPlugin.
//
// The world is for package repl. Its reads and writes are requests to the game,
// which has no transactions: an edit is validated first, and put back if the game
// refuses a part of it. [world.World.Run] samples what is watched or broken on.
package bevy

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/world"
)

// DefaultAddress is where a game listens unless it says otherwise.
const DefaultAddress = "127.0.0.1:15702"

const oldestMinor = 17

var spelling = backend.Generations

// stepMethod matches a method that a game has added to step its systems. Bevy has none.
var stepMethod = regexp.MustCompile(`(^|[./])step(_system)?$`)

// Game is a connection to a Bevy game.
type Game struct {
	world   *world.World
	backend *external.Backend
	client  *client
	unwatch context.CancelFunc
}

// Dial connects to the game at HOST:PORT. The connection does not outlive that run of the game.
func Dial(ctx context.Context, address string) (*Game, error) {
	s := newSource(address)
	hello, err := s.greet(ctx)
	if err == nil {
		err = s.learn(ctx)
	}
	if err != nil {
		s.transport.CloseIdleConnections()
		return nil, fmt.Errorf("cannot attach to Bevy at %s: %w", address, err)
	}
	c := &clock{source: s, step: hello.stepper()}
	b := external.NewOutOfProcess(backend.Traits{Name: "Bevy " + hello.Info.Version, Refuses: c.refusals()}, s, s.ids)
	s.taken = b.HasOverlay
	watching, unwatch := context.WithCancel(context.WithoutCancel(ctx))
	go s.watch(watching)
	return &Game{(*world.World)(core.NewSampled(b, newDoor(s.client), c)), b, s.client, unwatch}, nil
}

func newSource(address string) *source {
	return &source{client: newClient(address), codec: codec{external.NewRegistry(spelling)}, numbers: map[string]int{}, listings: map[uint64]listing{}}
}

// World returns the game's world.
func (g *Game) World() *world.World { return g.world }

// Close ends the connection. Close the world's clients first, so that their pauses end.
func (g *Game) Close() {
	_ = g.client.lose(errors.New("it was closed"))
	g.unwatch()
	g.client.transport.CloseIdleConnections()
}

// Summary is what [Probe] finds.
type Summary struct {
	Version string
	// Supported is false for a Bevy that is too old. The rest is then unknown.
	Supported bool
	Paused    bool
}

// Probe asks what game is at HOST:PORT, without attaching to it.
func Probe(ctx context.Context, address string) (Summary, error) {
	c := newClient(address)
	defer c.transport.CloseIdleConnections()
	hello, err := c.greet(ctx)
	if old, ok := errors.AsType[tooOld](err); ok {
		return Summary{Version: string(old)}, nil
	} else if err != nil {
		return Summary{}, err
	}
	var time struct{ Value virtualTime }
	r := c.call(ctx, "world.get_resources", members{"resource": virtualPath})
	return Summary{hello.Info.Version, true, r.into(&time) == nil && time.Value.Context.Paused}, r.failure
}

// greeting is the result of rpc.discover.
type greeting struct {
	Info    struct{ Version string }
	Methods []struct{ Name string }
}

// tooOld is the version of a Bevy that will not do.
type tooOld string

func (version tooOld) Error() string {
	return fmt.Sprintf("the game runs Bevy %s, and ecsctl needs 0.%d or later", string(version), oldestMinor)
}

func (c *client) greet(ctx context.Context) (hello greeting, err error) {
	r := c.call(ctx, "rpc.discover", nil)
	if r.refused(codeNoMethod) {
		return hello, tooOld("0.15")
	}
	if lost, ok := errors.AsType[*loss](r.failure); ok {
		return hello, fmt.Errorf("%w; is the game running, with RemotePlugin and RemoteHttpPlugin?", lost.cause)
	}
	if err := r.into(&hello); err != nil {
		return hello, err
	}
	var major, minor int
	if _, err := fmt.Sscanf(hello.Info.Version, "%d.%d", &major, &minor); err != nil {
		return hello, errNotBevy
	} else if major == 0 && minor < oldestMinor {
		return hello, tooOld(hello.Info.Version)
	}
	return hello, nil
}

// stepper returns the game's method for stepping, or "".
func (g greeting) stepper() (first string) {
	for _, m := range g.Methods {
		if stepMethod.MatchString(m.Name) && (first == "" || m.Name < first) {
			first = m.Name
		}
	}
	return first
}
