package repl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func FuzzExec(f *testing.F) {
	fuzztest.LimitMinimization(f)
	for _, row := range interp.Examples() {
		f.Add(row.Text)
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
		survives(t, w, conn, text)
		// Whatever it has set up now runs on the game's goroutine.
		repl.EnableScripts(w, repl.ScriptOptions{Budget: 100 * time.Millisecond})
		w.Resume()
		if err := w.Tick(time.Second); err != nil {
			t.Errorf("the game was given an error: %v", err)
		}
		if status, _ := conn.Status(t.Context()); status.Stop != nil && goPanic.MatchString(status.Stop.Message) && !goPanic.MatchString(text) {
			t.Errorf("a panic came out: %s", status.Stop.Message)
		}
	})
}

// severalEdits matches text that may commit a part of its work before it fails.
var severalEdits = regexp.MustCompile(`(?i)[;\n]|\b(for|repeat|if|tick|step)\b`)

// survives runs text, and reports whether it did not panic, any error has a place, a
// failed command changed nothing, and the world still loads from its file.
func survives(t *testing.T, w *world.World, conn repl.Conn, text string) bool {
	before := worldFile(t, w)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	results, err := conn.Exec(ctx, repl.Request{Text: text, MaxRows: 100})
	var out strings.Builder
	for _, r := range results {
		for _, format := range []render.Format{render.Table, render.CSV} {
			(&render.Printer{Out: &out, Err: &out, Format: format}).Print(r)
		}
	}
	if err != nil {
		out.WriteString(render.Error(err))
	}
	after := worldFile(t, w)
	switch failure, placed := errors.AsType[*repl.Error](err); {
	case err != nil && (!placed || failure.Line < 1 || failure.Column < 1):
		t.Errorf("the error has no place: %v", err)
	case goPanic.MatchString(out.String()) && !goPanic.MatchString(text):
		t.Errorf("a panic came out: %s", &out)
	case err != nil && after != before && !severalEdits.MatchString(text):
		t.Errorf("the world changed, though the command failed: %v", err)
	case after == before:
		return true
	default:
		if err = save.Load(world.New(), strings.NewReader(after)); err == nil {
			return true
		}
		t.Errorf("the world no longer loads: %v", err)
	}
	return false
}

var goPanic = regexp.MustCompile(`runtime error|interface conversion|reflect[.:]|panic:`)

const fuzzWorld = `define bag { items: [string], friends: [entity], coins: map(int), slot: { n: int8 }?, junk: any }
define label: string; define lit: bool; define resource score { points: int }
add bag{items: ["a"], friends: [@orc], junk: {a: [1]}} label("x") lit(true) to @hero
let n = 1; let e = @orc; let xs = [1, {k: 2}]; tick`
