package inspector

import (
	"fmt"
	"image"
	"testing"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

func TestMapCursor(t *testing.T) {
	j := start(t, dungeon).press("2").sees("│ @ o │", "│ + │", "x 1, y 1")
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
	j.press("0").sees("│ o @ │", "16 a cell").press("+").sees("8 a cell").press("--").sees("32 a cell")
}

func TestMapShowsMatchesAndDensity(t *testing.T) {
	j := start(t, dungeon+"spawn 50 position{x: 2}\nspawn 500 position{x: 3}\nspawn 2000 position{x: 4}\nspawn position{x: 5}")
	j.press("2").sees("⠢⡪⣿•").press("/bag || ai || regenerate").sees("/ bag || ai")
	if got := j.onBackground(ui.Matched); got != "o +" {
		t.Errorf("the matches are %q:\n%s", got, j.text())
	}
	if got := j.press("<esc>").onBackground(ui.Matched); got != "" {
		t.Errorf("with no filter, the matches are %q", got)
	}
}

// meadow is a level of 12 by 5 tiles of grass. Two orcs and a troll stand on it.
const meadow = `define position { x: int, y: int }; define glyph { char: string }; define grass; define monster
	spawn 60 grass position{x: i % 12, y: floor(i / 12)} glyph{char: "v"}
	spawn @orc monster position{x: 1, y: 0} glyph{char: "O"}
	spawn @troll monster position{x: 3, y: 0} glyph{char: "T"}
	spawn monster position{x: 3, y: 0} glyph{char: "O"}
`

func TestMapDrawsTheMostTellingEntity(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(meadow).press("2").sees("vOvTvvvvvvvv")
		j.press("l").sees("@orc @61").press("ll").sees("@troll @62")
		j.press("j/glyph.char == 'O'<enter>").sees("vOvOvvvvvvvv")
	})
}

func TestMapDrawsRareGlyphsInACrowdedView(t *testing.T) {
	const thickGrass = `spawn 3000 grass position{x: i % 12, y: 0} glyph{char: "v"}`
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(meadow + thickGrass).press("2").sees("vOvTvvvvvvvv")
		j.otherClientRuns("despawn where id(self) > 63").sees("vOvTvvvvvvvv")
		j.otherClientRuns(thickGrass + "; set @orc.position.x = 2").sees("vvOTvvvvvvvv")
	})
}

func TestACrowdedCellShowsTheGlyphAndColourOfOneEntity(t *testing.T) {
	j := start(t, `define position { x: int, y: int }; define glyph { char: string, color: string }
		spawn 3000 position glyph{char: "a", color: "red"}
		spawn 3000 position glyph{char: "z", color: "green"}
		spawn position`)
	shown := j.press("2").screen.panes[mapID].(*mapPane).chart.Value.cells[image.Point{}].appearance
	if shown.glyph.String() != "z" || shown.color != ui.Green {
		t.Errorf("the cell shows %s in colour %v, want a green z", shown.glyph, shown.color)
	}
}

func TestMapHidesEntities(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(meadow + "spawn position{x: 5} glyph{char: ''}")
		j.press("2lFgrass<enter>").sees(" O T •", "hiding grass").seesNo("vv")
		j.press("j").sees("@orc @61")
		j.press("Fgrss && true<enter>").sees("did you mean grass").press("<esc>").sees("hiding grass")
		j.press("Ftrol<enter>").sees("vOvOvvvvvvvv")
		// The condition is nil for an entity with no name, which stays.
		j.press("Fname(self) > 'p'<enter>").sees("vOvOvvvvvvvv")
		j.press("F<backspace><enter>").sees("vOvTvvvvvvvv").seesNo("hiding")
	})
}

func TestMapPlacesDotsWithinACell(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(`define position { x: float, y: float }; define glyph: string
			spawn position{x: -20, y: -4}; spawn position{x: 20, y: 8}`)
		j.press("2")
		width, height := j.screen.panes[mapID].(*mapPane).grid.width, j.screen.panes[mapID].(*mapPane).grid.height
		spawnAt := func(x, y float64, more string) {
			j.otherClientRuns(fmt.Sprintf("spawn position{x: %v, y: %v} %s", x*width, y*height, more))
		}
		spawnAt(0.1, 0.1, "")
		spawnAt(1.9, 0.9, "")
		j.sees("⠁⢀")
		spawnAt(0.6, 0.3, "")
		j.sees("⠑⢀")
		for _, y := range []float64{0.1, 0.3, 0.6} {
			spawnAt(2.1, y, `glyph("*")`)
		}
		j.sees("⠑⢀*")
		spawnAt(2.1, 0.9, `glyph("*")`)
		j.sees("⠑⢀⡇")
	})
}

func TestMapOfAPositionThatIsAList(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(`define stats { rolls: [int] }; define transform { position: [float] }
			spawn @a stats{rolls: [7, 8]} transform{position: [0, 1.5, 0]}
			spawn transform{position: [4, 2]}; spawn transform`)
		j.press("2").sees("x 0, y 1.5").press("ml").worldHas("@a.transform.position[0] > 0", "true")
	})
}

const fleet = `define transform { x: int, y: int }; define glyph: string; define parent: entity
	spawn @flag glyph("F") transform{x: 1}; spawn @ship glyph("S") transform{x: 10, y: 2}
	spawn @mast glyph("M") transform{x: 1} parent(@ship); spawn @pivot parent(@mast)
	add parent(@pivot) to @flag
`

func TestMapDrawsChildrenAtTheirWorldPosition(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(fleet).press("2").sees("SMF", "world x 12, y 2")
		j.press("h").sees("@mast @3").press("f").sees("x 11, y 2")
		j.press("P").sees("x 1, y 0", "at its own position").press("P").sees("SMF")
		j.otherClientRuns("spawn @pennant glyph('P') transform{x: 1} parent(@flag)").sees("SMFP")
		j.otherClientRuns("despawn @ship").sees("MF", "x 1, y 0")
	})
}

func TestMapSaysWhenAChildHasTooManyAncestors(t *testing.T) {
	j := start(t, `define transform { x: int, y: int }; define parent: entity
		spawn transform; spawn 8 transform{x: 1} parent(entity(1)); set parent = entity(id(self) - 1)`)
	j.press("2").sees("world x").seesNo("ancestors")
	j.otherClientRuns("spawn transform{x: 1} parent(@9)").sees("only 8 ancestors added")
}

func TestMapShowsAFailureToCountAncestors(t *testing.T) {
	j, conn := spyOn(t, paused(t, fleet))
	conn.refuse("select count(self.parent", "over the budget")
	j.press("2").otherClientRuns("spawn").sees("over the budget")
}

func TestMapPrefersTheWorldPositionThatTheGameComputes(t *testing.T) {
	j := start(t, fleet+"define globalTransform { x: int, y: int }; add globalTransform{x: 10, y: 3} to @flag")
	j.press("2").sees("x 10, y 3")
}

func TestMapOfAnyTwoNumbers(t *testing.T) {
	j := start(t, `define body { mass: float, heat: float }
		spawn @a body{mass: 0.001, heat: -0.002}; spawn body{mass: 0.002, heat: 0.001}; spawn body{mass: NaN, heat: Inf}`)
	j.press("2").sees("No component has an x and a y").
		press("xmass<enter>heat<enter>").sees("•", "⠁", "mass 0.001, heat -0.002").cursorOn("•")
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
