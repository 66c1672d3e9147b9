package host_test

import (
	"iter"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/world/host"
)

func TestAWatchOfOneEntityRecordsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type counter struct{ Frames int }
		counters := map[int]*counter{}
		for id := 1; id <= 3000; id++ { // A smaller game would be recorded by default.
			counters[id] = &counter{}
		}
		h := host.Maps[int]{
			Entities:   func() iter.Seq[int] { return maps.Keys(counters) },
			Alive:      func(id int) bool { return counters[id] != nil },
			Components: []host.Store[int]{host.Map("counter", &counters)},
		}.Host()
		r := playing(t, h, func() {
			h.Frame(frameLength)
			h.System("count", func() {
				for _, c := range counters {
					c.Frames++
				}
			})
		})

		r.do("pause; watch @7.counter.frames - tick; watch @7.counter.frames; resume")
		time.Sleep(20 * frameLength)
		if got := r.do("why @7.counter.frames"); !strings.Contains(got, "not recorded") {
			t.Errorf("the component has a history:\n%s", got)
		}
		if got := r.do("watches"); !strings.Contains(got, "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0]") {
			t.Errorf("the watch has not seen the end of each tick:\n%s", got)
		}

		r.do("watch sum(counter.frames)")
		time.Sleep(5 * frameLength)
		if got := r.do("why @7.counter.frames"); strings.Contains(got, "not recorded") {
			t.Errorf("a watch of all entities records nothing:\n%s", got)
		}
	})
}
