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
	j := start(t, dungeon).press("j<enter>").down("speed")
	j.press("+").holds("@orc.ai.speed", "1.6").press("<").sees("set @orc.ai.speed -= 1").on("speed 0.6")
	j.down("max").press("<enter>").sees("Set @orc.health.max", "8", "int(1..999)")
	j.press("0<enter>").sees("Set @orc.health.max", "1..999", "out").holds("@orc.health.max", "8")
	j.press("<backspace>6 * 7<enter>").on("max 42 was 8").sees("› set @orc.health.max = 42 changed 1 entity")
	j.press("<enter><end>0<enter>").on("max 420").press("+>-").on("max 430").sees("set @orc.health.max -= 1")
	j.press("u").on("max 431").press("U").on("max 430")
	j.press("<enter>1; despawn @orc<enter>").sees("unexpected ;").holds("alive(@orc)", "true")
}

func TestEditorsFitTheType(t *testing.T) {
	j := start(t, dungeon).press("j<enter>")
	j.down("kind").press("<enter>").sees("wander", "● chase").press("<up><enter>").sees(`set @orc.ai.kind = "wander"`)
	j.down("target").press("e").on("● @hero").sees("nil", "@door").press("doo<enter>").holds("@orc.ai.target", "@door")
	j.press("x").holds("@orc.ai.target", "nil").press("<enter>@4<enter>").holds("@orc.ai.target", "@coin")
	j.down("alert").sees("space toggle", "a add").seesNo("enter edit").press(" ").holds("@orc.ai.alert", "true").press("<enter>").holds("@orc.ai.alert", "false")
	j.press("+").sees("+: this is not a number").press("x").sees("x: this cannot be nil")
}

func TestTypedTextStaysText(t *testing.T) {
	j, conn := spyOn(t, paused(t, dungeon))
	const text = `"; despawn @orc // 100%`
	j.press("<enter>").down("note").press("<enter>"+text+"<enter>").holds("@hero.bag.note", text).holds("count()", "4")
	for _, req := range conn.requests {
		if strings.Contains(req.Text, "despawn") {
			t.Errorf("a value is in the text of %q", req.Text)
		}
	}
	j.behind(`set @hero.bag.note = "a\tb\n"`).press("<enter>").sees(`"a\tb\n"`).press("<left>c<enter>").holds(`@hero.bag.note == "a\tb\nc"`, "true")
}

func TestEchoedCommandsDoTheSame(t *testing.T) {
	j := start(t, dungeon).press("<enter>").down("items").press("i\"x\"<enter>jjjd").down("coins").press("ia b<enter><enter>j+").
		down("note").press("<enter>é\\<enter>aai<enter>c").press("Nthe twin<enter>Xglyph<enter>1gj  D<enter>")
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
	if replayed := start(t, dungeon).behind(strings.Join(script, "\n")); saved(replayed) != saved(j) {
		t.Errorf("typing\n%s\ngives another world", strings.Join(script, "\n"))
	}
}

func TestListsAndMaps(t *testing.T) {
	j := start(t, dungeon).press("<enter>").down("items").on(`["rope", "key", `)
	j.press("<enter>").sees("3 items", `0 "rope"`, `1 "key"`).press("ilamp<enter>").sees(`set @hero.bag.items += ["lamp"]`)
	j.down("2").press("d").holds("@hero.bag.items", `["rope", "key", "lamp"]`)
	j.press("kd").holds("@hero.bag.items", `["rope", "lamp"]`).press("<enter>torch<enter>").holds("@hero.bag.items[1]", "torch")
	j.press("h").on("▸ items").press(`e["a"]<enter>`).holds("@hero.bag.items", `["a"]`)
	j.down("coins").press("igold<enter>").sees("Set @hero.bag.coins[\"gold\"]").press("9<enter>").sees(`set @hero.bag.coins["gold"] = 9`).press("j+").holds("@hero.bag.coins", "{gold: 10}")
	j.press("igold<enter><enter>").holds("@hero.bag.coins", "{gold: 10}").press("jd").holds("@hero.bag.coins", "{}")
	j.behind("set @hero.bag.items = map(1..120, string(#))").press("g").down("items").press("l").down("… 70 more")
	j.press("<enter>").on(`50 "51"`).down("… 20 more")
}

func TestFollowingReferences(t *testing.T) {
	j := start(t, dungeon).press("j<enter>").down("target").press("<enter>").sees("@hero @1 from @orc")
	j.press("G<enter>").sees("referred to by 1", "@orc ai.target").press("j<enter>").sees("@orc @2 from @hero")
	j.press("<esc>").sees("@hero @1 from @orc").press("<esc>").sees("@orc @2").press("<esc>").on("@2 o orc")
}

func TestComponentsAndEntities(t *testing.T) {
	j := start(t, dungeon).press("<enter>argnt<enter>").sees("perTurn 1", "add regenerate to @hero").sees("regenerate added")
	j.down("regenerate").press("d").holds("has(@hero.regenerate)", "false")
	j.press("X").sees("bag").seesNo("blocks tag").press("bg<enter>").holds("has(@hero.bag)", "false")
	j.press("c").sees("@5 from @hero", "spawn like @hero").press("Ntwin<enter>").holds("@twin.health.hp", "30")
	j.press("Dn").holds("alive(@twin)", "true").press("Dy").sees("@twin @5 is dead", "hp 30").press("a").sees("the entity is dead")
	j.press("n").sees("@6", "a add").seesNo("from @").holds("count()", "5")
}

func TestCopying(t *testing.T) {
	j := start(t, dungeon).press("<enter>").down("items")
	for key, want := range map[string]string{"y": `["rope", "key", "rope"]`, "Y": "@hero.bag.items"} {
		if _, cmd := j.screen.Update(keys(key)[0]); fmt.Sprint(cmd()) != want {
			t.Errorf("%s copies %v, want %s", key, cmd(), want)
		}
	}
}

func TestAnOpenEditIsRefusedWhenItsEntityDies(t *testing.T) {
	j := start(t, dungeon).press("j<enter>").down("hp").press("<enter>5")
	j.behind("despawn @orc; spawn @orc health{hp: 1}").press("5").sees("@2 is dead", "55")
	j.press("<enter>").sees("Set @orc.health.hp", "55", "dead").holds("@orc.health.hp", "1")
}

func TestValuesFromGo(t *testing.T) {
	type sprite struct {
		Frame  int `ecs:",max=3"`
		OnDone func()
	}
	w := world.New()
	sprites := world.Register[sprite](w)
	if err := w.Update(func(tx *world.Tx) error { tx.Spawn(sprites.Of(sprite{Frame: 9})); return nil }); err != nil {
		t.Fatal(err)
	}
	j := attach(t, w, Options{}).press("z4").on("sprite").sees("!", "..3")
	j.down("onDone").press("<enter>").sees("the field is read-only")
	j.press("3e").sees("it is a type in the game's code")
}

func TestReadOnlyKeysSayWhy(t *testing.T) {
	w := paused(t, dungeon)
	j := attach(t, w, Options{Conn: connect(t, w, repl.Options{ReadOnly: true})}).sees("read-only").seesNo("s step")
	j.press("<enter>").down("hp")
	for _, key := range "+eapstbruDB" {
		j.press(string(key)).sees(string(key) + ": the world is read-only")
	}
	j.press("?").sees("(the world is").press("<esc>w").sees("why @hero.health.hp")
}

func TestAFoldedVectorFits(t *testing.T) {
	j := start(t, "define body { at: { x: float, y: float } }\nspawn body{at: {x: 19.199999312, y: -1 / 3}}").sees("at {x: 19.2, y: -0.33}")
	j.press("<enter>jlj").on("x 19.2000").press("<enter>").sees("19.199999312")
}

func TestDeletingATwin(t *testing.T) {
	const third = "<enter>jljjj"
	j := start(t, dungeon+`add bag{items: ["rope", "gem", "axe"]} to @orc`).press("  g" + third + "d")
	j.holds("[@hero.bag.items, @orc.bag.items]", `[["key", "rope"], ["gem", "axe"]]`)

	j = start(t, dungeon).press(third).lagging("d").behind(`set @hero.bag.items = ["a", "b", "c"]`).answer()
	j.holds("@hero.bag.items", `["a", "b", "c"]`).sees("changed 0 entities")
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
	j := attach(t, h.World(), Options{}).press("<enter>").down("text").press("e<end>!<enter>")
	if d.Text != long+"!" {
		t.Errorf("the text is now %d bytes", len(d.Text))
	}
	j.down("pages").on("160 items").press("e<end><left>, 7<enter>").on("161 items")
	j.press("l").down("… 111 more").press("<enter>").down("… 61 more").press("<enter>").down("… 11 more").press("<enter>").on("150 150")
	j.press("+").holds("@1.doc.pages[149:152]", "[149, 151, 151]").on("150 151").press("h")
	j.down("words").press("l").down("… 110 more").press("<enter>").down("… 60 more").press("<enter>").on("100 100")
}

func TestTheOutcomeIsNotCutForTheEcho(t *testing.T) {
	start(t, dungeon).press("<enter>").down("note").press("e"+strings.Repeat("x", 90)+"<enter>").sees("› set @hero.bag.note", "… changed 1 entity")
}

func TestKeepingANameIsNoEdit(t *testing.T) {
	start(t, dungeon).press("N<enter>").seesNo("Name @1").press("u").sees("nothing to undo")
}
