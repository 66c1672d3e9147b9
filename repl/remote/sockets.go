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
	directoryVariable = "ECSCTL_DIR"
	// maxSocketPath is the least of the systems' limits, that of macOS.
	maxSocketPath = 103
	// bindGrace is how long a new socket may refuse connections, between bind and listen.
	bindGrace = 2 * time.Second
)

var (
	goodName   = regexp.MustCompile(`^[\pL_][\pL\d_-]*$`)
	socketName = regexp.MustCompile(`^(.+)\.(\d+)\.sock$`)
)

// socket is the file NAME.PID.sock of one game.
type socket struct {
	name, path string
	pid        int
}

func directory() string { return cmp.Or(os.Getenv(directoryVariable), defaultDirectory()) }

func listenPrivately(name string) (net.Listener, error) {
	dir := directory()
	path := filepath.Join(dir, fmt.Sprintf("%s.%d.sock", name, os.Getpid()))
	switch {
	case !goodName.MatchString(name):
		return nil, errors.New(`a name starts with a letter, and has only letters, digits, "-" and "_"`)
	case len(path) > maxSocketPath:
		return nil, fmt.Errorf("%s is too long for a socket; shorten the name, or set %s", path, directoryVariable)
	}
	if err := makePrivate(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if _, err := sockets(); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); err == nil && !sweep(path, 0) {
		return nil, errors.New("this process already serves a world under that name")
	}
	return net.Listen("unix", path)
}

// sweep reports whether nobody listens at a socket, and then removes it if it is old enough.
func sweep(path string, age time.Duration) (dead bool) {
	c, err := net.DialTimeout("unix", path, time.Second)
	if err == nil {
		_ = c.Close()
		return false
	}
	if !neterr.Refused(err) {
		return errors.Is(err, fs.ErrNotExist)
	}
	if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) >= age {
		_ = os.Remove(path) // another may have been quicker
	}
	return true
}

// sockets lists this user's running games, and cleans up after those that crashed.
func sockets() (live []socket, err error) {
	dir := directory()
	if err := checkPrivate(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the socket directory %s is not safe: %w; remove it, or set %s", dir, err, directoryVariable)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if m := socketName.FindStringSubmatch(entry.Name()); m != nil && entry.Type()&fs.ModeSocket != 0 && !sweep(path, bindGrace) {
			pid, _ := strconv.Atoi(m[2])
			live = append(live, socket{m[1], path, pid})
		}
	}
	return live, err
}

// find returns the socket of the one game with this name or pid.
func find(target string) (socket, error) {
	all, err := sockets()
	if err != nil {
		return socket{}, err
	}
	var running, matches []string
	var found socket
	for _, s := range all {
		running = append(running, s.name)
		if s.name == target || strconv.Itoa(s.pid) == target {
			found, matches = s, append(matches, fmt.Sprintf("%s (pid %d)", s.name, s.pid))
		}
	}
	switch near, ok := names.Nearest(target, running); {
	case len(matches) == 1:
		return found, nil
	case len(matches) > 1:
		return socket{}, fmt.Errorf("%s could be %s; pick one from ecsctl ps", target, strings.Join(matches, " or "))
	case ok:
		return socket{}, fmt.Errorf("no game called %s is running; did you mean %s?", target, near)
	case len(running) > 0:
		return socket{}, fmt.Errorf("no game called %s is running; there is %s", target, strings.Join(slices.Compact(running), ", "))
	}
	return socket{}, fmt.Errorf("no game called %s is running", target)
}
