package recording_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/ecsctl/ecsctl/internal/engine/enginetest"
	"github.com/ecsctl/ecsctl/internal/engine/recording"
)

const (
	busyGame  = standardGame + "; spawn 20 position; define spark; system leak { spawn spark; despawn where spark && rand() < 0.2 }"
	busyTicks = "tick 40; spawn @late health; tick 40; drop system leak; rename spark to ember; despawn @late; tick 40; step"
)

// attachWithLittleHistory returns a client of a recording at its end, whose history holds only its last ticks.
func attachWithLittleHistory(t *testing.T, file []byte) *enginetest.Client {
	t.Helper()
	recording.UseCloseKeyframes(t)
	c := attach(t, file)
	c.Driver.World().History().SetLimit(128 << 10)
	must(t, c.Driver.SeekEnd(t.Context()))
	if from := c.Status().HistoryFrom; from < 60 {
		t.Fatalf("history holds the ticks from %d, so the limit is not tested", from)
	}
	return c
}

func TestEveryTickCanBeLookedAtFromEveryOther(t *testing.T) {
	file := encode(t, play(t, busyGame, busyTicks))
	whole := attachAtEnd(t, file)
	c := attachWithLittleHistory(t, file)
	address := regexp.MustCompile(`0x[0-9a-f]+`) // A result's text has these in place of its maps.
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		now := random.IntN(121)
		c.Exec("rewind to %d", now)
		for range 10 {
			tick := 1 + random.IntN(120)
			if tick == now {
				continue // Only the present says which system is next.
			}
			for _, look := range []string{
				"at %d save x.json", "at %d step 1 save x.json", "changes at %d", "changes at %d step 2", "timeline %d", "at %d systems",
			} {
				look = fmt.Sprintf(look, tick)
				got := address.ReplaceAllString(c.Exec("%s", look), "")
				want := address.ReplaceAllString(whole.Exec("%s", look), "")
				if got != want {
					t.Fatalf("%s, from tick %d:\ngot  %s\nwant %s", look, now, got, want)
				}
			}
		}
		c.Assert("tick == %d", now)
	}
	c.Shows("timeline 121", "move")
	c.Fails("at 122 count", "the recording holds ticks 0 to 120")
	c.Fails("timeline 500", "the recording holds the system runs of ticks 1 to 120")
}

func TestAJumpFromAKeyframeFillsHistory(t *testing.T) {
	c := attachWithLittleHistory(t, encode(t, play(t, standardGame+"; spawn 20 position", "tick 400")))
	held := 400 - c.Status().HistoryFrom
	for _, tick := range []int64{200, 390, 100} {
		c.Exec("rewind to %d", tick)
		c.Assert("count(position.x == %d) == 22", tick)
		if got := tick - c.Status().HistoryFrom; got < min(held-1, tick) {
			t.Errorf("at tick %d, history holds %d ticks of the %d that fit", tick, got, held)
		}
	}
	c.Fails("trace tick since 300", "rewind to 300 goes there")
}

func TestSpawnsAreCountedOnce(t *testing.T) {
	c := attachWithLittleHistory(t, encode(t, play(t, standardGame+"; system leak { spawn }", "tick 200")))
	for _, tick := range []int64{190, 200, 20, 150} {
		c.Exec("rewind to %d", tick)
		if got := c.Driver.World().Turnovers()["leak"].Spawned; got != tick {
			t.Errorf("at tick %d, leak has spawned %d", tick, got)
		}
	}
}

func TestTickStopsAtTheEnd(t *testing.T) {
	c := attach(t, encode(t, play(t, standardGame, "tick 20")))
	c.Shows("tick 1000", "the recording ended after 20 ticks", "paused at tick 20")
	c.Fails("tick", "nothing after this tick")
}

func TestTheTimelineHasTheRecordedMarks(t *testing.T) {
	c := attach(t, encode(t, play(t, standardGame, "tick 3; spawn; break when tick == 7; tick 9; tick 2")))
	c.Shows("timeline", "[0 start] [3 edit] [7 stop] [9 end]")
}
