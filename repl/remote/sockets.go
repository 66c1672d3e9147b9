package remote

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/socketdir"
)

// findSocket returns the socket of the one game with this name or pid.
func findSocket(target string) (socketdir.Socket, error) {
	sockets, err := socketdir.List(socketdir.Served)
	if err != nil {
		return socketdir.Socket{}, err
	}
	var matches []socketdir.Socket
	for _, socket := range sockets {
		if socket.Name == target || strconv.Itoa(socket.PID) == target {
			matches = append(matches, socket)
		}
	}

	switch len(matches) {
	case 0:
		return socketdir.Socket{}, notRunningError(target, sockets)
	case 1:
		return matches[0], nil
	}
	return socketdir.Socket{}, ambiguousTargetError(target, matches)
}

func ambiguousTargetError(target string, matches []socketdir.Socket) error {
	var games []string
	for _, socket := range matches {
		games = append(games, fmt.Sprintf("%s (pid %d)", socket.Name, socket.PID))
	}
	return fmt.Errorf("%s could be %s; pick one from ecsctl ps", target, strings.Join(games, " or "))
}

// notRunningError suggests a game with a similar name, or else lists the games that are running.
func notRunningError(target string, sockets []socketdir.Socket) error {
	var running []string
	for _, socket := range sockets {
		running = append(running, socket.Name)
	}
	if nearest, ok := names.Nearest(target, running); ok {
		return fmt.Errorf("no game called %s is running; did you mean %s?", target, nearest)
	}
	if len(running) > 0 {
		return fmt.Errorf("no game called %s is running; there is %s", target, strings.Join(slices.Compact(running), ", "))
	}
	return fmt.Errorf("no game called %s is running", target)
}
