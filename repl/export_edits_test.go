package repl_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

// restart returns a connection to a new run of a game, whose ids differ with the number of rats.
func restart(t *testing.T, rats int) repl.Conn {
	t.Helper()
	w := world.New()
	w.Pause()
	conn := transcript.Open(t, w, repl.Options{})
	t.Cleanup(func() { _ = conn.Close() })
	_, err := conn.Exec(t.Context(), repl.Request{Unlisted: true, Args: map[string]any{"rats": rats}, Text: `
		define health { hp: int = 10, note: string }; define likes: entity
		spawn (rats) health; spawn @door health; system decay { }`})
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestExportedEditsRepeatAfterARestart(t *testing.T) {
	conn := restart(t, 1)
	for _, req := range []repl.Request{
		{Text: "set @2.health.hp = 5"},
		{Text: "set $1.health.note = $2", Args: map[string]any{"$1": schema.Ref{ID: "@2"}, "$2": "\"\n; despawn @door"}},
		{Text: "despawn @door; undo; disable decay"},
		{Text: "let bonus = 3; for e in find health { set e.health.hp += bonus }"},
		{Text: "spawn 2 health{hp: 70 + i}; spawn health{hp: 80}; add likes(@5) to @3"},
		{Text: "set @1.health.hp = 1; name @1 rat; set @rat.health.hp = 2"},
		{Text: "enable decay; tick; set @door.health.hp = 99; back"},
		{Text: "set @door.health.hp *= 2; undo; redo"},
	} {
		if _, err := conn.Exec(t.Context(), req); err != nil {
			t.Fatal(req.Text, err)
		}
	}
	t.Chdir(t.TempDir())
	transcript.Check(t, conn, `> export edits to tuning.ecs
warning: set @1.health.hp = 1 is commented out: @1 has no name, so it cannot be found in another run
warning: name @1 rat is commented out: @1 has no name, so it cannot be found in another run
warning: set @rat.health.hp = 2 is commented out: the edit that named @rat is left out
exported to tuning.ecs
`)
	script, _ := os.ReadFile("tuning.ecs")
	want := `// Exported by ecsctl.
set @door.health.hp = 5
set @door.health.note = "\"\n; despawn @door"
disable decay
let bonus = 3
for e in find health { set e.health.hp += bonus }
let spawned1 = nil
atomic {
  spawn 2 health{hp: 70 + i}
  set spawned1 = entities(true)[-2]
}
spawn health{hp: 80}
let spawned2 = spawned
add likes(spawned2) to spawned1
// @1 has no name, so it cannot be found in another run:
// set @1.health.hp = 1
// @1 has no name, so it cannot be found in another run:
// name @1 rat
// the edit that named @rat is left out:
// set @rat.health.hp = 2
enable decay
set @door.health.hp *= 2
`
	if string(script) != want {
		t.Errorf("got\n%s\nwant\n%s", script, want)
	}
	again := restart(t, 3)
	if err := (&repl.Shell{Conn: again}).RunFile(t.Context(), "tuning.ecs", func(repl.Result) {}); err != nil {
		t.Fatal(err)
	}
	transcript.Check(t, again, `> select health.hp, likes.health.hp
health.hp  likes.health.hp
       13
       13
       13
       16
       70               80
       71
       80
> @door.health.note
"
; despawn @door
`)
}

func TestExportedEditsAreBrief(t *testing.T) {
	conn := restart(t, 0)
	if _, err := conn.Exec(t.Context(), repl.Request{Text: "repeat 300 { spawn health }" + strings.Repeat("; set @door.health.hp += 1", 3)}); err != nil {
		t.Fatal(err)
	}
	transcript.Check(t, conn, "> export edits\n// Exported by ecsctl.\nrepeat 300 { spawn health }\nrepeat 3 { set @door.health.hp += 1 }\n")
}

func TestReloadReplacesTheLastVersion(t *testing.T) {
	t.Chdir(t.TempDir())
	conn := restart(t, 0)
	load := func(script string) error {
		t.Helper()
		if err := os.WriteFile("live.ecs", []byte(script), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := (&repl.Shell{Conn: conn}).Reload(t.Context(), "live.ecs", func(repl.Result) {})
		return err
	}
	const first = `define poison { dose: int = 1 }
once { spawn @snake; system kept { } }
system bite before decay { set health.hp -= poison.dose }
system hiss { }
add poison to @door
break when @door.health.hp < 0
watch @door.health.hp
let speed = 1`
	if err := load(first); err != nil {
		t.Fatal(err)
	}
	state := func() (text string) {
		results, err := conn.Exec(t.Context(), repl.Request{Text: "systems; breaks; watches; select count(), speed, @door.health.hp"})
		if err != nil {
			t.Fatal(err)
		}
		for i, result := range results {
			for _, row := range result.(repl.Rows).Rows {
				text += schema.Format([][]any{row[:1], row[1:2], row[1:2], row}[i])
			}
		}
		return text
	}
	const before = `["bite"]["decay"]["kept"]["hiss"]["when @door.health.hp < 0"]["@door.health.hp"][2, 1, 10]`
	for broken, reason := range map[string]string{
		"let speed = 9\nset @door.health.hp = 0\nspawn helth": "live.ecs:3:7: unknown component helth",
		"system bite {":   "live.ecs:1:",
		"tick":            "cannot be used inside a watched script",
		"source gone.ecs": "gone.ecs",
	} {
		if err := load(broken); err == nil || !strings.Contains(err.Error(), reason) || state() != before {
			t.Errorf("%s gave %v, and left %s", broken, err, state())
		}
	}
	err := load(`define poison { strength: int from dose }
once { spawn @snake; system kept { } }
system bite { set health.hp -= 2 * poison.strength }
break before bite
let speed = 2`)
	if want := `["bite"]["decay"]["kept"]["before bite"][2, 2, 10]`; err != nil || state() != want {
		t.Errorf("got %v and %s, want %s", err, state(), want)
	}
	transcript.Check(t, conn, "> step\nbite in tick 1: 1 entity changed\n  @door health.hp 10 -> 8\n> export edits\n// Exported by ecsctl.\n")
}
