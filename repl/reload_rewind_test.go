package repl_test

import (
	"fmt"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
)

func TestRewindPassesADefaultThatAWatchedScriptChanged(t *testing.T) {
	_, conn := openExample(t, repl.Options{})
	reload := func(points int) {
		text := fmt.Sprintf("define mana { points: int = %d }", points)
		mustSend(t, conn, repl.Request{Text: text, File: "rules.ecs", Script: true, Reload: true})
	}
	reload(1)
	mustType(t, conn, "tick 300")
	reload(2)
	mustType(t, conn, "rewind 300; add mana to @hero")
	wantText(t, mustType(t, conn, "print [tick, @door.health.hp, @hero.mana.points]"), "[0, 12, 2]")
}
