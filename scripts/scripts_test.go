package scripts_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/scripts"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

func emptyWorld(*testing.T) *world.World { return world.New() }

// runningGame returns a roguelike world that has its systems.
func runningGame(t *testing.T) *world.World {
	w := world.New()
	if err := roguelike.New(w).Populate(false); err != nil {
		t.Fatal(err)
	}
	return w
}

// savedGame returns a roguelike world that was loaded from a file, and so has no systems.
func savedGame(t *testing.T) *world.World {
	var file strings.Builder
	w := world.New()
	if err := save.Write(&file, runningGame(t)); err != nil {
		t.Fatal(err)
	}
	if err := save.Load(w, strings.NewReader(file.String())); err != nil {
		t.Fatal(err)
	}
	return w
}

// A scriptCheck says how to test one script.
type scriptCheck struct {
	newWorld func(*testing.T) *world.World
	// runs is how many times the script is run. A second run shows that it is safe to repeat.
	runs int
	// before holds commands that prepare the world.
	before string
	// after holds commands that assert what the script did.
	after string
}

// checks maps the file name of each script to its test.
var checks = map[string]scriptCheck{
	"dungeon.ecs": {newWorld: emptyWorld, runs: 1, after: `
		assert count(room) == 4 && count(glyph.char == "+" && health) == 3
		assert map(entities(ai), .health.hp) == [7, 10, 10, 13, 13, 13]
		assert !ai || inside.room.x < position.x < inside.room.x + inside.room.width
		assert count(blocks && !ai && !player) == 2 * (sum(room.width) + 1) + 5 * 5
		undo
		assert count() == 0`},
	"regrowing-door.ecs": {newWorld: runningGame, runs: 2, after: `
		let first = @door
		tick 60
		assert @door.health.hp > 12 && count(root) == 1
		set @door.health.hp = 0
		spawn @boulder position(@door.position) blocks
		tick 300
		assert !alive(@door), "it grew into the boulder"
		despawn @boulder
		tick 240
		assert @door != first && @door.position == {x: 14, y: 3} && @door.health.hp == 1
		tick 300
		assert @door.health.hp == 20 && count(glyph.char == "+") == 1`},
	"poison.ecs": {newWorld: runningGame, runs: 2, after: `
		assert entities(venom) == [@bat1, @bat2, @bat3, @bat4]
		add bump{into: @player} to @bat1
		tick
		assert entities(poison) == [@player] && @player.health.hp == 29
		add poison{damage: 9} to @orc
		tick 120
		assert @player.health.hp == 26 && count(poison) == 0 && !alive(@orc)`},
	"boids.ecs": {newWorld: emptyWorld, runs: 1, after: `
		fn agreement() = avg(dot(normalize(velocity), normalize(avg(velocity where near(12)))) where velocity)
		let before = agreement()
		tick 120
		assert before < 0.3 && agreement() > 0.8
		assert 0 <= position.x < rules.size && abs(length(velocity) - rules.speed) < 1e-9`},
	"fire.ecs": {newWorld: emptyWorld, runs: 1, after: `
		assert count(burning) == 1
		tick 400
		assert count(burning) == 0 && count(glyph.char == ".") > count(fuel)`},
	"monsters.ecs": {newWorld: savedGame, runs: 2, after: `
		assert @orc.health == {hp: 7, max: 7} && @troll.attack.damage == 6 && @bat1.attack.damage > 0`},
	"balance.ecs": {newWorld: savedGame, runs: 2, before: "set @troll.health.hp = 10", after: `
		assert @troll.health == {hp: 8, max: 15} && @troll.attack.damage == 4
		assert @orc.health.max == 8 && @door.health.max == 20 && @player.attack.damage == 5`},
}

func TestScripts(t *testing.T) {
	files, _ := fs.Glob(scripts.FS, "*")
	if len(files) != len(checks) {
		t.Fatalf("there are %d checks for %v", len(checks), files)
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			text, err := scripts.FS.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			shell := &repl.Shell{Conn: transcript.Open(t, check.newWorld(t), repl.Options{})}
			defer shell.Conn.Close()
			logResult := func(r repl.Result) { t.Log(render.Text(r)) }
			run := func(name, text string) {
				if err := shell.RunScript(t.Context(), name, text, logResult); err != nil {
					t.Fatal(render.Error(err))
				}
			}
			run("before", check.before)
			for range check.runs {
				run(name, string(text))
			}
			run("after", check.after)
		})
	}
}
