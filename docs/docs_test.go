// Package docs_test runs the examples in the manual.
package docs_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestExamples(t *testing.T) {
	atTheTop, _ := filepath.Glob("../*.md")
	for _, glob := range append(atTheTop, "*.md") {
		transcript.Pages(t, glob, func(t *testing.T) repl.Conn {
			switch path.Base(t.Name()) {
			case "bevy":
				t.Skip("package bevy runs it, on a game")
			case "cookbook":
				return openRoguelike(t)
			}
			w := world.New()
			w.Pause()
			return transcript.Open(t, w, repl.Options{})
		})
	}
}

// lastCellPattern captures the command in the last cell of a table's row.
var lastCellPattern = regexp.MustCompile("(?m)\\| `([^`]+)` \\|$")

// TestTranslations runs the ecsctl column of the tables for SQL and Delve, from top to bottom.
func TestTranslations(t *testing.T) {
	page, err := os.ReadFile("from-sql-or-delve.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := lastCellPattern.FindAllStringSubmatch(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("the page has no commands")
	}
	t.Chdir(t.TempDir())
	conn := openRoguelike(t)
	defer conn.Close()
	shell := &repl.Shell{Conn: conn}
	for _, row := range rows {
		command := row[1]
		if err := shell.Run(t.Context(), command, func(repl.Result) {}); err != nil {
			t.Errorf("%s: %v", command, err)
		}
	}
}

// openRoguelike connects to the same world as the target demo:roguelike.
func openRoguelike(t *testing.T) repl.Conn {
	t.Helper()
	w := world.New(world.Rate(roguelike.Rate))
	w.Pause()
	if err := roguelike.New(w).Populate(true); err != nil {
		t.Fatal(err)
	}
	return transcript.Open(t, w, repl.Options{})
}
