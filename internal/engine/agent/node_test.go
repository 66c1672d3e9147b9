package agent_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/agent"
	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
	"github.com/ecsctl/ecsctl/internal/socketdir"
)

// packageVariable names the folder of the npm package, which must have been installed and built.
const packageVariable = "ECSCTL_TEST_JS"

// node is a Node process that serves the standard game under the name "standard".
type node struct {
	input  io.Writer
	output *bufio.Reader
}

func startNode(t *testing.T) *node {
	t.Helper()
	folder := os.Getenv(packageVariable)
	if folder == "" {
		t.Skipf("it needs Node: run npm ci and npm run build in agents/js, and set %s to that folder", packageVariable)
	}
	parent, err := os.MkdirTemp("", "ecs") //nolint:usetesting // the path of t.TempDir is too long for a socket
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	t.Setenv(socketdir.Variable, filepath.Join(parent, "s"))

	cmd := exec.CommandContext(t.Context(), "node", filepath.Join(folder, "dist/test/serve-standard.js"))
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has killed it.
	return &node{input: input, output: bufio.NewReader(output)}
}

// restart replaces the game with a new one, on the given adapter.
func (n *node) restart(t *testing.T, adapter string) {
	t.Helper()
	_, err := fmt.Fprintln(n.input, "standard", adapter)
	must(t, err)
	_, err = n.output.ReadString('\n')
	must(t, err)
}

func (n *node) open(t *testing.T, adapter string) engine.Session {
	t.Helper()
	n.restart(t, adapter)
	session, err := agent.Open(t.Context(), agent.SocketDialer("standard"))
	must(t, err)
	return session
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	for _, adapter := range []string{"maps", "objects", "bitecs-0.3", "bitecs-0.4", "miniplex", "koota"} {
		t.Run(adapter, func(t *testing.T) {
			n := startNode(t)
			enginetest.Run(t, func(t *testing.T) engine.Session { return n.open(t, adapter) })
		})
	}
}

func TestReloadKeepsBreakpointsAndDefinitions(t *testing.T) {
	n := startNode(t)
	c := enginetest.Attach(t, n.open(t, "maps"))
	c.Exec("pause; define poison {dose: int}; add poison{dose: 1} to @c; set @b.health.hp = 5")
	c.Exec("break on @a.health.hp where new == 1000000")

	n.restart(t, "maps")
	c.Assert("@b.health.hp == 20 and count(health) == 3 and count(poison) == 0")
	c.Exec("add poison{dose: 2} to @c; set @a.health.hp = 999990; resume")
	c.Shows("wait 20s", "System:heal")
	c.Assert("@a.health.hp == 1000000 and @c.poison.dose == 2")
}

func TestActions(t *testing.T) {
	c := enginetest.Attach(t, startNode(t).open(t, "maps"))
	c.Exec("pause; let before = @a.health.hp")
	c.Exec("call heal(7); assert @a.health.hp == before + 7")
}

func TestSocketsAreListed(t *testing.T) {
	n := startNode(t)
	enginetest.Attach(t, n.open(t, "koota"))
	sockets, err := agent.Sockets()
	if err != nil || len(sockets) != 1 || sockets[0].Name != "standard" {
		t.Fatalf("the sockets are %v, %v", sockets, err)
	}
	if info, err := sockets[0].Info(t.Context()); err != nil || info.Entities != 3 || info.State != "attached" {
		t.Errorf("the info is %+v, %v", info, err)
	}
	_, err = agent.Open(t.Context(), agent.SocketDialer("standard"))
	if want := "the game refused to attach: another ecsctl is attached to it"; fmt.Sprint(err) != want {
		t.Errorf("a second session got %v, want %s", err, want)
	}
}
