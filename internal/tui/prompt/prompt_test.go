package prompt

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

func TestHighlight(t *testing.T) {
	plain := ui.Plain.Text
	for text, want := range map[string]ui.Line{
		`set a.to = "x" where @e // 1`: ui.Join(ui.Accent.Bold("set"), plain(" a.to = "), ui.Green.Text(`"x"`), plain(" "),
			ui.Magenta.Text("where"), plain(" "), ui.Cyan.Text("@e"), plain(" "), ui.Muted.Text("// 1")),
		`hp < 1.5; step`: ui.Join(plain("hp < "), ui.Orange.Text("1.5"), plain("; "), ui.Accent.Bold("step")),
		`if a { step }`:  ui.Join(ui.Accent.Bold("if"), plain(" a { "), ui.Accent.Bold("step"), plain(" }")),
		`a{to: 1e-3}`:    ui.Join(plain("a{to: "), ui.Orange.Text("1e-3"), plain("}")),
		"`a` /* b */":    ui.Join(ui.Green.Text("`a`"), plain(" "), ui.Muted.Text("/* b */")),
		`# step`:         ui.Muted.Text("# step"),
		`print "open`:    ui.Join(ui.Accent.Bold("print"), plain(" "), ui.Green.Text(`"open`)),
	} {
		if got := Highlight(text).Cut(0, len(text)); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestHighlightValueHasNoCommandsOrHashComments(t *testing.T) {
	const text = "# step where 1"
	want := ui.Join(ui.Plain.Text("# step where "), ui.Orange.Text("1"))
	if got := HighlightValue(text).Cut(0, len(text)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHighlightKeepsTheText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"set", " ", "\t", `"`, "`", `\`, "@", "#", "/*", "//", "{", "1", ".", "龍", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		want := ui.Plain.Text(text).String()
		for _, line := range []ui.Line{Highlight(text), HighlightValue(text)} {
			if line.String() != want {
				t.Fatalf("got %q, want %q", line.String(), want)
			}
		}
	})
}

func TestFileArgument(t *testing.T) {
	for text, want := range map[string]string{
		`save `:                    ``,
		`SOURCE ~/a//b.ecs`:        `~/a//b.ecs`,
		`step; save "my wor`:       `"my wor`,
		`if a { source "b"`:        `"b"`,
		`export go health to a/to`: `a/to`,
	} {
		if got, ok := fileArgument(text); !ok || got != want {
			t.Errorf("%s ends in %q (%t), want %q", text, got, ok, want)
		}
	}
	for _, text := range []string{``, `save`, `save a `, `save "a" `, `save (a`, `export go `, `print "; save a`, "save\nst"} {
		if got, ok := fileArgument(text); ok {
			t.Errorf("%q ends in the file name %q", text, got)
		}
	}
}

func TestIsRepeatable(t *testing.T) {
	for _, text := range []string{"step", " TICK 5 ", "back\n", `step "a;b"`} {
		if !isRepeatable(text) {
			t.Errorf("%q is not repeatable", text)
		}
	}
	for _, text := range []string{"", "steps", "tick+1", "step; spawn", "step\nspawn"} {
		if isRepeatable(text) {
			t.Errorf("%q is repeatable", text)
		}
	}
}

func TestHistoryFileStaysSmallAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	var text strings.Builder
	for i := range 3 * maxHistoryEntries {
		text.WriteString(strconv.Quote("tick "+strconv.Itoa(i)) + "\n")
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	h, err := LoadHistory(path)
	if err != nil || len(h.Entries) != maxHistoryEntries || h.Entries[0] != "tick 2000" {
		t.Fatalf("it has %d entries: %v", len(h.Entries), err)
	}
	if data, err := os.ReadFile(path); err != nil || strings.Count(string(data), "\n") != maxHistoryEntries {
		t.Errorf("the file was not trimmed: %v", err)
	}
	if info, err := os.Stat(path); err != nil || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
		t.Errorf("the file is %v: %v", info, err)
	}
}

func TestHistoryKeepsNoPassword(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	h, _ := LoadHistory(path)
	if err := h.Add(`save "postgres://me:hunter 2@db/game?password=hunter2" force`); err != nil {
		t.Fatal(err)
	}
	const want = `save "postgres://me:xxxxx@db/game?password=xxxxx" force`
	if data, err := os.ReadFile(path); err != nil || string(data) != strconv.Quote(want)+"\n" || h.Entries[0] != want {
		t.Errorf("the history is %q, and its file %s: %v", h.Entries, data, err)
	}
}

func TestHistoryWorksWithoutItsFile(t *testing.T) {
	h, err := LoadHistory(t.TempDir())
	if err == nil {
		t.Error("a folder was read as a history")
	}
	if err := h.Add("step"); err != nil || h.Search("STEP", 1) != 0 {
		t.Errorf("the history is %q: %v", h.Entries, err)
	}
}
