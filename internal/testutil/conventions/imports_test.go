package conventions

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ecsctl/ecsctl"

// importOrder lists every package of the module. A package may import only those before it.
var importOrder = []string{
	"internal/budget",
	"internal/names",
	"internal/neterr",
	"internal/secret",
	"internal/socketdir",
	"internal/statedir",
	// The widgets come before everything that is about worlds, so they know nothing of worlds.
	"internal/tui/escape",
	"internal/tui/table",
	"internal/tui/ui",

	"schema",
	"internal/store/value",
	"internal/store/simd",
	"internal/store/column",
	"internal/store/plan",
	"internal/store/capability",
	"internal/store/backend",
	"internal/store/backend/backendtest",
	"internal/store/paged",
	"internal/store/journal",
	"internal/format/textfile",
	"internal/core",

	"internal/format/codec",
	"internal/format/sheet",
	"internal/format/codegen",
	"internal/format/glue",
	"internal/format/database",
	"internal/format/jsondoc",
	"internal/format/gamesave",
	"internal/format/infer",
	"internal/format/worldfile",
	"internal/format/event",
	"internal/format/recfile",
	"internal/format/ark",
	"internal/format/flecs",
	"internal/format/specs",
	"internal/format/ron",
	"internal/format/scene",
	"internal/format/plain",
	"internal/format/savefile",
	"internal/format/overwrite",

	"internal/lang/syntax",
	"internal/lang/kernel",
	"internal/lang/query",
	"internal/lang/message",
	"internal/engine/gameid",
	"internal/engine",
	"internal/engine/agent",
	"internal/engine/brp",
	"internal/engine/recording",
	"internal/engine/external",
	"internal/lang/interp",
	"internal/engine/batch",
	"internal/engine/enginetest",

	"world",
	"world/save",
	"world/feed",
	"world/sqldb",
	"world/host",
	"world/bevy",
	"repl",
	"repl/remote",

	"scripts",
	"examples/platformer",
	"examples/platformer/cmd/platformer",
	"examples/roguelike",
	"examples/roguelike/cmd/roguelike",
	"internal/target/diff",
	"internal/target/recovery",
	"internal/target",

	"internal/tui/render",
	"internal/tui/link",
	"internal/tui/prompt",
	"internal/tui/chooser",
	"inspector",
	"cmd/ecsctl",

	"docs",
	"internal/testutil/benchworld",
	"internal/testutil/bevytest",
	"internal/testutil/conventions",
	"internal/testutil/fuzztest",
	"internal/testutil/hostile",
	"internal/testutil/pgtest",
	"internal/testutil/transcript",
}

// gamePackages are the packages that a game may link.
var gamePackages = []string{"schema", "world", "world/save", "world/feed", "world/host", "repl", "repl/remote"}

// rank returns the place in importOrder of a package of this module, or -1 if it has none.
func rank(pkg string) int {
	return slices.Index(importOrder, strings.TrimPrefix(pkg, module+"/"))
}

func TestImportsRunOneWay(t *testing.T) {
	checked := 0
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...")) {
		fields := strings.Fields(line)
		pkg, imports := fields[0], fields[1:]
		if rank(pkg) < 0 {
			t.Errorf("%s is missing from importOrder", pkg)
			continue
		}
		for _, imported := range imports {
			if !strings.HasPrefix(imported, module+"/") {
				continue
			}
			checked++
			if rank(imported) > rank(pkg) {
				t.Errorf("%s imports %s, which comes after it in importOrder", pkg, imported)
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
		"github.com/gofrs/flock",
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
