package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/neterr"
)

const (
	// directoryVariable is the environment variable that replaces the default socket directory.
	directoryVariable = "ECSCTL_DIR"
	// maxSocketPath is the longest socket path that every system allows. The limit is macOS's.
	maxSocketPath = 103
	// bindGrace is how long a new socket may refuse connections, between bind and listen.
	bindGrace = 2 * time.Second
)

var (
	validName      = regexp.MustCompile(`^[\pL_][\pL\d_-]*$`)
	socketFileName = regexp.MustCompile(`^(.+)\.(\d+)\.sock$`)
)

// A gameSocket is the socket file of one game, which is called NAME.PID.sock.
type gameSocket struct {
	name string
	pid  int
	path string
}

func socketDirectory() string { return cmp.Or(os.Getenv(directoryVariable), defaultDirectory()) }

// listenPrivately listens on this process's socket for name, in a directory that only this user can
// enter.
func listenPrivately(name string) (net.Listener, error) {
	dir := socketDirectory()
	path := filepath.Join(dir, fmt.Sprintf("%s.%d.sock", name, os.Getpid()))
	switch {
	case !validName.MatchString(name):
		return nil, errors.New(`a name starts with a letter, and has only letters, digits, "-" and "_"`)
	case len(path) > maxSocketPath:
		return nil, fmt.Errorf("%s is too long for a socket; shorten the name, or set %s", path, directoryVariable)
	}

	if err := makePrivate(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// Listing the sockets checks that the directory is private, and removes those of crashed games.
	if _, err := liveSockets(); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); err == nil && !removeIfStale(path, 0) {
		return nil, errors.New("this process already serves a world under that name")
	}
	return net.Listen("unix", path)
}

// removeIfStale reports whether a socket is stale, which means that nothing listens at it. It
// removes a stale socket's file if that is at least minAge old.
func removeIfStale(path string, minAge time.Duration) (stale bool) {
	conn, err := net.DialTimeout("unix", path, time.Second)
	if err == nil {
		_ = conn.Close()
		return false
	}
	if !neterr.Refused(err) {
		return errors.Is(err, fs.ErrNotExist)
	}
	if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) >= minAge {
		_ = os.Remove(path) // Another process may have removed it first.
	}
	return true
}

// liveSockets lists the sockets of this user's running games, and removes those of crashed games.
func liveSockets() ([]gameSocket, error) {
	dir := socketDirectory()
	err := checkPrivate(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the socket directory %s is not safe: %w; remove it, or set %s", dir, err, directoryVariable)
	}

	var live []gameSocket
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		groups := socketFileName.FindStringSubmatch(entry.Name())
		if groups == nil || entry.Type()&fs.ModeSocket == 0 {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if removeIfStale(path, bindGrace) {
			continue
		}
		pid, _ := strconv.Atoi(groups[2])
		live = append(live, gameSocket{name: groups[1], pid: pid, path: path})
	}
	return live, err
}

// findSocket returns the socket of the one game with this name or pid.
func findSocket(target string) (gameSocket, error) {
	sockets, err := liveSockets()
	if err != nil {
		return gameSocket{}, err
	}
	var matches []gameSocket
	for _, socket := range sockets {
		if socket.name == target || strconv.Itoa(socket.pid) == target {
			matches = append(matches, socket)
		}
	}

	switch len(matches) {
	case 0:
		return gameSocket{}, notRunningError(target, sockets)
	case 1:
		return matches[0], nil
	}
	return gameSocket{}, ambiguousTargetError(target, matches)
}

func ambiguousTargetError(target string, matches []gameSocket) error {
	var games []string
	for _, socket := range matches {
		games = append(games, fmt.Sprintf("%s (pid %d)", socket.name, socket.pid))
	}
	return fmt.Errorf("%s could be %s; pick one from ecsctl ps", target, strings.Join(games, " or "))
}

// notRunningError suggests a game with a similar name, or else lists the games that are running.
func notRunningError(target string, sockets []gameSocket) error {
	var running []string
	for _, socket := range sockets {
		running = append(running, socket.name)
	}
	if nearest, ok := names.Nearest(target, running); ok {
		return fmt.Errorf("no game called %s is running; did you mean %s?", target, nearest)
	}
	if len(running) > 0 {
		return fmt.Errorf("no game called %s is running; there is %s", target, strings.Join(slices.Compact(running), ", "))
	}
	return fmt.Errorf("no game called %s is running", target)
}
