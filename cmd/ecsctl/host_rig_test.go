//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// buildHosts builds the games with their own ECS, with the race detector if this test has it.
var buildHosts = sync.OnceValue(func() error {
	args := []string{"build", "-o", filepath.Join(bin, "hosts") + "/"}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	args = append(args, module+"/examples/platformer/cmd/platformer", "./testdata/trapgame", "./testdata/crowdgame")
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})

// hosted is a game in another process. The test fails unless the game runs until it is told to stop,
// and then exits with status 0. A game in which the race detector found a race does not.
type hosted struct {
	*sandbox
	name string
	cmd  *exec.Cmd
}

func startHost(s *sandbox, name string, args ...string) *hosted {
	s.Helper()
	if err := buildHosts(); err != nil {
		s.Fatal(err)
	}
	g, output := &hosted{s, name, s.command(filepath.Join("hosts", name), args...)}, new(bytes.Buffer)
	g.cmd.Stdout, g.cmd.Stderr = output, output
	s.start(g.cmd)
	s.Cleanup(func() {
		if g.cmd.ProcessState != nil {
			return // the test has killed it
		}
		_ = g.cmd.Process.Signal(syscall.SIGTERM)
		if err := g.cmd.Wait(); err != nil {
			s.Errorf("the game ended with %v:\n%s", err, output)
		}
	})
	s.await(name, "count")
	return g
}

func startPlatformer(t *testing.T) *hosted {
	t.Helper()
	return startHost(newSandbox(t), "platformer", "-headless", "-auto")
}

// keepsTicking waits until the game has run five more ticks.
func (g *hosted) keepsTicking() {
	g.Helper()
	out, err := g.try(g.name, "print tick", "--read-only")
	if err != nil {
		g.Fatalf("%v\n%s", err, out)
	}
	g.await(g.name, "assert tick >= 5 + "+strings.TrimSpace(out))
}

// staysPaused fails the test unless the game is paused, and has the given number of breakpoints.
func (g *hosted) staysPaused(breaks int) {
	g.Helper()
	g.expect(g.name, "wait 1 ticks", "paused")
	g.hasBreaks(breaks)
}

func (g *hosted) hasBreaks(want int) {
	g.Helper()
	if out, err := g.try(g.name, "breaks", "--format", "json"); err != nil || strings.Count(out, "{") != want {
		g.Fatalf("want %d breakpoints, got %v:\n%s", want, err, out)
	}
}

// refuses runs commands that must fail for the given reason.
func (g *hosted) refuses(text, reason string) {
	g.Helper()
	if out, err := g.try(g.name, text); err == nil || !strings.Contains(out, reason) {
		g.Fatalf("%s: want a failure with %q, got %v:\n%s", text, reason, err, out)
	}
}

func (g *hosted) socket() string {
	for _, setting := range slices.Backward(g.env) {
		if dir, ok := strings.CutPrefix(setting, "ECSCTL_DIR="); ok {
			return filepath.Join(dir, fmt.Sprintf("%s.%d.sock", g.name, g.cmd.Process.Pid))
		}
	}
	panic("the sandbox has no socket directory")
}
