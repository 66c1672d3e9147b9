package bevy_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/bevytest"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// These tests need the real game, whose module oddities has the types.

// saved returns a client of the world file that the save command makes of the game.
func (c client) saved() client {
	c.Helper()
	results, err := c.Exec(c.Context(), repl.Request{Text: "save"})
	if err != nil {
		c.Fatal(err)
	}
	w := world.New()
	if err := save.Load(w, strings.NewReader(results[len(results)-1].(repl.Snapshot).World)); err != nil {
		c.Fatal(err)
	}
	file := client{TB: c.TB, Conn: transcript.Open(c.TB, w, repl.Options{})}
	c.Cleanup(func() { file.Close() })
	return file
}

// withOddities runs a test on the game without the plugin, and on the game with it. Each call of
// connect ends the last client, and attaches a new one that has met no value yet.
func withOddities(t *testing.T, test func(t *testing.T, connect func() client)) {
	starts := map[string]func(testing.TB, string, int) *bevytest.Game{"plain": bevytest.Start, "plugin": bevytest.StartWithPlugin}
	for name, start := range starts {
		t.Run(name, func(t *testing.T) {
			game := start(t, "oddities", quickRate)
			var last client
			test(t, func() client {
				if last.game != nil {
					last.Close()
					last.game.Close()
				}
				last = attach(t, game.Address)
				return last
			})
		})
	}
}

func TestOddValuesBlockNothing(t *testing.T) {
	withOddities(t, func(_ *testing.T, connect func() client) {
		connect().do("select kind", "Plain", "boss")
		connect().do("show @dragon", `"boss"`, "unreadable")
		connect().do("select name(self), digit where true", "unreadable")
		connect().do("for e in entities(true) { show e }", `"boss"`, "Label", "Misc")
		connect().saved().do(`assert @dragon.kind == "boss" && @hero.digit == 1 && count(Digit) == 2 && count() == 7`)

		c := connect()
		c.do(`despawn @hero; undo; assert @hero.kind == "Plain"`)
		c.do(`set @hero.kind = "boss"; assert count(kind == "boss") == 2`)
	})
}

func TestDisablingComponents(t *testing.T) {
	withOddities(t, func(_ *testing.T, connect func() client) {
		c := connect()
		c.do("assert count(Health) == 2 && count(Asleep) == 1; set @sleeper.health.hp += 1")
		c.do("add Frozen to @hero; assert count(Health) == 2")
		c.do("add Frozen Disabled to @sleeper")
		c.saved().do("assert count() == 7 && sum(health.hp) == 7")
	})
}

func TestRenamedTypes(t *testing.T) {
	withOddities(t, func(t *testing.T, connect func() client) {
		c := connect()
		c.do("set @hero.mana.n += 1; assert sum(mana.n) == 13 && @dragon.fury == 4")
		if out := c.do("components"); strings.Count(out, "Mana") != 1 || strings.Contains(out, "Rage") {
			t.Errorf("a renamed type is listed twice:\n%s", out)
		}
	})
}

func TestWritingOddTypes(t *testing.T) {
	withOddities(t, func(_ *testing.T, connect func() client) {
		connect().do("set @skips.skips.n = 2; add Skips{n: 3} Braces Spare to @hero; spawn like @braces")
		connect().do("assert sum(skips.n) == 5 && count(Braces) == 3 && count(Spare) == 1")
	})
}
