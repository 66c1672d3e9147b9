package glue_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/format/glue"
)

// gameFor returns a game that consists of the lines that the user is told to add.
func gameFor(options glue.Options) string {
	return `package main

import (
	"iter"
	"maps"
	"time"
)

type (
	Entity int
	Actor  struct {
		ID   int
		Name string
	}
	game   struct {
		living    map[Entity]bool
		positions map[Entity]float64
		names     map[Entity]string
		actors    []*Actor
	}
)

func (*game) movement()          {}
func (*game) spawn() Entity      { return 0 }
func (*game) despawn(Entity)     {}
func (*game) addActor() *Actor   { return nil }
func (*game) removeActor(*Actor) {}

func main() {
	var g game
	var _ iter.Seq[Entity] = maps.Keys(g.living)
	dt := time.Second
	ecsctl.Action("move", g.movement)
` + glue.Usage(options) + `
}
`
}

func TestTheGlueBuildsAndAReleaseLinksNoneOfIt(t *testing.T) {
	for _, kind := range []string{"maps", "structs"} {
		// The game goes inside this module, so that it needs no go.mod. The go tool ignores the underscore.
		dir, err := os.MkdirTemp(".", "_game") //nolint:usetesting // t.TempDir is outside the module.
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(gameFor(glue.Options{Kind: kind})), 0o600); err != nil {
			t.Fatal(err)
		}
		options, err := glue.Detect(dir, kind)
		if err == nil {
			err = glue.Write(dir, options, false)
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := glue.Write(dir, options, false); err == nil || !strings.Contains(err.Error(), "--force") {
			t.Errorf("writing over the files gave %v", err)
		}

		for _, tags := range []string{"", "ecsctl"} {
			list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-tags="+tags, "./"+dir)
			out, err := list.CombinedOutput()
			if err != nil {
				t.Fatalf("%s with tags %q: %s", kind, tags, out)
			}
			if linked := strings.Count(string(out), "/ecsctl/") > 1; linked != (tags != "") {
				t.Errorf("%s with tags %q links:\n%s", kind, tags, out)
			}
		}
	}
}

func TestArkToolsIsFoundInGoMod(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "model")
	if _, err := glue.Detect(root, "ark"); err == nil {
		t.Error("a directory with no package was accepted")
	}
	for _, err := range []error{
		os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(root, "go.mod"), []byte("module m\nrequire github.com/mlange-42/ark-tools v0.3.0\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "model.go"), []byte("package model\n"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for kind, want := range map[string]bool{"ark": true, "donburi": false} {
		options, err := glue.Detect(dir, kind)
		if err != nil {
			t.Fatal(err)
		}
		files, err := glue.Generate(options)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range files {
			text := string(f.Text)
			if strings.Contains(text, "AttachApp") != want || !strings.Contains(text, "\npackage model\n") {
				t.Errorf("%s: %s is:\n%s", kind, f.Name, text)
			}
		}
	}
}
