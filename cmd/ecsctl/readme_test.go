package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// TestReadmeGameInItsOwnModule builds the README's Go program as another project would, and attaches to it.
func TestReadmeGameInItsOwnModule(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	program := regexp.MustCompile("(?s)```go\n(package main\n.*?)```").FindSubmatch(readme)
	if program == nil {
		t.Fatal("the README has no Go program")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), program[1], 0o644); err != nil {
		t.Fatal(err)
	}
	goTool(t.Context(), t, dir, "mod", "init", "example.com/game")
	goTool(t.Context(), t, dir, "work", "init", ".", root)
	goTool(t.Context(), t, dir, "build", "-o", dir+string(filepath.Separator))

	s := newSandbox(t)
	s.start(exec.Command(filepath.Join(dir, "game")))
	s.await("dungeon", "assert @door.health.hp == 20") // its system has run
}
