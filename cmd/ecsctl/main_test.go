package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ecsctl/ecsctl/internal/target"
)

const module = "github.com/ecsctl/ecsctl"

// bin holds the real programs, installed as a user would install them.
var bin string

func TestMain(m *testing.M) {
	os.Setenv(target.BevyVariable, "") // so that no test reaches a game that it did not start
	status, err := withPrograms(m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func withPrograms(run func() int) (status int, err error) {
	if bin, err = os.MkdirTemp("", "bin"); err != nil {
		return 1, err
	}
	defer os.RemoveAll(bin)
	install := exec.Command("go", "install", module+"/cmd/...", module+"/examples/...")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	if out, err := install.CombinedOutput(); err != nil {
		return 1, fmt.Errorf("go install: %w\n%s", err, out)
	}
	return run(), nil
}

// socketDirectory returns a new one, whose path is short enough.
func socketDirectory(cleanup func(func())) (string, error) {
	dir, err := os.MkdirTemp("", "ecs")
	cleanup(func() { _ = os.RemoveAll(dir) })
	return dir, err
}

// poll reports whether done became true in good time.
func poll(done func() bool) bool {
	deadline := time.Now().Add(time.Minute)
	for ; !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptParams("testdata", "")) }

// scripts runs those in a folder, with the address of a Bevy game or "".
func scriptParams(folder, bevy string) testscript.Params {
	return testscript.Params{
		Dir: folder,
		Setup: func(env *testscript.Env) error {
			dir, err := socketDirectory(env.Defer)
			env.Setenv("ECSCTL_DIR", dir)
			env.Setenv(target.BevyVariable, bevy)
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N PROGRAM ARG… is exec with an exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
			// until PROGRAM ARG… runs it until it succeeds.
			"until": func(ts *testscript.TestScript, _ bool, args []string) {
				if !poll(func() bool { return ts.Exec(args[0], args[1:]...) == nil }) {
					ts.Fatalf("it never succeeded")
				}
			},
		},
	}
}

func goTool(ctx context.Context, t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}
