package conventions

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ecsctl/ecsctl"

// layers is the order of imports, lowest first. A folder stands for all the packages in
// it. A package may import those of its own layer and of the layers before it.
var layers = []string{
	"internal/names",
	"internal/neterr",
	"internal/secret",
	// The widgets come before everything that is about worlds, so they know nothing of worlds.
	"internal/tui/escape",
	"internal/tui/table",
	"internal/tui/ui",
	"schema",
	"internal/store",
	"internal/core",
	"internal/format",
	"internal/lang",
	"internal/engine",
	"world",
	"repl",
	"scripts",
	"examples",
	"internal/target",
	"internal/tui",
	"inspector",
	"cmd",
	"docs",
	"internal/testutil",
}

// gamePackages are the packages that a game may link.
var gamePackages = []string{"schema", "world", "world/save", "world/feed", "world/host", "repl", "repl/remote"}

// layerOf returns the place in layers of a package of this module, or -1 if it has none.
func layerOf(pkg string) int {
	path := strings.TrimPrefix(pkg, module+"/") + "/"
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(path, layer+"/") })
}

func TestImportsRunOneWay(t *testing.T) {
	checked := 0
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...")) {
		fields := strings.Fields(line)
		pkg, imports := fields[0], fields[1:]
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
			continue
		}
		for _, imported := range imports {
			if !strings.HasPrefix(imported, module+"/") {
				continue
			}
			checked++
			if layerOf(imported) > layerOf(pkg) {
				t.Errorf("%s imports %s, which is in a higher layer", pkg, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("no import was checked")
	}
}

func TestGamesLinkLittle(t *testing.T) {
	allowed := []string{
		module,
		"github.com/expr-lang/expr",
		"github.com/go-json-experiment/json",
		"golang.org/x/sys",
		"golang.org/x/text",
	}
	args := []string{"-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}
	for _, pkg := range gamePackages {
		args = append(args, module+"/"+pkg)
	}
	linked := slices.Compact(slices.Sorted(strings.FieldsSeq(goList(t, args...))))
	if len(linked) == 0 {
		t.Fatal("no module was listed")
	}
	for _, name := range linked {
		if !slices.Contains(allowed, name) {
			t.Errorf("a game would link %s", name)
		}
	}
}

// goList returns the output of the go list command.
func goList(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, stderr.String())
	}
	return string(out)
}
