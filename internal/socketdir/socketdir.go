// Package socketdir manages the directory in which running games keep their Unix sockets. Only the
// current user can enter it. Package remote and the agent engine both find their games there.
package socketdir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/ecsctl/ecsctl/internal/neterr"
)

const (
	// Variable is the environment variable that replaces the default socket directory.
	Variable = "ECSCTL_DIR"
	// maxSocketPath is the longest socket path that every system allows. The limit is macOS's.
	maxSocketPath = 103
	// bindGrace is how long a new socket may refuse connections, between bind and listen.
	bindGrace = 2 * time.Second
)

var validName = regexp.MustCompile(`^[\pL_][\pL\d_-]*$`)

// Served matches the name of a socket that [Listen] has made.
var Served = regexp.MustCompile(`^(.+)\.(\d+)\.sock$`)

// Socket is the socket file of one game.
type Socket struct {
	Name string
	PID  int
	Path string
}

// Path returns the directory.
func Path() string { return cmp.Or(os.Getenv(Variable), defaultDirectory()) }

// Listen listens on this process's socket for name, which is called NAME.PID.sock.
func Listen(name string) (net.Listener, error) {
	dir := Path()
	path := filepath.Join(dir, fmt.Sprintf("%s.%d.sock", name, os.Getpid()))
	switch {
	case !validName.MatchString(name):
		return nil, errors.New(`a name starts with a letter, and has only letters, digits, "-" and "_"`)
	case len(path) > maxSocketPath:
		return nil, fmt.Errorf("%s is too long for a socket; shorten the name, or set %s", path, Variable)
	}

	if err := makePrivate(dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	// Listing the sockets checks that the directory is private, and removes those of crashed games.
	if _, err := List(Served); err != nil {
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

// List returns the sockets of this user's running games, and removes those of crashed games. It
// looks at the files that match fileName, whose first two groups are the name and the pid.
func List(fileName *regexp.Regexp) ([]Socket, error) {
	dir := Path()
	err := checkPrivate(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the socket directory %s is not safe: %w; remove it, or set %s", dir, err, Variable)
	}

	var live []Socket
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		groups := fileName.FindStringSubmatch(entry.Name())
		if groups == nil || entry.Type()&fs.ModeSocket == 0 {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if removeIfStale(path, bindGrace) {
			continue
		}
		pid, _ := strconv.Atoi(groups[2])
		live = append(live, Socket{Name: groups[1], PID: pid, Path: path})
	}
	return live, err
}
