package bevy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

const sceneEdits = `
set health.hp += 5 where Enemy
set @hero.transform.translation.y = -0.25, @orc.velocity.z = 1e-7, @sword.cooldown.duration.secs = 9
set @hero.bag.items = ["lamp", "a \"key\"\n\u0001é"], @hero.bag.prices = {lamp: 2}, @hero.bag.mark = "'"
set @hero.bag.weapon.edge = nil
set @hero.quest = {Guard: @sword}, @orc.quest = {Gather: {item: "ore", count: 1}}
set @gem.plan.steps[0].goal = "wait", rules.gravity.x = 3, rules.waves = [5]
remove Enemy from @orc
add Health{hp: 2, max: 4} to @gem
spawn @imp Enemy Transform Quest({Visit: {_0: 3, _1: 4}}) ChildOf(@hero)
add ChildOf(@orc) to @gem
name @sword "old sword"
despawn @bat
`

var entityID = regexp.MustCompile(`@\d+v\d+`)

// contents returns the entities and the resource that a scene holds, without their ids.
func (c client) contents() string {
	c.Helper()
	out := c.do(`print rules; for e in sortBy(entities(true), name(#)) { show e }`)
	return entityID.ReplaceAllString(out, "")
}

// The real game writes a scene. One script then edits both the running game and the scene, and a new game
// that loads the scene must equal the first.
func TestGameLoadsEditedScene(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.scn.ron")
	t.Setenv("GAME_SCENE", path)
	first := attach(t, bevytest.Start(t, "scenes", quickRate).Address)
	before := first.contents()

	w := world.New()
	if err := save.LoadFile(w, path); err != nil {
		t.Fatal(err)
	}
	file := client{TB: t, Conn: transcript.Open(t, w, repl.Options{})}
	defer file.Close()
	const ids = "select self, id(self) where true"
	if live, stored := first.do(ids), file.do(ids); live != stored {
		t.Errorf("the game has\n%s\nand its scene has\n%s", live, stored)
	}

	first.do(sceneEdits)
	shell := &repl.Shell{Conn: file.Conn, SavePath: path}
	if err := shell.Run(t.Context(), sceneEdits+"save", func(repl.Result) {}); err != nil {
		t.Fatal(err)
	}

	second := attach(t, bevytest.Start(t, "scenes", quickRate).Address)
	if got, want := second.contents(), first.contents(); got != want || got == before {
		text, _ := os.ReadFile(path)
		t.Errorf("the game loaded\n%s\nwant\n%s\nfrom\n%s", got, want, text)
	}
	second.do(`despawn @hero; assert count() == 2`) // The game knows the children that it has loaded.
}
