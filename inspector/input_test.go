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
		start(t, dungeon).press(c.before+c.keys).worldHas(c.expression, c.want)
		start(t, dungeon).press(c.before).pressBeforeReplies(c.keys).deliverReplies().worldHas(c.expression, c.want)
	}
	j := start(t, dungeon).
		press("n7").
		pressBeforeReplies("a@hero.health.hp<enter>acount(blocks)<enter>").deliverReplies()
	j.sees("@hero.health.hp", "count(blocks)").worldHas("[count(), tick]", "[5, 0]")
}

func TestKeysTypedAheadOfARefusalAreDropped(t *testing.T) {
	for _, keys := range []string{"ehelth<enter>", "e0.5<enter>"} {
		j := start(t, dungeon).press("<enter>").moveDownTo("hp").pressBeforeReplies(keys + "5<enter>").deliverReplies()
		j.sees("Set @hero.health.hp", "dropped 2 later keys").worldHas("@hero.health.hp", "30")
	}
	start(t, dungeon).
		press("j<enter>").moveDownTo("target").
		pressBeforeReplies("enobody<enter>x").deliverReplies().sees("nobody", "nothing matches", "dropped 1 later key")
}

func TestCancellingADialogThatWaits(t *testing.T) {
	for _, cancel := range []string{"<esc>", "<ctrl+c>", "+<ctrl+c>"} {
		j := start(t, dungeon).
			press("<enter>").moveDownTo("hp").
			pressBeforeReplies("e7<enter>" + cancel).deliverReplies()
		j.seesNo("Set @hero").sees("cancelled").worldHas("@hero.health.hp", "30")
		start(t, dungeon).
			press("3nmana").
			pressBeforeReplies("<enter>"+cancel).deliverReplies().worldHas("defined(mana)", "false")
	}
}

func TestQueuedCommands(t *testing.T) {
	held := strings.Repeat("t", 100)
	start(t, dungeon).pressBeforeReplies(held).sees("not sent").deliverReplies().worldHas("tick", "16")

	j := start(t, dungeon).
		pressBeforeReplies(held).seesNo("waiting").wait().
		sees("waiting for the world, with 15 keys to follow", "ctrl+c cancel")
	j.press("<ctrl+c>").deliverReplies().sees("cancelled").worldHas("tick", "0").seesNo("waiting")
	if j.quit {
		t.Error("ctrl+c quit")
	}
	j.pressBeforeReplies("ut").deliverReplies().sees("nothing to undo", "dropped 1 later key").worldHas("tick", "0")
}

func TestQuittingWaitsForEdits(t *testing.T) {
	for _, edit := range []string{"---", ":set @hero.health.hp = 27<enter><esc>"} {
		path, w := filepath.Join(t.TempDir(), "w.json"), world.New()
		j := attach(t, paused(t, dungeon), Options{SavePath: path}).
			press("<enter>").moveDownTo("hp").
			pressBeforeReplies(edit + "qs").deliverReplies()
		if err := save.LoadFile(w, path); err != nil || !j.quit {
			t.Fatalf("quit is %t: %v", j.quit, err)
		}
		attach(t, w, Options{}).worldHas("@hero.health.hp", "27")

		j = start(t, dungeon).press("<enter>").moveDownTo("hp").pressBeforeReplies(edit + "q").deliverReplies()
		j.worldHas("@hero.health.hp", "27")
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
		j.wait().sees("stopped").press(c[1]).worldHas("[@hero.position.x, @door.position.x]", c[2])
	}
}

func TestMarkingAllNeedsAGoodFilter(t *testing.T) {
	start(t, dungeon).press("/health.hp <<enter>*").sees("the filter has an error").seesNo("marked")
}

func TestKeysBeforeTheFirstReply(t *testing.T) {
	j := start(t, dungeon)
	j.screen, j.holdReplies = newScreen(j.screen.Loop, j.screen.Conn, Options{}), true
	j.held = append(j.held, j.screen.Init())
	j.resize(80, 24).press("2+").deliverReplies().sees("@hero @1", "x 1, y 1 0.5 a cell")
}
