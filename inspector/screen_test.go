package inspector

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func TestFocus(t *testing.T) {
	j := start(t, dungeon).
		press("<tab>").cursorOn("bag").
		press("<tab>").cursorOn("heal").
		press("<shift+tab><shift+tab>").cursorOn("hero")
	j.click("3 Schema").sees("entities type").click("drift").cursorOn("drift")
	j.press("z").seesNo("@hero").sees("drift").press("<esc>").sees("@hero @1").cursorOn("hero")
	j.press("%").sees("% does nothing here")
	j.press("5?").sees("Systems", "run this system alone", "more ↓").
		press("G").sees("go to Timeline").
		press("?").seesNo("Keys")
	if !j.press("q").quit {
		t.Error("q did not quit")
	}
}

func TestQuittingWithUnsavedChangesAsks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.json")
	fresh := func() *journey { return attach(t, paused(t, dungeon), Options{SavePath: path}) }
	for keys, quits := range map[string]bool{"jq": true, "nq": false, "sq": false, "nq<esc>": false, "n<ctrl+c>": false, "nqd": true} {
		if j := fresh().press(keys); j.quit != quits {
			t.Errorf("after %s, quit is %t", keys, j.quit)
		}
	}
	if _, err := os.Stat(path); err == nil {
		t.Fatal("the world was saved unasked")
	}
	for _, keys := range []string{"qs", "<ctrl+s>q", ":save<enter><esc>q"} {
		j := fresh().press("n").sees("unsaved").press(keys)
		w := world.New()
		if err := errors.Join(save.LoadFile(w, path), os.Remove(path)); err != nil || !j.quit {
			t.Fatalf("after %s, quit is %t: %v", keys, j.quit, err)
		}
		attach(t, w, Options{}).sees("5 entities")
	}
	if err := os.WriteFile(path, []byte("{damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	if j := fresh().press("nqs").sees("will not overwrite"); j.quit {
		t.Error("it quit though the save failed")
	}
}

func TestOnlyWhatIsInTheFileCountsAsSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	j := attach(t, paused(t, dungeon), Options{SavePath: "world.json"}).
		press("n:save other.json<enter>").sees("unsaved", "saved other.json")
	j.press("save ./world.json; print 1<enter>").seesNo("unsaved")
	j.press("save; spawn<enter><esc>").sees("unsaved")

	j.pressBeforeReplies("<ctrl+s>")
	saving := j.held
	j.held = nil
	for _, cmd := range saving {
		j.do(cmd)
	}
	j.otherClientRuns("spawn").deliverReplies().sees("unsaved", "saved world.json")
}

func TestSavingAGameAsksForAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b.json")
	start(t, dungeon).
		press("<ctrl+s><enter>").sees("Save the world", "say where").
		press(path + "<enter>").seesNo("Save the world")
	if err := save.LoadFile(world.New(), path); err != nil {
		t.Error(err)
	}
}

func TestOutlivingARestart(t *testing.T) {
	w := paused(t, dungeon)
	first := &spy{Conn: connect(t, w, repl.Options{})}
	var second *spy
	j := attach(t, w, Options{Conn: first, Redial: func(context.Context) (repl.Conn, error) {
		if second == nil {
			return nil, errors.New("no such game")
		}
		return second, nil
	}})
	j.press("Pjj<enter>").moveDownTo("hp").press("<enter>77")
	j.screen.setMessage(ui.Plain, "an earlier message")

	first.cut = true
	j.wait().wait().sees("stale", "@door", "max 20", "the game is gone")
	j.press("<enter>").sees("Set @door.health.hp", "77")

	j.world = paused(t, "define health { hp: int }\nspawn 7 health\nspawn @door health{hp: 1}\nspawn @hero")
	j.other, second = connect(t, j.world, repl.Options{}), &spy{Conn: transcript.Open(t, j.world, repl.Options{})}
	j.wait().sees("paused", "9 entities", "@door @8", "attached again")
	j.press("<enter>").sees("the game has restarted").worldHas("sum(health.hp)", "1")
	j.press("<esc>").sees("◆ @9 hero").press("+").worldHas("@door.health.hp", "2")

	if err := j.screen.Conn.Close(); err != nil || first.closed != 0 || second.closed != 1 {
		t.Errorf("the caller's connection was closed %d times, and the redialled one %d: %v", first.closed, second.closed, err)
	}
}

func TestAnUnchangedWorldIsNotRead(t *testing.T) {
	j, conn := spyOn(t, paused(t, dungeon))
	j.resize(160, 48)
	conn.requests = nil
	j.wait().wait().wait()
	if len(conn.requests) > 0 || len(j.timers) != 1 {
		t.Errorf("an idle inspector has %d timers, and sent %v", len(j.timers), conn.requests)
	}
}

func TestALargeWorldIsNotScannedUnasked(t *testing.T) {
	j, conn := spyOn(t, paused(t, "define position { x: int, y: int }\nspawn 10000 position{x: i % 50, y: i % 7}"))
	j.resize(160, 48).press("pG").sees("The world is large", "The world is large")
	for _, req := range conn.requests {
		if strings.Contains(req.Text, "position") || strings.Contains(req.Text, "since") || strings.Contains(req.Text, "findIndex") {
			t.Errorf("it sent %s", req.Text)
		}
	}
	j.pressBeforeReplies("2").sees("reading…").deliverReplies().sees("⣿⣿⣿⣿").seesNo("reading…")
}

func TestWithoutColour(t *testing.T) {
	j := start(t, dungeon)
	j.send(tea.ColorProfileMsg{Profile: colorprofile.ASCII})
	if coloured := j.press("js").textWithStyle(func(s uv.Style) bool { return s.Fg != nil || s.Bg != nil }); coloured != "" {
		t.Errorf("%q is in colour", coloured)
	}
	if row := j.textWithStyle(func(s uv.Style) bool { return s.Attrs&uv.AttrReverse != 0 }); !strings.HasPrefix(row, "@2 o orc") {
		t.Errorf("%q stands out, and not the selection", row)
	}
}

func TestLayoutTilesTheScreen(t *testing.T) {
	for w := 20; w < 260; w += 7 {
		for h := 7; h < 80; h++ {
			size, area, panes := image.Pt(w, h), 0, 0
			slots := arrange(size, false)
			for i, s := range slots {
				area, panes = area+s.Dx()*s.Dy(), panes+len(s.panes)
				if !s.In(body(size)) || s.inside().Empty() {
					t.Fatalf("at %v, %v is misplaced", size, s)
				}
				for _, other := range slots[:i] {
					if s.Overlaps(other.Rectangle) {
						t.Fatalf("at %v, %v overlaps %v", size, s, other)
					}
				}
			}
			if area != w*(h-3) || panes != int(paneCount) {
				t.Fatalf("at %v, the slots cover %d cells and hold %d panes", size, area, panes)
			}
		}
	}
}

// The screen must fit the terminal for any keys, any size and any delay of the replies.
func TestRandomKeys(t *testing.T) {
	t.Chdir(t.TempDir())
	all := regexp.MustCompile(`<[a-z+]+>|.`).FindAllString(`123456789123456789jjjkhlgG  *PCoTwaXncNDexidBWyY+-><HJKLmf0vRstbrpuUz?/:龍"(`+
		`<enter><enter><enter><enter><esc><esc><esc><tab><up><down><pgdown><backspace><ctrl+r><ctrl+x><ctrl+l>`, -1)
	rapid.Check(t, func(r *rapid.T) {
		j := start(t, dungeon)
		j.lazyDraw = true
		for range 40 {
			switch n := rapid.IntRange(0, len(all)+9).Draw(r, "step"); {
			case n < len(all):
				if all[n] != "<ctrl+x>" || !j.screen.prompting { // at the prompt, ctrl+x starts an external editor
					j.press(all[n])
				}
			case n < len(all)+3:
				j.resize(rapid.IntRange(1, 130).Draw(r, "width"), rapid.IntRange(1, 36).Draw(r, "height"))
			case n < len(all)+6:
				j.send(tea.MouseClickMsg{X: rapid.IntRange(0, 130).Draw(r, "x"), Y: rapid.IntRange(0, 36).Draw(r, "y"), Button: tea.MouseLeft})
			default:
				held := j.held
				j.holdReplies, j.held = !j.holdReplies, nil
				for _, cmd := range rapid.Permutation(held).Draw(r, "replies") {
					j.do(cmd)
				}
			}
			lines := strings.Split(j.text(), "\n")
			for _, line := range lines {
				if ansi.StringWidth(line) > j.screen.size.X || len(lines) != j.screen.size.Y {
					r.Fatalf("the screen is not %v:\n%s", j.screen.size, j.text())
				}
			}
		}
	})
}
