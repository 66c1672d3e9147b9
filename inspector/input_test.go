package inspector

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func TestKeysTypedAheadDoAsIfTheUserHadWaited(t *testing.T) {
	for _, c := range []struct{ before, keys, expression, want string }{
		{"<enter>", "jjjjjjjje7<enter>e<end>1<enter>+", "@hero.health.hp", "72"},
		{"j<enter>jjj", "   ", "@orc.ai.alert", "true"},
		{"", "/door<enter>cNtwin<enter>", "@twin.health.hp", "12"},
		{"", "/health.hp < 5<enter>*Xblocks<enter>", "entities(blocks)", "[@door]"},
		{"", "j<enter>jjedoor<enter>x", "@orc.ai.target", "nil"},
		{"", "nNfresh<enter>ahealth<enter>", "[name(@1), @fresh.health.hp]", `["hero", 10]`},
		{"", "3nmana<enter>1amana<enter>", "entities(mana)", "[@hero]"},
		{"<enter>jl", "jdd", "@hero.bag.items", `["rope"]`},
		{"", "2+mll", "@hero.position.x", "3"},
		{"2", "llllNbrute<enter>", "name(@2)", "brute"},
	} {
		start(t, dungeon).press(c.before+c.keys).holds(c.expression, c.want)
		start(t, dungeon).press(c.before).lagging(c.keys).answer().holds(c.expression, c.want)
	}
	j := start(t, dungeon).press("n7").lagging("a@hero.health.hp<enter>acount(blocks)<enter>").answer()
	j.sees("@hero.health.hp", "count(blocks)").holds("[count(), tick]", "[5, 0]")
}

func TestKeysTypedAheadOfARefusalAreDropped(t *testing.T) {
	for _, keys := range []string{"ehelth<enter>", "e0.5<enter>"} {
		j := start(t, dungeon).press("<enter>").down("hp").lagging(keys + "5<enter>").answer()
		j.sees("Set @hero.health.hp", "dropped 2 later keys").holds("@hero.health.hp", "30")
	}
	start(t, dungeon).press("j<enter>").down("target").lagging("enobody<enter>x").answer().sees("nobody", "nothing matches", "dropped 1 later key")
}

func TestCancellingADialogThatWaits(t *testing.T) {
	for _, cancel := range []string{"<esc>", "<ctrl+c>", "+<ctrl+c>"} {
		j := start(t, dungeon).press("<enter>").down("hp").lagging("e7<enter>" + cancel).answer()
		j.seesNo("Set @hero").sees("cancelled").holds("@hero.health.hp", "30")
		start(t, dungeon).press("3nmana").lagging("<enter>"+cancel).answer().holds("defined(mana)", "false")
	}
}

func TestOrdersThatWait(t *testing.T) {
	held := strings.Repeat("t", 100)
	start(t, dungeon).lagging(held).sees("not sent").answer().holds("tick", "16")

	j := start(t, dungeon).lagging(held).seesNo("waiting").wait().sees("waiting for the world, with 15 keys to follow", "ctrl+c cancel")
	j.press("<ctrl+c>").answer().sees("cancelled").holds("tick", "0").seesNo("waiting")
	if j.quit {
		t.Error("ctrl+c quit")
	}
	j.lagging("ut").answer().sees("nothing to undo", "dropped 1 later key").holds("tick", "0")
}

func TestQuittingWaitsForEdits(t *testing.T) {
	for _, edit := range []string{"---", ":set @hero.health.hp = 27<enter><esc>"} {
		path, w := filepath.Join(t.TempDir(), "w.json"), world.New()
		j := attach(t, paused(t, dungeon), Options{SavePath: path}).press("<enter>").down("hp").lagging(edit + "qs").answer()
		if err := save.LoadFile(w, path); err != nil || !j.quit {
			t.Fatalf("quit is %t: %v", j.quit, err)
		}
		attach(t, w, Options{}).holds("@hero.health.hp", "27")

		j = start(t, dungeon).press("<enter>").down("hp").lagging(edit + "q").answer()
		j.holds("@hero.health.hp", "27")
		if !j.quit {
			t.Error("it did not quit")
		}
	}
}

func TestABreakpointLeavesTheEntityBeingEdited(t *testing.T) {
	for _, c := range [][3]string{{"2m", "l", "[2, 9]"}, {"<enter>Gkk+", "+", "[3, 9]"}} {
		j := start(t, dungeon).press(":break on @door.health.hp<enter><esc>p" + c[0])
		if err := j.world.Tick(time.Second / 60); err != nil {
			t.Fatal(err)
		}
		j.wait().sees("stopped").press(c[1]).holds("[@hero.position.x, @door.position.x]", c[2])
	}
}

func TestMarkingAllNeedsAGoodFilter(t *testing.T) {
	start(t, dungeon).press("/health.hp <<enter>*").sees("the filter has an error").seesNo("marked")
}

func TestKeysBeforeTheFirstReply(t *testing.T) {
	j := start(t, dungeon)
	j.screen, j.slow = newScreen(j.screen.Loop, j.screen.Conn, Options{}), true
	j.held = append(j.held, j.screen.Init())
	j.resize(80, 24).press("2+").answer().sees("@hero @1", "x 1, y 1 0.5 a cell")
}
