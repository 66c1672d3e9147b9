//go:build unix

package remote

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/socketdir"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUnsafeDirectoryIsRefused(t *testing.T) {
	for reason, makeUnsafe := range map[string]func(t *testing.T, dir string){
		"its mode is 0750": func(t *testing.T, dir string) {
			must(t, os.Mkdir(dir, 0o700))
			must(t, os.Chmod(dir, 0o750))
		},
		"it is a link or a file": func(t *testing.T, dir string) { must(t, os.Symlink(filepath.Dir(dir), dir)) },
		"another user owns it": func(t *testing.T, dir string) {
			must(t, os.Mkdir(dir, 0o700))
			if os.Chown(dir, os.Geteuid()+1, -1) != nil {
				t.Skip("only root can give a directory away")
			}
		},
	} {
		t.Run(reason, func(t *testing.T) {
			makeUnsafe(t, privateDirectory(t))
			_, err := Serve(world.New(), "game")
			wantError(t, err, reason)
			_, err = Dial(t.Context(), "game", repl.Options{})
			wantError(t, err, reason)
			_, err = List(t.Context())
			wantError(t, err, reason)
		})
	}
}

func TestNames(t *testing.T) {
	srv := serve(t, world.New())
	for name, reason := range map[string]string{
		"": "a name starts", "../x": "a name starts", "12": "a name starts", "a.json": "a name starts",
		strings.Repeat("a", 100): "too long", "game": "already serves",
	} {
		_, err := Serve(world.New(), name)
		wantError(t, err, reason)
	}
	for _, target := range []string{"game", strconv.Itoa(os.Getpid()), "unix:" + srv.socketPath} {
		conn, err := Dial(t.Context(), target, repl.Options{})
		must(t, err)
		must(t, conn.Close())
	}
	_, err := Dial(t.Context(), "gane", repl.Options{})
	wantError(t, err, "did you mean game?")

	twin, err := net.Listen("unix", filepath.Join(socketdir.Path(), "game.1.sock"))
	must(t, err)
	defer twin.Close()
	_, err = Dial(t.Context(), "game", repl.Options{})
	wantError(t, err, "could be game (pid 1) or game (pid ")
}

func TestListCleansUpAfterACrash(t *testing.T) {
	w := world.New()
	must(t, w.Update(func(tx *world.Tx) error {
		tx.Spawn()
		return nil
	}))
	w.Pause()
	srv := serve(t, w)
	stale := filepath.Join(socketdir.Path(), "crashed.1.sock")
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: stale})
	must(t, err)
	l.SetUnlinkOnClose(false)
	must(t, l.Close())
	must(t, os.Chtimes(stale, time.Time{}, time.Now().Add(-time.Minute)))

	want := Game{Name: "game", PID: os.Getpid(), Target: "unix:" + srv.socketPath, Answering: true, Entities: 1, Paused: true}
	eventually(t, "the game is listed alone", func() bool {
		games, err := List(t.Context())
		return err == nil && len(games) == 1 && games[0] == want
	})
	must(t, srv.Close())
	if left, _ := os.ReadDir(socketdir.Path()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
