package repl_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// exampleWorld is what the examples of the command table run on.
const exampleWorld = `define position { x: float, y: float }
define health { hp: int = 10, max: int(1..999) = 10 }
define regenerate { perTurn: int = 1 }
define ai { kind: enum(wander, chase), target: entity? }
define blocks

spawn @hero position{x: 1, y: 1} health{hp: 30, max: 30}
spawn @orc position{x: 10, y: 4} health{hp: 3, max: 8} ai{kind: "chase", target: @hero} blocks
spawn @door position{x: 14, y: 4} health{hp: 12, max: 20} regenerate{perTurn: 2} blocks

system heal {
  set health.hp = min(health.max, health.hp + regenerate.perTurn)
}
`

// openOn connects to w until the test ends.
func openOn(t *testing.T, w *world.World, options repl.Options) repl.Conn {
	conn := transcript.Open(t, w, options)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// openExample returns the example world, paused, and a connection that has made no edits.
func openExample(t *testing.T, options repl.Options) (*world.World, repl.Conn) {
	t.Helper()
	w := world.New()
	w.Pause()
	mustType(t, openOn(t, w, repl.Options{}), exampleWorld)
	return w, openOn(t, w, options)
}

// mustType runs text and returns its output.
func mustType(t *testing.T, conn repl.Conn, text string) string {
	t.Helper()
	return mustSend(t, conn, repl.Request{Text: text})
}

func mustSend(t *testing.T, conn repl.Conn, req repl.Request) string {
	t.Helper()
	results, err := conn.Exec(t.Context(), req)
	if err != nil {
		t.Fatal(render.Error(err))
	}
	var lines []string
	for _, r := range results {
		lines = append(lines, render.Text(r))
	}
	return strings.Join(lines, "\n")
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func wantFailure(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func worldFile(t *testing.T, w *world.World) string {
	t.Helper()
	var b strings.Builder
	if err := save.Write(&b, w); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// driving runs w until the test ends.
func driving(t *testing.T, w *world.World) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- w.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		if <-done != nil {
			t.Error("the world failed")
		}
	})
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir("sub", 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestManual(t *testing.T) {
	transcript.Golden(t, "../docs/commands.md", interp.Manual(exampleWorld))
}

// The inspector's Log has 19 rows of 76 cells at 80x24, and one row shows the command.
func TestHelpFitsOneScreen(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	overview := mustType(t, conn, "help")
	if rows := strings.Count(overview, "\n") + 1; rows > 18 {
		t.Errorf("help takes %d rows:\n%s", rows, overview)
	}
	for _, topic := range []string{"", "commands", "expressions", "types"} {
		for line := range strings.SplitSeq(mustType(t, conn, "help "+topic), "\n") {
			if utf8.RuneCountInString(line) > 76 {
				t.Errorf("this line of help %s is too long: %s", topic, line)
			}
		}
	}
	for _, row := range interp.Examples() {
		if !slices.Contains(strings.Fields(overview), row.Name) {
			t.Errorf("help does not list %s", row.Name)
		}
		if text := mustType(t, conn, "help "+row.Name); strings.Contains(text, "](") {
			t.Errorf("help %s shows a Markdown link:\n%s", row.Name, text)
		}
	}
}

func TestEveryExampleRuns(t *testing.T) {
	for _, row := range interp.Examples() {
		t.Run(row.Name, func(t *testing.T) {
			if !slices.Contains(strings.Fields(row.Text), row.Name) {
				t.Fatalf("the example does not use the command: %q", row.Text)
			}
			writeFiles(t, map[string]string{"traps.ecs": "spawn @trap"})
			w, conn := openExample(t, repl.Options{})
			driving(t, w)
			if err := (&repl.Shell{Conn: conn}).RunScript(t.Context(), "example", row.Text, func(repl.Result) {}); err != nil {
				t.Fatal(render.Error(err))
			}
		})
	}
}

func TestReadOnly(t *testing.T) {
	allowed := strings.Fields("find select count print show components resources describe systems info help explain time " +
		"breaks wait why changes watch watches variables let for if assert source save " +
		"continue functions procedures actions prefabs at trace timeline checkpoints archetypes")
	alone := map[string]string{
		"wait": "wait", "why": "why @door", "changes": "changes", "watch": "watch tick",
		"at": "at 0 count", "trace": "trace tick", "timeline": "timeline 1",
		"undo": "undo", "redo": "redo", "back": "back", "rewind": "rewind",
	}
	refused := []string{
		"time spawn", "if true { despawn @orc }", "for e in find { set e.health.hp = 1 }", "let e = [@orc]; set e[0].health.hp = 1",
		`let e = get([@orc], 0); set e["heal" + "th"].hp = 1`, "drop system heal", "drop break all",
	}
	try := func(text string, allowed bool) {
		for _, perRequest := range []bool{false, true} {
			w, conn := openExample(t, repl.Options{ReadOnly: !perRequest})
			mustType(t, openOn(t, w, repl.Options{}), "tick")
			before := worldFile(t, w)
			_, err := conn.Exec(t.Context(), repl.Request{Text: text, ReadOnly: perRequest})
			failure, _ := errors.AsType[*repl.Error](err)
			if (allowed && err != nil) || (!allowed && (failure == nil || failure.Message != "the world is read-only")) {
				t.Errorf("%s: got error %v", text, err)
			}
			if worldFile(t, w) != before || !w.Paused() {
				t.Errorf("%s changed a read-only world", text)
			}
		}
	}
	for _, row := range interp.Examples() {
		if text, ok := alone[row.Name]; ok {
			row.Text = text
		}
		try(row.Text, slices.Contains(allowed, row.Name))
	}
	for _, text := range refused {
		try(text, false)
	}
	try("let n = rand(); set n += health.hp; watch n; drop watch 1", true)
}
