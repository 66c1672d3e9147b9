package inspector

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

func saveFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestWatchedScriptIsLoadedAtEachSave(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFile(t, "live.ecs", "once { spawn @bat }\nsystem flap { }\nsource more.ecs")
	saveFile(t, "more.ecs", "")
	j := attach(t, paused(t, dungeon), Options{Watch: "live.ecs"})
	j.sees("watching live.ecs", "5 entities", "flap", "loaded live.ecs")

	saveFile(t, "more.ecs", "spawn helth")
	j.wait().wait().sees("flap", "more.ecs:1:7: unknown component helth").
		press("jj").wait().wait().sees("live.ecs failed").seesNo("helth")

	saveFile(t, "live.ecs", "once { spawn @bat }\nsystem glide { }")
	j.wait().wait().sees("5 entities", "glide", "loaded live.ecs").seesNo("flap").seesNo("failed")
}

func TestNoSaveOfAWatchedScriptIsMissed(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFile(t, "live.ecs", "source more.ecs")
	saveFile(t, "more.ecs", "")
	w := paused(t, dungeon)
	game := &spy{Conn: connect(t, w, repl.Options{})}
	j := attach(t, w, Options{Conn: game, Watch: "live.ecs"})

	saveFile(t, "more.ecs", "ensure @a")
	game.replied = func(req repl.Request, _ []repl.Result) {
		if req.Reload {
			saveFile(t, "more.ecs", "ensure @during")
			game.replied = nil
		}
	}
	j.wait().wait().wait().wait().worldHas("alive(@during)", "true")

	game.stalled = true
	saveFile(t, "more.ecs", "ensure @afterwards")
	j.wait().wait().wait().sees("live.ecs failed")
	game.stalled = false
	j.wait().wait().worldHas("alive(@afterwards)", "true").seesNo("failed")
}

func TestEditsAndTheWatchedScriptOutliveARestart(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFile(t, "live.ecs", "once { spawn @bat }")
	first, second := paused(t, dungeon), paused(t, dungeon)
	game := &spy{Conn: connect(t, first, repl.Options{})}
	j := attach(t, first, Options{Conn: game, Watch: "live.ecs", Redial: func(context.Context) (repl.Conn, error) {
		return connect(t, second, repl.Options{}), nil
	}})
	j.press(":set @door.health.max += 5<enter>despawn @orc<enter>undo<enter><esc>")
	game.cut = true
	j.wait().wait().wait().wait().sees("5 entities", "loaded live.ecs")
	j.press(":set @hero.health.hp = 7<enter>export edits to tuning.ecs<enter>source tuning.ecs<enter>export edits to tuning.ecs<enter>")

	const want = "// Exported by ecsctl.\nset @door.health.max += 5\nset @hero.health.hp = 7\n"
	if got, err := os.ReadFile("tuning.ecs"); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestEditsAreFetchedOnlyWhenTheyChange(t *testing.T) {
	w := paused(t, dungeon)
	game := &spy{Conn: connect(t, w, repl.Options{})}
	j := attach(t, w, Options{Conn: game, Redial: func(context.Context) (repl.Conn, error) { return nil, errStalled }})
	for _, c := range []struct {
		keys    string
		fetches int
	}{{"st:count<enter>spawn helth<enter><esc>", 0}, {"n", 1}, {"u", 1}, {"U", 1}, {"b", 1}, {"t", 0}} {
		game.requests = nil
		j.press(c.keys).wait()
		if got := len(slices.DeleteFunc(game.requests, func(r repl.Request) bool { return r.Text != "export edits" })); got != c.fetches {
			t.Errorf("%s fetched the edits %d times, want %d", c.keys, got, c.fetches)
		}
	}
}

func TestInlinePromptWarnsOfUnsavedChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	term := promptOn(t, Options{Conn: connect(t, paused(t, dungeon), repl.Options{}), SavePath: "world.json"})
	term.types("despawn @orc\r\x04", "has changed since world.json was saved")
	term.types("save\r\x04", "saved world.json")
	term.ends()
}
