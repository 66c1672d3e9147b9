package host_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/world/host"
)

// playCostlyGame runs a game of 20 systems, of which "guilty" counts the ticks in tally.hash. Each
// comparison of the game takes cost, on synctest's clock.
func playCostlyGame(t *testing.T, cost time.Duration) *fixture {
	var data tally
	slow := func(method string) {
		if method == "Entities" {
			time.Sleep(cost)
		}
	}
	h := host.New(spy{newGame().ecs(), slow}, host.Resource("", &data))
	return playing(t, h, func() {
		h.Frame(frameLength)
		h.System("guilty", func() { data.Hash++ })
		for range 19 {
			h.System("innocent", func() {})
		}
	})
}

func TestTheDefaultRecordingFitsItsShare(t *testing.T) {
	cases := []struct {
		name string
		cost time.Duration
		want []string
	}{
		{"each system", time.Microsecond, []string{"guilty"}},
		{"each tick", 200 * time.Microsecond, []string{"compared only once a tick", "record tally", "unknown"}},
		{"each tick, in idle time", 600 * time.Microsecond, []string{"compared only once a tick"}},
		{"too slow", 2 * time.Millisecond, []string{"not recorded while the game runs"}},
		{"far too slow", 300 * time.Millisecond, []string{"not recorded while the game runs"}},
	}
	for _, c := range cases {
		synctest.Test(t, func(t *testing.T) {
			r := playCostlyGame(t, c.cost)
			time.Sleep(8 * time.Second)
			got := r.do("why tally.hash limit 3")
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("%s: want %q in:\n%s", c.name, want, got)
				}
			}
		})
	}
}

func TestARecordingOfEachTickClaimsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := playCostlyGame(t, 200*time.Microsecond)
		time.Sleep(5 * time.Second)
		r.do("pause; let now = tally.hash; let earlier = tick - 10")
		if got, want := r.do("at earlier print tally.hash"), r.do("print now - 10"); got != want {
			t.Errorf("ten ticks ago the value was %s, not %s", want, got)
		}
		r.refused(t.Context(), "back", "recorded")

		r.do("record tally; resume")
		time.Sleep(time.Second)
		got := r.do("why tally.hash limit 3")
		if !strings.Contains(got, "guilty") || strings.Contains(got, "unknown") {
			t.Errorf("after a record command:\n%s", got)
		}
	})
}
