package repl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// FuzzExec checks that no text panics or hangs, that an error has a place, that a
// failed command changes nothing, and that the world can always be saved and loaded.
func FuzzExec(f *testing.F) {
	for _, row := range repl.CommandTable() {
		f.Add(row.Example)
	}
	transcripts, _ := filepath.Glob("testdata/*.txt")
	for _, path := range transcripts {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if typed, ok := strings.CutPrefix(line, "> "); ok && !strings.HasPrefix(typed, "//") {
				f.Add(strings.NewReplacer("@a", "@hero", "@b", "@orc", "@z", "@door").Replace(strings.TrimSpace(typed)))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		w, conn := openExample(t, repl.Options{})
		mustType(t, conn, fuzzWorld)
		if _, err := conn.Complete(t.Context(), text); err != nil {
			t.Fatal(err)
		}
		before := worldFile(t, w)
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		results, err := conn.Exec(ctx, repl.Request{Text: text, MaxRows: 100})
		for _, r := range results {
			render.Text(r)
		}
		after := worldFile(t, w)
		if err != nil {
			if failure, ok := errors.AsType[*repl.Error](err); !ok || failure.Line < 1 || failure.Column < 1 {
				t.Errorf("the error has no place: %v", err)
			}
			if message := render.Error(err); strings.Contains(message, "runtime error") || strings.Contains(message, "interface conversion") {
				t.Errorf("a panic came out as an error: %s", message)
			}
			if len(results) == 0 && !strings.Contains(strings.ToLower(text), "tick") && !strings.ContainsAny(text, ";\n") && after != before {
				t.Errorf("the world changed, though the command failed: %v", err)
			}
		}
		if err := save.Load(world.New(), strings.NewReader(after)); err != nil {
			t.Errorf("the world no longer loads: %v", err)
		}
	})
}

const fuzzWorld = `define bag { items: [string], friends: [entity], coins: map(int), slot: { n: int8 }?, junk: any }
define label: string; define lit: bool; define resource score { points: int }
add bag{items: ["a"], friends: [@orc], junk: {a: [1]}} label("x") lit(true) to @hero
let n = 1; let e = @orc; let xs = [1, {k: 2}]; tick`
