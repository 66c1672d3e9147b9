package inspector

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

func TestSchemaLeadsToEntitiesAndResources(t *testing.T) {
	j := start(t, dungeon).press("3").sees("blocks 2 tag", "health 3 hp: int = 10", "weather resource")
	j.moveDownTo("blocks").press("<enter>").sees("/ blocks", "orc", "door", "1 of 2")
	j.press("3G<enter>").sees("weather resource", "wind 0.5").
		press("j>").worldHas("weather.wind", "1.5").
		press("<esc>").cursorOn("weather")
}

func TestDefiningByForm(t *testing.T) {
	j := start(t, "").sees("There are no entities yet").press("3").sees("Nothing is defined yet")
	j.press("n<enter>").sees("it needs a name").press("mana<tab>points<enter>").sees("points: it needs a type")
	j.press("<tab>int }; spawn<enter>").sees("unexpected }").
		press("<ctrl+u>int(0..100)<tab>5 * 10<tab>school<tab>enum(fire, ice)<enter>")
	j.sees("› define mana { points: int(0..100) = 50, school: enum(fire")
	j.press("nmana<enter>").sees("mana is defined already").press("<esc>")
	j.press("nflying<enter>").sees("flying 0 tag")
	j.press(`nlabel<tab><tab>string<tab>"x"<enter>`).sees(`define label: string = "x"`)
	j.press("Nclock<tab>hour<tab>int<enter>").worldHas("clock.hour", "0")
	j.otherClientRuns("spawn @it mana label").worldHas("@it.mana", `{points: 50, school: "fire"}`).
		worldHas("@it.label", "x")
}

func TestChangingByForm(t *testing.T) {
	j := start(t, dungeon).
		press("3").moveDownTo("glyph").
		press("e").sees("Change glyph", `char string "?"`, "color string")
	j.press("<ctrl+u>symbol<enter>").worldHas("@orc.glyph", `{symbol: "o", color: "green"}`)
	j.press("e<down><ctrl+x><enter>").sees("data would be lost", "ctrl+f").seesNo("with from").
		worldHas("@orc.glyph.color", "green")
	j.press("<ctrl+f>").worldHas("@orc.glyph", `{symbol: "o"}`)
	j.press("Rlook<enter>").worldHas("@orc.look.symbol", "o")
	j.press("g").moveDownTo("look").
		press("d").sees("Drop look, and its data in 4 entities?").
		press("y").worldHas("defined(look)", "false")
}

func TestTheFormNamesTheFirstFault(t *testing.T) {
	j := start(t, "").press("3nmana<tab>x<tab>intX<tab>bool<enter>").sees("x: unknown type intX")
	j.press("<shift+tab><backspace><enter>").sees("x: unknown name bool")
	j.press("<shift+tab><ctrl+u>force<enter><ctrl+f>").sees("nothing has been refused")
}

func TestSchemaHidesUnusedEngineTypes(t *testing.T) {
	w := paused(t, "define mine")
	defineBuiltins := func(tx *journal.Tx) error {
		for _, name := range []string{"Bloom", "Camera"} {
			l := column.NewLayout(&schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}})
			l.Builtin = true
			if err := tx.Define(l); err != nil {
				return err
			}
		}
		return nil
	}
	c := (*core.World)(w)
	if err := c.Do(t.Context(), func() error { return c.Load(t.Context(), defineBuiltins) }); err != nil {
		t.Fatal(err)
	}

	j := attach(t, w, Options{}).otherClientRuns("spawn Camera")
	j.press("3").sees("Camera 1 tag", "mine 0 tag", "a shows 1 engine type").seesNo("Bloom")
	j.press("a").sees("Bloom 0 tag").press("a").seesNo("Bloom")
}
