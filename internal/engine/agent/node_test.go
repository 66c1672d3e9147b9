package agent_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/agent"
	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
	"github.com/ecsctl/ecsctl/internal/socketdir"
	"github.com/ecsctl/ecsctl/internal/store/journal"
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
	n.ask(t, "standard "+adapter)
}

func (n *node) ask(t *testing.T, line string) string {
	t.Helper()
	_, err := fmt.Fprintln(n.input, line)
	must(t, err)
	answer, err := n.output.ReadString('\n')
	must(t, err)
	return strings.TrimSpace(answer)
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
	c.Exec("break on @a.health.hp where new == 1000000; watch @b.health.hp")

	n.restart(t, "maps")
	c.Shows("count", "the game has a new world")
	c.Assert("@b.health.hp == 20 and count(health) == 3 and count(poison) == 0")
	c.Exec("add poison{dose: 2} to @c; set @a.health.hp = 999990; resume")
	c.Shows("wait 20s", "System:heal")
	c.Assert("@a.health.hp == 1000000 and @c.poison.dose == 2")
	c.Shows("watches", "@b.health.hp", "20")
}

func TestANewWorldKeepsBreakpoints(t *testing.T) {
	c := enginetest.Attach(t, startNode(t).open(t, "maps"))
	c.Exec("pause; set @b.health.hp = 5; despawn @c; break when @a.health.hp == 1000000")
	c.Exec("call replaceWorld()")
	c.Assert("@b.health.hp == 20 and count(health) == 3")
	c.Exec("set @a.health.hp = 999990; resume")
	c.Shows("wait 20s", "System:heal")
	c.Assert("@a.health.hp == 1000000")
}

func TestAStepThatCannotRunKeepsTheSession(t *testing.T) {
	n := startNode(t)
	c := enginetest.Attach(t, n.open(t, "maps"))
	c.Exec("pause; tick")
	n.restart(t, "maps idle")
	c.Fails("step heal", "has not called heal")
	c.Exec("call frame(); tick")
	c.Assert("@a.health.hp == 11")
}

// Each of these breakpoints must stop the game right after the system that triggers it.
func TestGuardsMissNoBreakpoint(t *testing.T) {
	n := startNode(t)
	for breakpoint, stopped := range map[string]string{
		"on health.hp where new == 60":                       "@a.health.hp == 60",
		"on @a.health where health.hp > limit":               "@a.health.hp == 61",
		"on position.x where old >= 60 or health.hp < 0":     "@a.position.x == 61",
		"on @a.health where new.hp - old.hp + new.hp == 61":  "@a.health.hp == 60",
		"when position and health.hp >= limit":               "@a.health.hp == 60",
		"when @a.health.hp > 59 and @c.health.hp == 30":      "@a.health.hp == 60",
		"when health.hp == 30 and @a.health.hp > 59":         "@a.health.hp == 60",
		"when health.hp == 30 and count(health.hp > 59) > 0": "@a.health.hp == 60",
		"when tick == start + 50":                            "@a.health.hp == 60 and tick == start + 50",
	} {
		t.Run(breakpoint, func(t *testing.T) {
			c := enginetest.Attach(t, n.open(t, "maps"))
			c.Exec("pause; tick; set @a.health.hp = 10; set position.x = 0; let limit = 60; let start = tick")
			c.Exec("break %s; resume; wait 20s", breakpoint)
			c.Assert("%s", stopped)
		})
	}
}

func TestReadsAndIdleBreakpointsDelayNoSystem(t *testing.T) {
	n := startNode(t)
	c := enginetest.Attach(t, n.open(t, "maps"))
	c.Exec("break on health.hp where new < old; break when position.x < -1; break when @a.health.hp <= 0")
	world := c.Driver.World()
	readUntil := func(ticks int64) {
		var first, now int64
		for now-first < ticks {
			must(t, world.Do(core.Background(t.Context()), func() error {
				now = world.Clock().Tick
				first = cmp.Or(first, now)
				return nil
			}))
		}
	}
	readUntil(100) // The frames that waited for the command have now run.
	before := n.ask(t, "late")
	readUntil(100)
	if after := n.ask(t, "late"); after != before {
		t.Errorf("the number of late frames went from %s to %s", before, after)
	}
}

func TestAWatchOfOneEntitySamplesEveryTickWithoutRecording(t *testing.T) {
	c := enginetest.Attach(t, startNode(t).open(t, "maps"))
	c.Exec("watch @a.health.hp - tick")
	c.AwaitTick(c.Status().Tick + 100)
	// The health starts at 10, and grows by 1 in each tick. These are the least and the greatest sample.
	c.Shows("watches", " 10 10 [10 10")
	c.Shows("why @b.health.hp", "not recorded while the game runs")
}

func TestAScreenReadsFreshRows(t *testing.T) {
	n := startNode(t)
	for _, adapter := range []string{"maps", "bitecs-0.3", "bitecs-0.4", "miniplex", "koota"} {
		t.Run(adapter, func(t *testing.T) {
			world := enginetest.Attach(t, n.open(t, adapter)).Driver.World()
			readHealth := func() (hp any) {
				must(t, world.Visit(core.Background(t.Context()), func(ctx context.Context) error {
					return world.View(ctx, func(tx *journal.Tx) error {
						hp = tx.Get(tx.Table("health"), tx.Named("a"), 0)
						return nil
					})
				}))
				return hp
			}
			deadline := time.Now().Add(time.Minute)
			seen := map[any]bool{}
			for len(seen) < 4 {
				seen[readHealth()] = true
				if time.Now().After(deadline) {
					t.Fatalf("the health of @a has only been %v", seen)
				}
			}
		})
	}
}

func TestANewComponentHasTheGamesDefaults(t *testing.T) {
	c := enginetest.Attach(t, startNode(t).open(t, "koota-traits"))
	c.Exec("pause; add body to @b; add body{mass: 0, spin: {x: 2}} to @c")
	c.Assert("@b.body.mass == 5 and @b.body.spin.w == 1")
	c.Assert("@c.body.mass == 0 and @c.body.spin.x == 2 and @c.body.spin.w == 1")
	c.Exec("set spawner.max = 3")
	c.Assert("@world.spawner.max == 3")
}

func TestUndoRestoresTheGamesOwnObjects(t *testing.T) {
	c := enginetest.Attach(t, startNode(t).open(t, "koota-traits"))
	c.Exec("pause; remove body from @a; undo")
	c.Shows("call spinIsOriginal()", "true")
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
