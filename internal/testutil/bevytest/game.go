// Package bevytest gives tests a Bevy game to talk to. [Start] runs the real program in
// world/bevy/testdata/game. [Play] replays a recording of it, so that a test needs no Rust.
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

// Variable is the environment variable that holds the path of the built game. If it is not set,
// the tests that need the real game are skipped.
const Variable = "ECSCTL_TEST_GAME"

// Game is a process that runs the real game.
type Game struct {
	Address string

	t         testing.TB
	args      []string
	frameRate int
	cmd       *exec.Cmd // nil while the game is stopped
	stderr    bytes.Buffer
	exited    chan struct{}
}

// Start runs the game until the test ends. mode is one of the game's scenarios, and frameRate is
// in frames per second. The test fails if the game writes to stderr, as it does when it panics.
func Start(t testing.TB, mode string, frameRate int) *Game {
	t.Helper()
	return start(t, frameRate, mode)
}

// StartWithPlugin is like [Start], but the game adds ecsctl's plugin.
func StartWithPlugin(t testing.TB, mode string, frameRate int) *Game {
	t.Helper()
	return start(t, frameRate, mode, "plugin")
}

func start(t testing.TB, frameRate int, args ...string) *Game {
	t.Helper()
	if os.Getenv(Variable) == "" {
		t.Skip(Variable + " does not name the Bevy game")
	}
	address := freeAddress(t)
	g := &Game{
		Address:   address.String(),
		t:         t,
		args:      append([]string{strconv.Itoa(address.Port)}, args...),
		frameRate: frameRate,
	}
	g.Start()
	t.Cleanup(g.Stop)
	return g
}

// freeAddress returns a loopback address on which nothing is listening.
func freeAddress(t testing.TB) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// Start runs the game again after Stop, at the same address.
func (g *Game) Start() {
	g.t.Helper()
	cmd := exec.Command(os.Getenv(Variable), g.args...)
	cmd.Env = append(os.Environ(), "GAME_RATE="+strconv.Itoa(g.frameRate))
	cmd.Stderr = &g.stderr
	// The game exits when its stdin closes, so it cannot outlive the test process.
	if _, err := cmd.StdinPipe(); err != nil {
		g.t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		g.t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	g.cmd = cmd
	g.exited = exited
	g.waitUntilListening()
}

// ProcessorTime returns the processor time that the game has used. It works only on Linux.
func (g *Game) ProcessorTime() time.Duration {
	g.t.Helper()
	const (
		clockTick = 10 * time.Millisecond
		userField = 13 // The system time follows it.
	)
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(g.cmd.Process.Pid) + "/stat")
	if err != nil {
		g.t.Skip(err)
	}
	var total time.Duration
	for _, field := range bytes.Fields(stat)[userField:][:2] {
		ticks, _ := strconv.Atoi(string(field))
		total += time.Duration(ticks) * clockTick
	}
	return total
}

func (g *Game) waitUntilListening() {
	g.t.Helper()
	for {
		select {
		case <-g.exited:
			g.t.Fatalf("the game did not start:\n%s", &g.stderr)
		case <-time.After(10 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", g.Address); err == nil {
			conn.Close()
			return
		}
	}
}

// AwaitCrash waits for the game to end, and returns what it has written to stderr.
func (g *Game) AwaitCrash() string {
	g.t.Helper()
	select {
	case <-g.exited:
	case <-time.After(time.Minute):
		g.t.Fatal("the game is still running")
	}
	g.cmd = nil
	return g.stderr.String()
}

// Kill ends the running game, and returns what it has written to stderr.
func (g *Game) Kill() string {
	_ = g.cmd.Process.Kill()
	<-g.exited
	g.cmd = nil
	return g.stderr.String()
}

// Stop kills the game, if it is running. The test fails if the game has written to stderr.
func (g *Game) Stop() {
	if g.cmd == nil {
		return
	}
	if output := g.Kill(); output != "" {
		g.t.Errorf("the game has complained:\n%s", output)
	}
}
