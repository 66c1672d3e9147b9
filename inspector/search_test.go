package inspector

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// hoard adds a list of 80 items to the dungeon's hero, which is more than the entity pane unfolds at once.
const hoard = dungeon + `set @hero.bag.items = map(1..80, "gem" + string(#))
	set @hero.bag.coins = {gold: 3, silver: 30}`

func TestSearchingTheFieldsOfAnEntity(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(hoard).press("<enter>/").sees("/ a field or a value")
		j.press("GOLD").sees("▾ bag", "▾ coins", "gold 3").seesNo("silver").seesNo("▾ position").cursorOn("gold 3")
		j.press("<enter>+").worldHas("@hero.bag.coins.gold", "4")
		j.press("h").sees("the search keeps this unfolded")
		j.press("<esc>").sees("silver", "▾ position").cursorOn("gold 4")

		j.press("/gem77").sees("▾ items", `76 "gem77"`).press("<esc>").cursorOn(`76 "gem77"`)
		j.press("/ruby").sees("No field matches.").press("<esc>")
		j.press("/30")
		if got := j.onBackground(ui.Matched); got != "30 silver hp max" {
			t.Errorf("the matches after the cursor are %q:\n%s", got, j.text())
		}
		j.press("<esc>/health.h<enter>").cursorOn("hp 30").seesNo("max ")
		j.press("1j").sees("@orc @2", "/ health.h", "hp 3").seesNo("max ")
	})
}

// family has a tree of four levels, an entity outside it, and a cycle.
const family = `define node { parent: entity }; define shiny
	spawn @ring node shiny; spawn @root node; spawn @arm node{parent: @root}; spawn @leg node{parent: @root}
	spawn @hand node{parent: @arm}; set @ring.node.parent = @hand; spawn @lone shiny
	spawn @yin node; spawn @yang node{parent: @yin}; set @yin.node.parent = @yang
`

func TestAFilteredTreeKeepsTheAncestorsOfItsMatches(t *testing.T) {
	atBothSizes(t, func(t *testing.T, open func(string) *journey) {
		j := open(family).press("T<enter>/shiny<enter>")
		j.sees("@2 ▾ root", "@3 ▾ arm", "@5 ▾ hand", "› @1 ring", "› @6 lone", "4 of 5").seesNo("leg").cursorOn("ring")
		j.press("h").cursorOn("hand").press("*").sees("2 marked").press("<esc>")
		j.otherClientRuns("add shiny to @yang").sees("lone", "@7 ▾ yin", "› @8 yang", "of 7")
		j.otherClientRuns("spawn 100 shiny node{parent: @leg}").press("G").cursorOn("yang").sees("108 of 108")
		j.otherClientRuns("spawn 1000 shiny").sees("too many for a tree", "of 1,103")
		j.press("<esc>").sees("▸ root")
	})
}

func TestAFilteredTreeShowsALongCycle(t *testing.T) {
	j := start(t, `define node { parent: entity }; spawn 40 node
		set node.parent = entity(id(self) % 40 + 1)`)
	j.press("T<enter>/node<enter>").sees("› @1 ", "› @40 ", "1 of 40")
}

func TestAFieldSearchSaysWhenItMissedPartOfAValue(t *testing.T) {
	j, conn := spyOn(t, paused(t, hoard))
	j.press("<enter>/ruby").sees("No field matches.").seesNo("searched in part")

	conn.replied = func(_ repl.Request, results []repl.Result) {
		for _, result := range results {
			entity, _ := result.(repl.Entity)
			for i, c := range entity.Components {
				if c.Name == "bag" {
					items := []any{"gem1", value.More(79)}
					entity.Components[i].Value = &schema.Object{Keys: []any{"items"}, Values: []any{items}}
				}
			}
		}
	}
	j.otherClientRuns("set @hero.health.hp = 1").sees("No match so far.", "searched in part")
	j.press("<esc>").seesNo("searched in part").press("/gem").sees(`"gem1"`, "searched in part")
}
