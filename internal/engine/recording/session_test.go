package recording_test

import (
	"regexp"
	"testing"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
)

func TestConformance(t *testing.T) {
	file := encode(t, play(t, standardGame, "tick 200"))
	enginetest.Run(t, func(t *testing.T) engine.Session {
		session, err := open(t, file)
		must(t, err)
		return session
	})
}

func TestAReplayStopsAtTheEnd(t *testing.T) {
	c := attach(t, encode(t, play(t, standardGame, "tick 20")))
	c.Exec("resume; wait 20s")
	c.Assert("@a.position.x == 20")
	c.Fails("step", engine.ErrEnded.Error())
	c.Exec("back; step")
	c.Assert("@a.health.hp == 30")
}

func TestNothingCanBeChanged(t *testing.T) {
	c := attachAtEnd(t, encode(t, play(t, standardGame, "tick 3")))
	for _, command := range []string{
		"set @a.health.hp = 1", "spawn", "despawn @a", "name @a z", "define poison", "drop component position force",
		"rename health to life", "seed 4", "fn unit() = 1", "system extra { print 1 }", "drop system heal", "rate 5",
	} {
		c.Fails(command, "a recording")
	}
	c.Assert("@a.health.hp == 13")
}

func TestEveryTickIsReachedWithinTheHistoryLimit(t *testing.T) {
	// The text takes several gzip members, so reading has to restart at each of them.
	c := attach(t, encode(t, play(t, standardGame+"; spawn 200 position", "tick 300")))
	const limit = 64 << 10
	history := c.Driver.World().History()
	history.SetLimit(limit)
	must(t, c.Driver.SeekEnd(t.Context()))
	if from := c.Status().HistoryFrom; from < 200 {
		t.Fatalf("history holds the ticks from %d, so the limit is not tested", from)
	}

	for _, tick := range []int{299, 150, 149, 0, 300, 1, 220} {
		c.Exec("rewind to %d", tick)
		c.Assert("tick == %d and count(position.x == tick) == 202 and @a.health.hp == 10 + tick", tick)
		if used, _ := history.Size(); used > limit {
			t.Errorf("at tick %d, history takes %d bytes", tick, used)
		}
	}
	c.Exec("back 201")
	c.Assert("@a.position.x == 120 and @a.health.hp == 129")
	c.Exec("rewind 100")
	c.Assert("tick == 20 and @a.position.x == 20")
	c.Fails("rewind to 301", "the recording holds ticks 0 to 300")
	c.Fails("back 41", "the recording holds only 40 system runs")
	c.Assert("tick == 20")
}

func TestGoingBackCrossesDefinitions(t *testing.T) {
	c := attachAtEnd(t, encode(t, play(t, standardGame, "tick; drop system move; rename position to place; define health { hp: float }; tick")))
	c.Assert("@a.place.x == 1 and @a.health.hp == 12.0")
	c.Shows("why @a.place", "move")
	c.Exec("rewind to 0")
	c.Assert("@a.position.x == 0")
	c.Shows("step", "move")
}

func TestAJumpPassesBreakpoints(t *testing.T) {
	c := attach(t, encode(t, play(t, standardGame, "tick 30")))
	c.Exec("break on @a.health.hp where new == 15; rewind to 20; rewind to 2")
	if stop := c.Status().Stop; stop != nil {
		t.Errorf("a jump stopped at %+v", stop)
	}
	c.Shows("resume; wait 20s", "System:heal")
	c.Assert("tick == 5")
}

// The feed of an older game has no event for a system run that changed nothing.
func TestTicksWithNoEvent(t *testing.T) {
	file := encode(t, play(t, "define n: int; spawn @a n; system slow { set n += 1 where tick % 5 == 0 }", "tick 12"))
	text := regexp.MustCompile(`(?m)^.*"changes":\[\].*\n`).ReplaceAllString(decompress(t, file), "")
	live := attachAtEnd(t, file)
	c := attachAtEnd(t, compress(text))
	if got, want := c.Exec("why @a.n"), live.Exec("why @a.n"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASaveKeepsToTheMemoryBudget(t *testing.T) {
	w := play(t, standardGame, "tick 100")
	used, _ := w.History().Size()
	w.SetLimits(budget.Limits{Memory: used / 4})
	c := attachAtEnd(t, encode(t, w))
	c.Assert("@a.position.x == 100")
	if from := c.Status().HistoryFrom; from < 70 || from > 80 {
		t.Errorf("the recording starts at tick %d, want about 75", from)
	}
}
