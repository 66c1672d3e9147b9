//go:build unix

package main

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func (g *hosted) inspect(flags ...string) *console {
	g.Helper()
	return openConsole(g.TB, g.command("ecsctl", append([]string{"attach", g.name}, flags...)...)).sees("running", "player")
}

// freeze has the inspector pause the game and set a breakpoint that would stop it again at once.
func (c *console) freeze() *console {
	c.Helper()
	return c.press(":pause; break before movement\r").sees("■ paused", "breakpoint 1")
}

func (c *console) quit() {
	c.Helper()
	c.press("\x1b").sees("q quit").press("q")
	if err := c.cmd.Wait(); err != nil {
		c.Fatal(err)
	}
}

func TestHostResumesWhenTheInspectorGoes(t *testing.T) {
	signal := func(s syscall.Signal) func(*console) {
		return func(c *console) {
			_ = c.cmd.Process.Signal(s)
			_ = c.cmd.Wait()
		}
	}
	for name, way := range map[string]struct {
		leave func(*console)
		flags []string
	}{
		"quits":                {leave: (*console).quit},
		"is killed":            {leave: signal(syscall.SIGKILL)},
		"loses its terminal":   {leave: signal(syscall.SIGHUP)},
		"is killed, with keep": {signal(syscall.SIGKILL), []string{"--keep"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := startPlatformer(t)
			c := g.inspect(way.flags...).freeze()
			g.staysPaused(1)
			way.leave(c)
			g.keepsTicking()
			g.hasBreaks(0)
		})
	}
	t.Run("at a breakpoint", func(t *testing.T) {
		g := startPlatformer(t)
		kill(g.inspect().press(":break on @player.transform.position\r").sees("■ stopped").cmd)
		g.keepsTicking()
		g.hasBreaks(0)
	})
}

func TestHostStaysPausedWhenAsked(t *testing.T) {
	g := startPlatformer(t)
	g.expect(g.name, "pause; let paused = tick")
	g.staysPaused(0)
	g.expect(g.name, "assert tick == paused; resume")
	g.keepsTicking()

	g.inspect("--keep").freeze().quit()
	g.staysPaused(1)
	g.expect(g.name, "drop break all; resume")
	g.keepsTicking()
}

func TestInspectorOutlivesItsHost(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"exit": syscall.SIGTERM, "crash": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			g := startPlatformer(t)
			g.expect(g.name, "set @player.gravity.topSpeed = 19.75")
			c := g.inspect().sees("19.75")
			_ = g.cmd.Process.Signal(signal)
			_ = g.cmd.Wait()
			c.sees("stale", "player", "19.75")

			g = startHost(g.sandbox, g.name, "-headless", "-auto")
			g.expect(g.name, "set @player.gravity.topSpeed = 18.25")
			c.sees("running", "18.25").freeze()
			g.staysPaused(1)
		})
	}
}

func TestPlatformerIsPlayable(t *testing.T) {
	s := newSandbox(t)
	c := openConsole(t, s.adopt(exec.Command(bin+"/platformer"))).sees("running", "@@", "->")
	c.press("d")
	s.await("platformer", "assert score.falls > 0") // through the sign, and into the pit
	c.press("s")
	s.await("platformer", "assert !@player.input.right")
	s.expect("platformer", "set @player.transform.position = {x: 9, y: 11}")
	s.await("platformer", `assert @player.state.motion == "stand"`)
	c.press(" ").sees("boxes 1")

	s.expect("platformer", `pause; set @sign.animation.frames = ["Hi"]`)
	c.sees("paused", "Hi").press("p").sees("running").press("q")
	if err := c.cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestPlatformerDemo(t *testing.T) {
	s := newSandbox(t)
	const script = "assert tick == 0; tick 90; step; step; back; assert score.boxes > 0; select transform, animation"
	first, err := s.try("demo:platformer", script)
	if second, _ := s.try("demo:platformer", script); err != nil || first != second || !strings.Contains(first, "movement in tick 91") {
		t.Errorf("it gave %v:\n%s\nand then:\n%s", err, first, second)
	}
	if out, err := s.command("ecsctl", "run", "demo:platformer", "-c", "tick 90", "-o", "saved.json").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s.expect("saved.json", "assert tick == 90 && @player.transform.position.x > 10")

	s.start(s.command("ecsctl", "serve", "demo:platformer", "--name", "served"))
	s.await("served", "assert tick > 5")
	openConsole(t, s.command("ecsctl", "demo", "platformer")).sees("running", "player", "movement")
}
