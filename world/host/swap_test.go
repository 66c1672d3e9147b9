package host_test

import (
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ecsctl/ecsctl/world/host"
)

func TestASwappedWorldKeepsItsClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		level := newGame()
		h := level.Host
		r := playing(t, h, func() {
			h.Frame(frameLength)
			h.System("walk", func() { level.walk() })
			h.System("exit", func() {
				if level.actors[0].Position.X == 3 && level.score.Points == 0 {
					level = newGame()
					level.score.Points = 100
					level.actors[0].Position.X = 10
					h.Swap(level.ecs(), host.Resource("", &level.score))
				}
			})
		})
		r.replay("swap")
	})
}

type healthData struct{ HP int }

func TestNamesakesAreNamedWithTheirPackages(t *testing.T) {
	// Both packages have a type called Builder.
	type Builder struct{ N int }
	own := Builder{N: 4}
	healths := map[handle]healthData{1: {HP: 7}}
	p := attachTo(t, host.Maps[handle]{
		Entities:   constantSeq(func(yield func(handle) bool) { yield(1) }),
		Alive:      func(handle) bool { return true },
		Components: []host.Store[handle]{host.Map("", &healths)},
	}.World(), host.Resource("", &strings.Builder{}), host.Resource("", &own))
	p.replay("names")
	if want := (Builder{N: 6}); !reflect.DeepEqual(own, want) {
		t.Errorf("the game has %+v", own)
	}
}

func TestALargeGameSaysWhatIsNotRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		for range 2000 {
			g.spawn()
		}
		r := playing(t, g.Host, g.frame)
		r.replay("unrecorded")
		status, err := r.conn.Status(t.Context())
		if err != nil || status.HistoryFrom != 3 {
			t.Errorf("a rewind is said to reach tick %d: %v", status.HistoryFrom, err)
		}
	})
}
