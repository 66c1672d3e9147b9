package inspector

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

func TestMapCursor(t *testing.T) {
	j := start(t, dungeon).press("2").sees("│ @ 2 │", "│ + │", "x 1, y 1")
	j.press("llll").sees("@orc @2", "kind chase", "2 here x 5, y 1").cursorOn("o")
	j.press(" ").sees("@coin @4").cursorOn("$").press(" ").sees("@orc @2")
	j.press("j").sees("@orc @2", "x 5, y 2").press(" ").sees("no other entity is here")
	j.click("+  ").sees("@door @3", "x 9, y 3").press("<enter><esc>").sees("x 9, y 3")
}

func TestMapMovesAnEntity(t *testing.T) {
	j := start(t, dungeon).press("2m").sees("moving @hero")
	j.press("ljjh<right>").sees("set @hero.position.x += 1").worldHas("@hero.position", "{x: 2, y: 3}")
	j.press("<esc>l").worldHas("@hero.position.x", "2")
	j.press("vmk").worldHas("@hero.position.y", "4")
}

func TestMapPansZoomsAndFollows(t *testing.T) {
	j := start(t, dungeon).press("2").sees("following")
	j.otherClientRuns("set @hero.position.x = 500").cursorOn("@").sees("x 500, y 1").seesNo("│ + │")
	j.press("LLLL").seesNo("│ @ │").seesNo("following").press("f").cursorOn("@")
	j.press("0").sees("│ 3 @ │", "16 a cell").press("+").sees("8 a cell").press("--").sees("32 a cell")
}

func TestMapShowsMatchesAndDensity(t *testing.T) {
	j := start(t, dungeon+"spawn 50 position{x: 2}\nspawn 500 position{x: 3}\nspawn 2000 position{x: 4}\nspawn position{x: 5}")
	j.press("2").sees("▒▓█•").press("/bag || ai || regenerate").sees("/ bag || ai")
	if got := j.onBackground(ui.Matched); got != "2 +" {
		t.Errorf("the matches are %q:\n%s", got, j.text())
	}
	if got := j.press("<esc>").onBackground(ui.Matched); got != "" {
		t.Errorf("with no filter, the matches are %q", got)
	}
}

func TestMapOfAnyTwoNumbers(t *testing.T) {
	j := start(t, `define body { mass: float, heat: float }
		spawn @a body{mass: 0.001, heat: -0.002}; spawn body{mass: 0.002, heat: 0.001}; spawn body{mass: NaN, heat: Inf}`)
	j.press("2").sees("No component has an x and a y").
		press("xmass<enter>heat<enter>").sees("•", "•", "mass 0.001, heat -0.002").cursorOn("•")
	j.press("ml").worldHas("@a.body.mass > 0.001", "true")
}

func TestMapFindsPositionAndTerrain(t *testing.T) {
	j := start(t, `define velocity { x: int, y: int }
		define transform { prevPos: { x: int, y: int }, pos: { x: int, y: int } }
		define resource log { lines: [string] = ["one", "three", "five"] }
		define resource level { tiles: [string] = ["#####", "#...#", "#####"] }
		spawn velocity transform{pos: {x: 2, y: 1}}`)
	j.press("2").sees("#####", "#.•.#", "#####")
}

func TestMapGivesEachTileACell(t *testing.T) {
	j := start(t, `define at { x: float, y: float }; define glyph: string
		spawn at{x: 2.5, y: 11} glyph("@")
		spawn 140 at{x: i % 70, y: 12 + floor(i / 70)} glyph("█")`)
	j.press("2").sees("@", "\n│████████", "\n│████████", "x 2.5, y 11").seesNo("a cell")
	j.press("+").sees("@", "████████", "0.5 a cell").press("0").sees("████████", "2 a cell")
}

func TestAnEscapeIsNoGlyph(t *testing.T) {
	start(t, dungeon+`set @door.glyph.char = "\x1b[31m"`).press("2").sees("│ • │").seesNo(`\`)
}

func TestTheMapIsOfFieldsThatAreInUse(t *testing.T) {
	vector := &schema.Type{Kind: schema.KindStruct, Fields: []schema.Field{
		{Name: "x", Type: &schema.Type{Kind: schema.KindFloat, Bits: 64}},
		{Name: "y", Type: &schema.Type{Kind: schema.KindFloat, Bits: 64}},
	}}
	c := catalog{ranks: map[string]int{"transform": 3}}
	for _, name := range []string{"position", "transform"} {
		c.addFields(field{name, name, "." + name, vector})
	}
	c.guessMapFields()
	if c.x.String() != "transform.x" {
		t.Errorf("the map is of %s", c.x)
	}
}
