// Package bevytest gives tests a Bevy game: the program in world/bevy/testdata/game,
// or a recording of it.
package bevytest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

// Variable names the built program. Without it, the tests that need the real game are skipped.
const Variable = "ECSCTL_TEST_GAME"

// Game is a run of the program.
type Game struct {
	Address string

	t      testing.TB
	args   []string
	rate   int
	cmd    *exec.Cmd
	output bytes.Buffer
	ended  chan struct{}
}

// Start runs the game until the test ends, in a mode of its own, at some frames a second.
// The test fails if the game ends by itself.
func Start(t testing.TB, mode string, rate int) *Game {
	t.Helper()
	if os.Getenv(Variable) == "" {
		t.Skip(Variable + " does not name the Bevy game")
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := &Game{Address: l.Addr().String(), t: t, args: []string{strconv.Itoa(l.Addr().(*net.TCPAddr).Port), mode}, rate: rate}
	l.Close()
	g.Start()
	t.Cleanup(g.Stop)
	return g
}

// Start runs the game again after Stop, at the same address.
func (g *Game) Start() {
	g.t.Helper()
	cmd, ended := exec.Command(os.Getenv(Variable), g.args...), make(chan struct{})
	cmd.Env, cmd.Stderr = append(os.Environ(), "GAME_RATE="+strconv.Itoa(g.rate)), &g.output
	_, err := cmd.StdinPipe() // the game ends with this process
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		g.t.Fatal(err)
	}
	g.cmd, g.ended = cmd, ended
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	for {
		select {
		case <-ended:
			g.t.Fatalf("the game did not start:\n%s", &g.output)
		case <-time.After(10 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", g.Address); err == nil {
			conn.Close()
			return
		}
	}
}

// Stop kills the game.
func (g *Game) Stop() {
	if g.cmd == nil {
		return
	}
	_ = g.cmd.Process.Kill()
	<-g.ended
	if g.output.Len() > 0 {
		g.t.Errorf("the game has complained:\n%s", &g.output)
	}
	g.cmd = nil
}
