package inspector

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"github.com/ecsctl/ecsctl/repl"
)

const crowded = `define health { hp: int }
spawn 500 health{hp: 1000 - i}`

func TestMovingThroughEntities(t *testing.T) {
	j := start(t, crowded).cursorOn("@1 ").sees("hp 1000", "1 of 500")
	j.press("j<down>").cursorOn("@3 ").sees("hp 998").press("k").cursorOn("@2 ")
	j.press("G").cursorOn("@500").sees("hp 501", "500 of 500").press("j").cursorOn("@500")
	j.press("<pgup>").cursorOn("@492").
		press("<ctrl+u>").cursorOn("@488").
		press("g").cursorOn("@1 ").
		press("<pgdown>").cursorOn("@9 ")
	j.click("@5 ").cursorOn("@5 ").sees("hp 996")
	at := j.find("@7 ")
	j.send(tea.MouseWheelMsg{X: at.X, Y: at.Y, Button: tea.MouseWheelDown})
	j.cursorOn("@6 ")
}

func TestOnlyVisibleRowsAreRead(t *testing.T) {
	j, conn := spyOn(t, paused(t, crowded))
	most := 0
	conn.replied = func(_ repl.Request, results []repl.Result) {
		for _, result := range results {
			if rows, ok := result.(repl.Rows); ok {
				most = max(most, len(rows.Rows))
			}
		}
	}
	j.press("G<pgup>/health.hp > 600<enter>ohp<enter>G").cursorOn("@1 ")
	if most != 8 {
		t.Errorf("the largest reply had %d rows, and 8 show", most)
	}
	for _, req := range conn.requests {
		if !req.ReadOnly {
			t.Errorf("looking sent %q without ReadOnly", req.Text)
		}
	}
}

func TestFilter(t *testing.T) {
	j := start(t, dungeon)
	j.press("/health.hp < 20").sees("orc", "door", "1 of 2").seesNo("coin").cursorOn("orc")
	j.press(" && !ai").sees("1 of 1").cursorOn("door")
	j.press("<enter>").sees("/ health.hp < 20 && !ai").press("<esc>").sees("3 of 4").cursorOn("door")

	for text, want := range map[string]string{"OI": "coin", "regen": "door", "@orc": "orc", "@4": "coin", "3": "door", "bag": "hero"} {
		j.press("/" + text).sees("1 of 1").cursorOn(want).press("<esc>")
	}
	j.press("/dragon").sees("No entity matches").press("<esc>")
	j.press("/heal<tab>.h<tab> == 3").sees("/ health.hp == 3", "1 of 1").cursorOn("orc")
}

func TestASearchAmongNamelessEntitiesSaysWhatToDo(t *testing.T) {
	j := start(t, "define kind: string\nspawn kind\nset @1.kind = \"orc\"")
	j.press("/orc").sees("No entity has a name", `"orc"`, ":name").press("<esc>")
	j.press(`/kind == "orc"`).sees("1 of 1").press("<esc>")
	j.press(":name @1 rat<enter><esc>/orc").sees("No entity matches").seesNo("has a name")
}

func TestFilterUnderlinesItsError(t *testing.T) {
	underlined := func(s uv.Style) bool { return s.Underline != uv.UnderlineNone }
	for text, want := range map[string][2]string{
		"blocks && helth.hp < 5":   {"helth", "did you mean health?"},
		`  "é" != "" && ai.knd`:    {"knd", "did you mean kind?"},
		"blocks; despawn @orc":     {";", "unexpected ;"},
		"blocks) || (true":         {")", "unexpected )"},
		"blocks && ai.kind == 'x'": {"'x'", "unknown enum value"},
	} {
		j := start(t, dungeon).press("/" + text).sees(want[1])
		if got := j.textWithStyle(underlined); got != want[0] {
			t.Errorf("%s: %q is underlined, want %q", text, got, want[0])
		}
		j.sees("orc").worldHas("count()", "4") // the last good rows stay
	}
}

func TestColumnsAndSorting(t *testing.T) {
	j := start(t, dungeon).press("z")
	j.press("Chealthmax<enter>").sees("health.max", "hero 30", "orc 8", "door 20")
	j.press("ohp<enter>").sees("health.hp↑", "orc 8 3", "door 20 12", "hero 30 30", "coin")
	j.press("o<enter>").sees("health.hp↓", "hero", "door", "orc", "coin")
	j.press("oname<enter>").sees("name↑", "coin", "door", "hero", "orc")
	j.press("Chealthmax<enter>").seesNo("health.max")
	j.press("ohp<enter>").
		otherClientRuns("drop system heal; drop component health force").seesNo("health").sees("hero", "orc", "door")
}

func TestBulkEdit(t *testing.T) {
	j := start(t, dungeon).
		press("j  ").sees("2 marked").cursorOn("coin").
		press("<enter>").sees("@door @3 edits 2 marked")
	j.moveDownTo("hp").press("<enter>7<enter>").sees("set self.health.hp = 7 where self in [@orc, @door]")
	j.worldHas("map(entities(health), #.health.hp)", "[30, 7, 7]")
	j.press("abag<enter>").worldHas("count(bag)", "3").press("Xblocks<enter>").worldHas("count(blocks)", "0")
	j.press("<esc>g4").seesNo("edits").moveDownTo("hp").
		press("+").worldHas("map(entities(health), #.health.hp)", "[31, 7, 7]")
	j.press("<esc><esc>").seesNo("marked")
	j.press("/bag<enter>*").sees("3 marked").
		press("D").sees("Despawn 3 marked entities?").
		press("y").worldHas("entities(true)", "[@coin]")
	j.press("u").worldHas("count()", "4")
}

func TestPinning(t *testing.T) {
	j := start(t, crowded).press("Chp<enter>jPG").sees("◆ @2 999", "@500")
	j.otherClientRuns("set @2.health.hp = 7").sees("◆ @2 7").cursorOn("@500")
	j.press("g").cursorOn("◆ @2").press("j").cursorOn("@1 ").press("k").cursorOn("◆ @2")
	j.otherClientRuns("despawn @2").sees("◆ @2 (dead)").press("P").seesNo("◆")
}

func TestTree(t *testing.T) {
	j := start(t, `define node { parent: entity }
		spawn @leaf node; spawn @root node; spawn @limb node{parent: @root}; spawn @lone
		set @leaf.node.parent = @limb
		spawn @yin node; spawn @yang node{parent: @yin}; set @yin.node.parent = @yang`)
	j.press("l").sees("T makes one")
	j.press("T<enter>").sees("by node.parent", "▸ root", "lone", "▸ yin", "1 of 3").cursorOn("root")
	j.press("l").sees("▾ root", "▸ limb", "lone").press("jl").sees("▾ root", "▾ limb", "@1 leaf", "lone", "2 of 5")
	j.press("j").cursorOn("leaf").press("h").cursorOn("limb").press("kh").sees("1 of 3")
	j.press("Gl").sees("▾ yin", "@6", "yang", "3 of 4")
	j.press("/leaf").sees("root", "limb", "leaf", "3 of 3").press("<esc>Tno<enter>").sees("of 6")
}

func TestRefreshKeepsTheSelection(t *testing.T) {
	j := start(t, crowded).press("ohp<enter>jj").cursorOn("@498")
	j.otherClientRuns("despawn @500").cursorOn("@498").sees("2 of 499")
	j.otherClientRuns("set @498.health.hp = 5000").cursorOn("@498").sees("499 of 499")
	j.otherClientRuns("despawn @498").sees("@498 is dead")
	j.press("g/health.hp > 9").otherClientRuns("spawn health").press("99").sees("/ health.hp > 999", "1 of 1")
}

func TestSlowReplyNeverOverwritesANewerOne(t *testing.T) {
	j, _ := spyOn(t, paused(t, crowded))
	j.holdReplies = true
	j.press("jjj").cursorOn("@4 ") // the screen answers with no reply from the world
	j.holdReplies = false
	for _, reply := range slices.Backward(j.held) {
		j.do(reply)
	}
	j.cursorOn("@4 ").sees("hp 997")
}

func TestWideCharactersAndEscapeCodes(t *testing.T) {
	j := start(t, `define glyph { char: string }
		define "\u001b[2Jc" { text: string }
		spawn @"勇者" glyph{char: "龍"} "\u001b[2Jc"{text: "\u001b]0;owned\u0007\u202e"}
		spawn @"\u001b[31mred" glyph{char: "\u001b"}
		spawn @"e\u0301🙂" glyph{char: "🙂"}`)
	j.sees(`\x1b[2Jc`, `\x1b[31mred`)
	for _, keys := range []string{"", "2", "3", "1a", "<esc>z", ":show @1<enter>", "select name(self)<enter>", "<esc>4G<up><enter>"} {
		j.press(keys)
		for _, bad := range []string{"\x1b[2J", "\x1b]0", "\a", "\x1b[31mred", "\u202e"} {
			if strings.Contains(j.screen.View().Content, bad) {
				t.Fatalf("after %q, %q reaches the terminal", keys, bad)
			}
		}
		cells := j.cells()
		for y := 3; y < 21; y++ {
			if edge := cells.CellAt(79, y).Content; !strings.ContainsAny(edge, "│╮╯") {
				t.Fatalf("after %q, row %d ends in %q:\n%s", keys, y, edge, j.text())
			}
		}
	}
}

func TestScrollingALargeListSeldomScansIt(t *testing.T) {
	j, conn := spyOn(t, paused(t, "define h { hp: int }\nspawn 12000 h{hp: -i}"))
	j.lazyDraw = true
	j.press("ohp<enter>/h.hp % 2 == 0<enter>G").cursorOn("@1 0")
	conn.requests = nil
	for _, key := range []string{"<ctrl+u>", "<ctrl+d>"} {
		for range 600 {
			j.press(key)
			if want := fmt.Sprint("@", 11999-2*j.screen.entities.list.Cursor); j.screen.selection.ref.ID != want {
				t.Fatalf("%s is selected, want %s", j.screen.selection.ref, want)
			}
		}
	}
	if scans := slices.DeleteFunc(conn.requests, func(r repl.Request) bool { return !strings.Contains(r.Text, "order by") }); len(scans) > 6 {
		t.Errorf("it sorted %d times", len(scans))
	}
	j.otherClientRuns("set @3.h.hp = 2").press("gG").cursorOn("@3 2").sees("6,000 of 6,000")
}
