package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// sandbox runs programs in a folder of their own, where they see only each other's sockets.
type sandbox struct {
	testing.TB
	dir string
	env []string
}

func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	sockets, err := socketDirectory(t.Cleanup)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	return &sandbox{t, dir, append(os.Environ(), "ECSCTL_DIR="+sockets, "HOME="+dir, "XDG_STATE_HOME="+dir, "TERM=xterm-256color")}
}

func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	return s.adopt(exec.Command(filepath.Join(bin, program), args...))
}

func (s *sandbox) adopt(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// start runs cmd until the test ends.
func (s *sandbox) start(cmd *exec.Cmd) *exec.Cmd {
	s.Helper()
	if err := s.adopt(cmd).Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { kill(cmd) })
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// try returns all that ecsctl run prints.
func (s *sandbox) try(target, text string, flags ...string) (string, error) {
	out, err := s.command("ecsctl", append([]string{"run", target, "-c", text}, flags...)...).CombinedOutput()
	return string(out), err
}

// expect runs commands, which must succeed and print each of the parts.
func (s *sandbox) expect(target, text string, parts ...string) {
	s.Helper()
	out, err := s.try(target, text)
	if err != nil {
		s.Fatalf("%s: %v\n%s", text, err, out)
	}
	for _, part := range parts {
		if !strings.Contains(out, part) {
			s.Fatalf("%s: want %q in:\n%s", text, part, out)
		}
	}
}

// await runs commands that only read, until they succeed.
func (s *sandbox) await(target, text string) {
	s.Helper()
	var out string
	var err error
	if !poll(func() bool { out, err = s.try(target, text, "--read-only"); return err == nil }) {
		s.Fatalf("%s never succeeded: %v\n%s", text, err, out)
	}
}
