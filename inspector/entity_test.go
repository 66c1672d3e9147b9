package inspector

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

func TestEditingNumbers(t *testing.T) {
	j := start(t, dungeon).press("j<enter>").moveDownTo("speed")
	j.press("+").worldHas("@orc.ai.speed", "1.6").press("<").sees("set @orc.ai.speed -= 1").cursorOn("speed 0.6")
	j.moveDownTo("max").press("<enter>").sees("Set @orc.health.max", "8", "int(1..999)")
	j.press("0<enter>").sees("Set @orc.health.max", "1..999", "out").worldHas("@orc.health.max", "8")
	j.press("<backspace>6 * 7<enter>").cursorOn("max 42 was 8").sees("› set @orc.health.max = 42 changed 1 entity")
	j.press("<enter><end>0<enter>").cursorOn("max 420").
		press("+>-").cursorOn("max 430").sees("set @orc.health.max -= 1")
	j.press("u").cursorOn("max 431").press("U").cursorOn("max 430")
	j.press("<enter>1; despawn @orc<enter>").sees("unexpected ;").worldHas("alive(@orc)", "true")
}

func TestEditorsFitTheType(t *testing.T) {
	j := start(t, dungeon).press("j<enter>")
	j.moveDownTo("kind").
		press("<enter>").sees("wander", "● chase").
		press("<up><enter>").sees(`set @orc.ai.kind = "wander"`)
	j.moveDownTo("target").
		press("e").cursorOn("● @hero").sees("nil", "@door").
		press("doo<enter>").worldHas("@orc.ai.target", "@door")
	j.press("x").worldHas("@orc.ai.target", "nil").press("<enter>@4<enter>").worldHas("@orc.ai.target", "@coin")
	j.moveDownTo("alert").sees("enter edit", "space toggle").
		press(" ").worldHas("@orc.ai.alert", "true").
		press("<enter>").sees("● true", "false").worldHas("@orc.ai.alert", "true").
		press("<down><enter>").worldHas("@orc.ai.alert", "false")
	j.press("+").sees("+: this is not a number").press("x").sees("x: this cannot be nil")
}

func TestTypedTextStaysText(t *testing.T) {
	j, conn := spyOn(t, paused(t, dungeon))
	const text = `"; despawn @orc // 100%`
	j.press("<enter>").moveDownTo("note").
		press("<enter>"+text+"<enter>").worldHas("@hero.bag.note", text).worldHas("count()", "4")
	for _, req := range conn.requests {
		if strings.Contains(req.Text, "despawn") {
			t.Errorf("a value is in the text of %q", req.Text)
		}
	}
	j.otherClientRuns(`set @hero.bag.note = "a\tb\n"`).
		press("<enter>").sees(`"a\tb\n"`).
		press("<left>c<enter>").worldHas(`@hero.bag.note == "a\tb\nc"`, "true")
}

func TestEchoedCommandsDoTheSame(t *testing.T) {
	j := start(t, dungeon).
		press("<enter>").moveDownTo("items").
		press("i\"x\"<enter>jjjd").moveDownTo("coins").
		press("ia b<enter><enter>j+").
		moveDownTo("note").press("<enter>é\\<enter>aai<enter>c").press("Nthe twin<enter>Xglyph<enter>1gj  D<enter>")
	var script []string
	for _, line := range j.screen.log.lines {
		if command, ok := strings.CutPrefix(line.String(), "› "); ok {
			script = append(script, command)
		}
	}
	if len(script) != 10 {
		t.Fatalf("%d commands were echoed, want 10: %q", len(script), script)
	}
	saved := func(j *journey) string {
		results, err := j.other.Exec(t.Context(), repl.Request{Text: "save"})
		if err != nil {
			t.Fatal(err)
		}
		return results[0].(repl.Snapshot).World
	}
	if replayed := start(t, dungeon).otherClientRuns(strings.Join(script, "\n")); saved(replayed) != saved(j) {
		t.Errorf("typing\n%s\ngives another world", strings.Join(script, "\n"))
	}
}

func TestListsAndMaps(t *testing.T) {
	j := start(t, dungeon).press("<enter>").moveDownTo("items").cursorOn(`["rope", "key", `)
	j.press("<enter>").sees("3 items", `0 "rope"`, `1 "key"`).
		press("ilamp<enter>").sees(`set @hero.bag.items += ["lamp"]`)
	j.moveDownTo("2").press("d").worldHas("@hero.bag.items", `["rope", "key", "lamp"]`)
	j.press("kd").worldHas("@hero.bag.items", `["rope", "lamp"]`).
		press("<enter>torch<enter>").worldHas("@hero.bag.items[1]", "torch")
	j.press("h").cursorOn("▸ items").press(`e["a"]<enter>`).worldHas("@hero.bag.items", `["a"]`)
	j.moveDownTo("coins").
		press("igold<enter>").sees("Set @hero.bag.coins[\"gold\"]").
		press("9<enter>").sees(`set @hero.bag.coins["gold"] = 9`).
		press("j+").worldHas("@hero.bag.coins", "{gold: 10}")
	j.press("igold<enter><enter>").worldHas("@hero.bag.coins", "{gold: 10}").
		press("jd").worldHas("@hero.bag.coins", "{}")
	j.otherClientRuns("set @hero.bag.items = map(1..120, string(#))").
		press("g").moveDownTo("items").
		press("l").moveDownTo("… 70 more")
	j.press("<enter>").cursorOn(`50 "51"`).moveDownTo("… 20 more")
}

func TestFollowingReferences(t *testing.T) {
	j := start(t, dungeon).press("j<enter>").moveDownTo("target").press("<enter>").sees("@hero @1 from @orc")
	j.press("G<enter>").sees("referred to by 1", "@orc ai.target").press("j<enter>").sees("@orc @2 from @hero")
	j.press("<esc>").sees("@hero @1 from @orc").press("<esc>").sees("@orc @2").press("<esc>").cursorOn("@2 o orc")
}

func TestComponentsAndEntities(t *testing.T) {
	j := start(t, dungeon).
		press("<enter>argnt<enter>").sees("perTurn 1", "add regenerate to @hero").sees("regenerate added")
	j.moveDownTo("regenerate").press("d").worldHas("has(@hero.regenerate)", "false")
	j.press("X").sees("bag").seesNo("blocks tag").press("bg<enter>").worldHas("has(@hero.bag)", "false")
	j.press("c").sees("@5 from @hero", "spawn like @hero").press("Ntwin<enter>").worldHas("@twin.health.hp", "30")
	j.press("Dn").worldHas("alive(@twin)", "true").
		press("Dy").sees("@twin @5 is dead", "hp 30").
		press("a").sees("the entity is dead")
	j.press("n").sees("@6", "a add").seesNo("from @").worldHas("count()", "5")
}

func TestCopying(t *testing.T) {
	j := start(t, dungeon).press("<enter>").moveDownTo("items")
	for key, want := range map[string]string{"y": `["rope", "key", "rope"]`, "Y": "@hero.bag.items"} {
		if _, cmd := j.screen.Update(parseKeys(key)[0]); fmt.Sprint(cmd()) != want {
			t.Errorf("%s copies %v, want %s", key, cmd(), want)
		}
	}
}

func TestAnOpenEditIsRefusedWhenItsEntityDies(t *testing.T) {
	j := start(t, dungeon).press("j<enter>").moveDownTo("hp").press("<enter>5")
	j.otherClientRuns("despawn @orc; spawn @orc health{hp: 1}").press("5").sees("@2 is dead", "55")
	j.press("<enter>").sees("Set @orc.health.hp", "55", "dead").worldHas("@orc.health.hp", "1")
}

func TestValuesFromGo(t *testing.T) {
	type sprite struct {
		Frame  int `ecs:",max=3"`
		OnDone func()
	}
	w := world.New()
	sprites := world.Register[sprite](w)
	spawn := func(tx *world.Tx) error {
		tx.Spawn(sprites.Of(sprite{Frame: 9}))
		return nil
	}
	if err := w.Update(spawn); err != nil {
		t.Fatal(err)
	}
	j := attach(t, w, Options{}).press("z4").cursorOn("sprite").sees("!", "..3")
	j.moveDownTo("onDone").press("<enter>").sees("the field is read-only")
	j.press("3e").sees("it is a type in the game's code")
}

func TestReadOnlyKeysSayWhy(t *testing.T) {
	w := paused(t, dungeon)
	j := attach(t, w, Options{Conn: connect(t, w, repl.Options{ReadOnly: true})}).sees("read-only").seesNo("s step")
	j.press("<enter>").moveDownTo("hp")
	for _, key := range "+eapstbruDB" {
		j.press(string(key)).sees(string(key) + ": the world is read-only")
	}
	j.press("?").sees("(the world is").press("<esc>w").sees("why @hero.health.hp")
}

func TestAFoldedVectorFits(t *testing.T) {
	j := start(t, "define body { at: { x: float, y: float } }\nspawn body{at: {x: 19.199999312, y: -1 / 3}}").
		sees("at {x: 19.2, y: -0.33}")
	j.press("<enter>jlj").cursorOn("x 19.2000").press("<enter>").sees("19.199999312")
}

func TestDeletingATwin(t *testing.T) {
	const third = "<enter>jljjj"
	j := start(t, dungeon+`add bag{items: ["rope", "gem", "axe"]} to @orc`).press("  g" + third + "d")
	j.worldHas("[@hero.bag.items, @orc.bag.items]", `[["key", "rope"], ["gem", "axe"]]`)

	j = start(t, dungeon).press(third).pressBeforeReplies("d").otherClientRuns(`set @hero.bag.items = ["a", "b", "c"]`).deliverReplies()
	j.worldHas("@hero.bag.items", `["a", "b", "c"]`).sees("changed 0 entities")
}

func TestValuesThatAGameCutsShort(t *testing.T) {
	type doc struct {
		Text  string
		Pages []int
		Words map[int]int
	}
	type entity struct {
		ID  int
		Doc *doc
	}
	long := strings.Repeat("ab", 1001)
	d := &doc{long, make([]int, 160), map[int]int{}}
	for i := range d.Pages {
		d.Pages[i], d.Words[i] = i, i
	}
	all := []*entity{{1, d}}
	h := host.Structs[entity, int]{Entities: func() []*entity { return all }, ID: func(e *entity) int { return e.ID }}.Host(host.Lock(new(sync.Mutex)))
	j := attach(t, h.World(), Options{}).press("<enter>").moveDownTo("text").press("e<end>!<enter>")
	if d.Text != long+"!" {
		t.Errorf("the text is now %d bytes", len(d.Text))
	}
	j.moveDownTo("pages").cursorOn("160 items").press("e<end><left>, 7<enter>").cursorOn("161 items")
	j.press("l").moveDownTo("… 111 more").
		press("<enter>").moveDownTo("… 61 more").
		press("<enter>").moveDownTo("… 11 more").
		press("<enter>").cursorOn("150 150")
	j.press("+").worldHas("@1.doc.pages[149:152]", "[149, 151, 151]").cursorOn("150 151").press("h")
	j.moveDownTo("words").
		press("l").moveDownTo("… 110 more").
		press("<enter>").moveDownTo("… 60 more").
		press("<enter>").cursorOn("100 100")
}

func TestTheOutcomeIsNotCutForTheEcho(t *testing.T) {
	start(t, dungeon).
		press("<enter>").moveDownTo("note").
		press("e"+strings.Repeat("x", 90)+"<enter>").sees("› set @hero.bag.note", "… changed 1 entity")
}

func TestKeepingANameIsNoEdit(t *testing.T) {
	start(t, dungeon).press("N<enter>").seesNo("Name @1").press("u").sees("nothing to undo")
}
