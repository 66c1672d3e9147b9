package inspector

import (
	"testing"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// dungeon is the script of the small world that most tests use.
const dungeon = `
define position { x: int, y: int }
define glyph { char: string = "?", color: string }
define health { hp: int = 10, max: int(1..999) = 10 }
define regenerate { perTurn: int = 1 }
define ai { kind: enum(wander, chase), target: entity?, alert: bool, speed: float = 1.5 }
define bag { items: [string], coins: map(int), note: string? }
define blocks
define resource weather { wind: float = 0.5 }
spawn @hero position{x: 1, y: 1} glyph{char: "@"} health{hp: 30, max: 30} bag{items: ["rope", "key", "rope"]}
spawn @orc position{x: 5, y: 1} glyph{char: "o", color: "green"} health{hp: 3, max: 8} ai{kind: "chase", target: @hero} blocks
spawn @door position{x: 9, y: 3} glyph{char: "+"} health{hp: 12, max: 20} regenerate{perTurn: 2} blocks
spawn @coin position{x: 5, y: 1} glyph{char: "$"}
system heal { set health.hp = min(health.max, health.hp + regenerate.perTurn) }
system drift { set position.y += 1 where ai.alert }
`

// paused returns a paused world in which a script has run.
func paused(tb testing.TB, script string) *world.World {
	tb.Helper()
	w := world.New(world.KeepHistory())
	w.Pause()
	conn := transcript.Open(tb, w, repl.Options{})
	defer conn.Close()
	if _, err := conn.Exec(tb.Context(), repl.Request{Text: script, Script: true}); err != nil {
		tb.Fatal(err)
	}
	return w
}

func pausedRoguelike(tb testing.TB) *world.World {
	tb.Helper()
	w := world.New(world.KeepHistory(), world.Seed(1))
	if err := roguelike.New(w).Populate(true); err != nil {
		tb.Fatal(err)
	}
	w.Pause()
	return w
}
