//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"
)

// typed runs a command at the inspector's prompt, and waits for its answer.
func (c *console) typed(command string, answer ...string) {
	c.press(command + "\r").sees(answer...)
}

func TestWatchingAScriptWithoutAGame(t *testing.T) {
	s := newSandbox(t)
	script := "define lamp; ensure @lantern lamp"
	if err := os.WriteFile(filepath.Join(s.dir, "lamp.ecs"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	openConsole(t, s.command("ecsctl", "attach", "--watch", "lamp.ecs")).sees("empty world", "watching lamp.ecs", "lantern")

	demo := openConsole(t, s.command("ecsctl", "demo", "--watch", "lamp.ecs"))
	demo.sees("demo:roguelike 0.2×", "running", "watching lamp.ecs", "19 entities", "1/4 Find")
}

func TestEditingALiveGame(t *testing.T) {
	s := newSandbox(t)
	game := openConsole(t, s.command("roguelike")).sees("your turn", "door 12/20")
	tool := openConsole(t, s.command("ecsctl", "attach")).sees("roguelike", "running")
	tool.press("p").sees("paused")
	game.sees("paused")

	tool.press("/health.hp == 12 && health.max == 20\r").sees("@door  @2", "1 of 1 ")
	tool.press(":").sees("›")
	tool.typed("add regenerate{perTurn: 2} to @door", "changed 1 entity")
	tool.typed("step regenerate", "12 -> 14")
	game.sees("door 14/20")

	tool.typed("define rot { rate: int = 5 }", "defined rot")
	tool.typed("add rot to @door; system decay { set health.hp -= rot.rate }", "defined system decay")
	tool.typed("step decay", "14 -> 9")
	game.sees("door 9/20")

	tool.typed("set @door.health.max = 77")
	game.sees("door 9/77")
	tool.typed("undo", "undid set @door.health.max = 77")
	game.sees("door 9/20")

	tool.typed("save bug.json", "saved bug.json")
	game.press("q")
	s.await("bug.json", "assert @door.health.hp == 9")
	s.expect("bug.json", "select name(self), health, rot.rate where regenerate && rot", "door", "{hp: 9, max: 20}")
	if !poll(func() bool { _, err := s.try("roguelike", "count", "--read-only"); return err != nil }) {
		t.Fatal("the game did not quit")
	}

	// The inspector finds the new game by itself.
	game = openConsole(t, s.command("roguelike", "-load", "bug.json", "-paused")).sees("paused", "door 9/20")
	tool.sees("attached again")
	tool.typed("step regenerate", "9 -> 11")
	game.sees("paused", "door 11/20")
	tool.typed("step", "energy in tick")
	tool.typed("step decay", "11 -> 6")
	game.sees("paused", "door 6/20")
}
