package bevy_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
)

// These tests need the real game. Each fails if the game panics.

// attachToHazards returns a client of the game hazards, which is paused between two frames.
func attachToHazards(t *testing.T) client {
	t.Helper()
	c := attach(t, bevytest.StartWithPlugin(t, "hazards", usualRate).Address)
	c.do("tick")
	return c
}

func TestPluginRefusesToDisableBevysSystems(t *testing.T) {
	t.Parallel()
	c := attach(t, bevytest.StartWithPlugin(t, "gauges", usualRate).Address)
	c.fails("disable measure, time_system", "time_system is one of the engine's own systems")
	c.do("pause; let before = Gauges.real_seconds; tick 5; assert Gauges.real_seconds > before")
}

func TestPluginSurvivesEditsWithinAFrame(t *testing.T) {
	t.Parallel()
	const stop = "break before celebrate; resume; wait 60s; drop break all; "
	t.Run("a queued command loses its entity", func(t *testing.T) {
		attachToHazards(t).do(stop+"despawn @orc; tick 2", "the game went on: command")
	})

	t.Run("a queued closure panics", func(t *testing.T) {
		game := bevytest.StartWithPlugin(t, "hazards", usualRate)
		attach(t, game.Address).do(stop+"despawn @lamp; tick 2", "the game went on: command")
		if output := game.Kill(); !strings.Contains(output, "panicked") {
			t.Errorf("the game wrote:\n%s", output)
		}
	})

	t.Run("a system loses its resource", func(t *testing.T) {
		address := bevytest.StartWithPlugin(t, "hazards", usualRate).Address
		c := attach(t, address)
		c.do(stop)
		post(t, address, "world.remove_resources", `{"resource": "game::Victory"}`)
		c.do("tick 2", "the game went on: system game::hazards::celebrate")
	})

	t.Run("by another client, after the first has left", func(t *testing.T) {
		game := bevytest.StartWithPlugin(t, "hazards", usualRate)
		first := attach(t, game.Address)
		first.do(stop)
		second := attach(t, game.Address)
		second.do("despawn @orc; let before = @lamp.Glow.frames")
		first.Close()
		first.game.Close()
		eventually(t, func() bool { return second.do("print @lamp.Glow.frames > before") == "true" })
	})
}

func TestPluginLeavesLaterErrorsToTheGame(t *testing.T) {
	t.Parallel()
	game := bevytest.StartWithPlugin(t, "hazards", usualRate)
	c := attach(t, game.Address)
	c.do("break before celebrate; resume; wait 60s; drop break all; set Doomed = true; tick", "the game is doomed")
	_, _ = c.try("tick") // The game ends in this frame.
	if output := game.AwaitCrash(); !strings.Contains(output, "the game is doomed") {
		t.Errorf("the game wrote:\n%s", output)
	}
}

func TestPluginDoesNotBlameASystemForAnEarlierWrite(t *testing.T) {
	t.Parallel()
	c := attachToHazards(t)
	if out := c.do("tick 2; step innocent; why @lamp.Glow.frames", "the game"); strings.Count(out, "innocent") > 1 {
		t.Errorf("innocent is blamed:\n%s", out)
	}
}

func TestPluginReadsWritesThatBypassChangeDetection(t *testing.T) {
	t.Parallel()
	c := attachToHazards(t)
	c.do("disable innocent; let before = @lamp.Glow.frames; tick 2; assert @lamp.Glow.frames == before + 2")
	c.do("tick; set @lamp.Glow.color = 1; tick; assert @lamp.Glow.frames == before + 4")
}

func TestPluginNamesTheSystemsThatItMisses(t *testing.T) {
	t.Parallel()
	c := attach(t, bevytest.StartWithPlugin(t, "hazards", usualRate).Address)
	c.matches("tick; systems", `(?m)not listed, stepped or traced: added_late$`)
	c.do("step added_in_cleanup")
}

func TestPluginSaysWhyBevySkipsASystem(t *testing.T) {
	t.Parallel()
	attachToHazards(t).fails("step needs_spark", "needs_spark cannot run now: Bevy skips it")
}

func TestAValueThatBevyCannotBuildIsRefused(t *testing.T) {
	t.Parallel()
	attach(t, bevytest.Start(t, "hazards", usualRate).Address).fails("add Sealed to @orc", "would panic")
}
