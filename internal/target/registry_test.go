package target

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// isolate runs the test in a folder that holds only the given files, where no game can be found.
func isolate(t *testing.T, files map[string]string) {
	t.Helper()
	t.Setenv("ECSCTL_DIR", filepath.Join(t.TempDir(), "none"))
	t.Setenv(BevyVariable, "")
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheBestMatchWins(t *testing.T) {
	isolate(t, map[string]string{
		"plain":      "{}",
		"json.db":    "{}",
		"sqlite.ecs": "SQLite format 3\x00",
	})
	wantKinds := map[string]kind{
		"":                   emptyKind,
		"dungeon":            servedKind,
		"unix:game.db":       servedKind,
		"http://box:7":       servedKind,
		"bevy://box.db":      bevyKind,
		"plain":              fileKind,
		"missing.json":       fileKind,
		"json.db":            fileKind,
		"ftp://box":          fileKind,
		"level.ECS":          scriptKind,
		"sqlite.ecs":         databaseKind,
		"missing.db":         databaseKind,
		"postgres://box/one": databaseKind,
		"demo:missing.db":    demoKind,
	}
	for name, want := range wantKinds {
		if got := kindOf(t.Context(), name); !slices.Equal(got.forms, want.forms) {
			t.Errorf("%q is %q, want %q", name, got.forms, want.forms)
		}
	}
}

func TestSuggest(t *testing.T) {
	isolate(t, map[string]string{
		"roguelike.json": "",
		"level.ecs":      "",
		"both":           "",
		"both.json":      "",
	})
	suggestions := map[string]string{
		"roguelike":  "roguelike.json",
		"platformer": "demo:platformer",
		"demo":       "demo:roguelike",
		"level":      "level.ecs",
		"box:7":      "http://box:7",
		"both":       "",
		"other":      "",
	}
	for name, want := range suggestions {
		if got := Suggest(t.Context(), name); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestANewKindNeedsOnlyItsEntry(t *testing.T) {
	isolate(t, nil)
	const name = "toy://one"
	toyKind := kind{
		forms: []Form{{"toy://NAME", "a toy"}},
		recognize: func(_ context.Context, name string) match {
			return matchIf(strings.HasPrefix(name, "toy://"), matchCertain)
		},
		open: func(_ context.Context, name string) (*Target, error) {
			return newLocal(name, newWorld()), nil
		},
		probe:    func(context.Context) ([]Game, error) { return []Game{{Target: name}}, nil },
		complete: func(context.Context) []string { return []string{name} },
	}
	original := kinds
	t.Cleanup(func() { kinds = original })
	kinds = append(slices.Clone(kinds), toyKind)

	if _, err := Snapshot(t.Context(), name); err != nil {
		t.Errorf("the new kind does not open: %v", err)
	}
	if games, err := List(t.Context()); err != nil || !slices.Equal(games, []Game{{Target: name}}) {
		t.Errorf("List returns %v, %v", games, err)
	}
	if got := Complete(t.Context(), "to"); !slices.Equal(got, []string{name}) {
		t.Errorf("Complete returns %q", got)
	}
	if got := Forms(); !slices.Contains(got, toyKind.forms[0]) {
		t.Errorf("Forms returns %q", got)
	}
}

func TestAUserIsOfferedTheGamesOfEveryKind(t *testing.T) {
	kindWith := func(games ...Game) kind {
		return kind{probe: func(context.Context) ([]Game, error) { return games, nil }}
	}
	goGame := Game{Name: "go"}
	nodeGame := Game{Name: "node"}
	original := kinds
	t.Cleanup(func() { kinds = original })
	kinds = []kind{kindWith(), kindWith(goGame), kindWith(nodeGame)}

	for canAsk, want := range map[bool][]Game{true: {goGame, nodeGame}, false: {goGame}} {
		if got, err := Defaults(t.Context(), canAsk); err != nil || !slices.Equal(got, want) {
			t.Errorf("Defaults with canAsk %v returns %v, %v; want %v", canAsk, got, err, want)
		}
	}
}
