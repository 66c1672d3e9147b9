package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	layers := []string{"cmd", "inspector", "repl", "world", "schema"}
	layer := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, module+"/"), "/")
		return slices.Index(layers, top)
	}
	checked := 0
	for line := range strings.Lines(goTool(t.Context(), t, ".", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"/...")) {
		paths := strings.Fields(line)
		for _, dep := range paths[1:] {
			if from, to := layer(paths[0]), layer(dep); from >= 0 && to >= 0 {
				checked++
				if to < from {
					t.Errorf("%s imports %s", paths[0], dep)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no import was checked")
	}
}

func TestGamesLinkLittle(t *testing.T) {
	allowed := []string{module, "github.com/expr-lang/expr", "github.com/go-json-experiment/json", "golang.org/x/sys", "golang.org/x/text"}
	list := []string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}
	for _, pkg := range []string{"schema", "world", "world/save", "world/feed", "repl", "repl/remote"} {
		list = append(list, module+"/"+pkg)
	}
	linked := slices.Compact(slices.Sorted(strings.FieldsSeq(goTool(t.Context(), t, ".", list...))))
	if extra := slices.DeleteFunc(slices.Clone(linked), func(m string) bool { return slices.Contains(allowed, m) }); len(extra) > 0 || len(linked) == 0 {
		t.Errorf("a game would link %v", linked)
	}
}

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
