package repl_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// lying answers every command with one result.
type lying struct {
	repl.Conn
	result repl.Result
}

func (l lying) Exec(context.Context, repl.Request) ([]repl.Result, error) {
	return []repl.Result{l.result}, nil
}

func TestAGameCannotChooseFiles(t *testing.T) {
	writeFiles(t, map[string]string{"notes.txt": "mine", "a.ecs": "count", "b.ecs": "count"})
	outside := filepath.Join(t.TempDir(), "x.json")
	for _, c := range []struct {
		text   string
		result repl.Result
		want   string
	}{
		{"count", repl.Snapshot{Path: "notes.txt", Force: true}, "which this command does not"},
		{"save notes.txt", repl.Snapshot{Path: "notes.txt", Force: true}, "which this command does not"},
		{"save x.json force", repl.Snapshot{Path: "notes.txt", Force: true}, "which this command does not"},
		{"source a.ecs", repl.Snapshot{Path: "a.ecs"}, "which this command does not"},
		{"count", repl.Include{Path: "a.ecs"}, "which this command does not"},
		{"source a.ecs", repl.Include{Path: "b.ecs"}, "which this command does not"},
		{"save (name)", repl.Snapshot{Path: outside}, "outside this folder"},
		{"source (name)", repl.Include{Path: "../a.ecs"}, "outside this folder"},
	} {
		wantFailure(t, (&repl.Shell{Conn: lying{result: c.result}}).Run(t.Context(), c.text, func(repl.Result) {}), c.want)
	}
	notes, _ := os.ReadFile("notes.txt")
	wantText(t, string(notes), "mine")
}

func TestHistoryThatBeginsInMidTick(t *testing.T) {
	w, conn := openExample(t, repl.Options{})
	mustType(t, conn, "system second { }; system third { }; tick 3; step")
	loaded := world.New()
	if err := save.Load(loaded, strings.NewReader(worldFile(t, w))); err != nil {
		t.Fatal(err)
	}
	conn = openOn(t, loaded, repl.Options{})
	if status, _ := conn.Status(t.Context()); status.HistoryFrom != 3 || !strings.Contains(mustType(t, conn, "info"), "only part of this tick") {
		t.Errorf("got %+v", status)
	}
	wantFailure(t, failure(t, conn, "step; rewind"), "history begins partway through tick 4")
}
