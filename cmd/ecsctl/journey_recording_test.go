//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestFindingTheKillingBlowInARecording(t *testing.T) {
	s := newSandbox(t)
	game := openConsole(t, s.command("roguelike", "-auto", "-paused", "-seed", "1")).sees("paused")
	tool := openConsole(t, s.command("ecsctl", "attach")).sees("roguelike", "paused")
	tool.press(":").sees("›")
	tool.typed("set @player.health.hp = 4; set @orc.health = {hp: 99, max: 99}", "changed 1 entity")
	tool.typed("break when @player.dead; tick 5000", "breakpoint 1 (when @player.dead) after death")
	tool.typed("save death.ecsrec", "saved death.ecsrec")
	game.press("q")
	if !poll(func() bool { _, err := s.try("roguelike", "count", "--read-only"); return err != nil }) {
		t.Fatal("the game did not quit")
	}

	// At the end the player is dead, and only the orc is on the map.
	const playerOnMap = "@........#"
	replay := openConsole(t, s.command("ecsctl", "death.ecsrec")).sees("death.ecsrec", "paused", "tick 50", "untilTick", "o........#")
	if strings.Contains(replay.text(), playerOnMap) {
		t.Errorf("the dead player is on the map:\n%s", replay.text())
	}
	replay.press(",").sees("PAST tick 49", playerOnMap, "hp         2")
	replay.press(",,,,,,,,,,").sees("PAST tick 39", "hp         4")

	replay.press("$").sees("untilTick")
	replay.press("w").sees("why @player", "combat    health.hp")
	replay.press("jjj\r").sees("PAST in tick 50, after combat", "2 → 0", "{into: @player}", playerOnMap)
}
