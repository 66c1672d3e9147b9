package agent

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/socketdir"
)

// infoTimeout is how long [Socket.Info] waits for an agent.
const infoTimeout = time.Second

// socketFileName matches NAME.PID.agent, and NAME.PID-N.agent for one of several games behind a relay.
var socketFileName = regexp.MustCompile(`^(.+)\.(\d+)(?:-\d+)?\.agent$`)

// Socket is where an agent listens.
type Socket socketdir.Socket

// Sockets lists the sockets of this user's running agents.
func Sockets() ([]Socket, error) {
	live, err := socketdir.List(socketFileName)
	found := make([]Socket, len(live))
	for i, socket := range live {
		found[i] = Socket(socket)
	}
	return found, err
}

// Matches reports whether target is the name, the pid or the path of the socket.
func (s Socket) Matches(target string) bool {
	return target == s.Name || target == s.Path || target == strconv.Itoa(s.PID)
}

func (s Socket) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", s.Path)
}

// Info is what an agent tells of its game without being attached to.
type Info struct {
	Tick     int64
	Entities int
	// State is "running", "attached" or "hidden".
	State string
}

// Info asks the agent about its game.
func (s Socket) Info(ctx context.Context) (Info, error) {
	stream, err := s.dial(ctx)
	if err != nil {
		return Info{}, err
	}
	c := newConn(stream)
	defer c.close()
	r, err := c.roundTrip(&request{Type: "info"}, "info", infoTimeout)
	if err != nil {
		return Info{}, err
	}
	if !slices.Contains([]string{"attached", "hidden"}, r.State) {
		r.State = "running"
	}
	return Info{Tick: r.Tick, Entities: r.Entities, State: r.State}, nil
}

// SocketDialer returns the dialer for the game with a name, a pid or a socket's path. Once it has
// found the game, it looks for a new socket of the same name, since a reload changes the socket.
// It then ignores the sockets that other games had at the time.
func SocketDialer(target string) Dialer {
	var others []Socket
	return func(ctx context.Context) (net.Conn, error) {
		all, err := Sockets()
		if err != nil {
			return nil, err
		}
		var matches []string
		var match Socket
		for _, socket := range all {
			if socket.Matches(target) && !slices.Contains(others, socket) {
				match = socket
				matches = append(matches, Scheme+socket.Path)
			}
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("no game called %s is running", target)
		}
		if len(matches) > 1 {
			return nil, fmt.Errorf("%s could be %s; pick one", target, strings.Join(matches, " or "))
		}
		target = match.Name
		others = slices.DeleteFunc(all, func(socket Socket) bool { return socket == match })
		return match.dial(ctx)
	}
}

// Scheme starts a target that names an agent.
const Scheme = "agent:"
