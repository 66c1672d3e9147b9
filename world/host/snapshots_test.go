package host_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ecsctl/ecsctl/world/host"
)

type (
	spark struct {
		ID   int
		Heat *heat
	}
	heat struct{ Degrees int }

	// fire is a game that spawns and despawns at random.
	fire struct {
		sparks []*spark
		nextID int
		random rand.PCG
	}
)

func (f *fire) clone() fire {
	copied := *f
	copied.sparks = nil
	for _, s := range f.sparks {
		copied.sparks = append(copied.sparks, &spark{s.ID, new(*s.Heat)})
	}
	return copied
}

func (f *fire) burn() {
	for _, s := range f.sparks {
		s.Heat.Degrees -= 10
	}
	f.sparks = slices.DeleteFunc(f.sparks, func(s *spark) bool { return s.Heat.Degrees <= 0 })
	f.nextID++
	f.sparks = append(f.sparks, &spark{f.nextID, &heat{15 + int(f.random.Uint64()%30)}})
}

func playFire(t *testing.T, withHooks bool) *fixture {
	f := &fire{}
	var options []host.Option
	if withHooks {
		options = append(options, host.Snapshots(f.clone, func(saved fire) { *f = saved.clone() }))
	}
	h := host.New(host.Structs[spark, int]{
		Entities: func() []*spark { return f.sparks },
		ID:       func(s *spark) int { return s.ID },
	}.World(), options...)
	r := playing(t, h, func() {
		h.Frame(frameLength)
		h.System("burn", f.burn)
	})
	r.do("pause")
	return r
}

func TestSnapshotsTakeBackSpawnsAndRandomState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := playFire(t, true)
		const state = "print tick; select self, heat.degrees order by id(self)"
		states := []string{r.do(state)}
		r.do("let start = tick; checkpoint start")
		for range 8 {
			r.do("tick")
			states = append(states, r.do(state))
		}
		want := func(after string, ticks int) {
			t.Helper()
			r.do("%s", after)
			if got := r.do(state); got != states[ticks] {
				t.Fatalf("after %s:\n%s\nwant\n%s", after, got, states[ticks])
			}
		}
		want("rewind 3", 5)
		if got := r.do("at start + 2 { %s }", state); strings.Count(got, "\n") != strings.Count(states[2], "\n") {
			t.Errorf("the past after a rewind:\n%s\nwant\n%s", got, states[2])
		}
		want("rewind 2", 3)
		want("tick 5", 8)
		want("rewind to start", 0)
		want("tick 8", 8)
		want("restore start", 0)
		want("tick 4", 4)
	})
}

func TestSnapshotsAreUsedAcrossATuning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := playFire(t, true)
		r.do("define resource wind: int = 1; tick 2; let start = tick; let total = sum(heat.degrees)")
		r.do("tick 4; define resource wind: int = 2; tick; rewind to start")
		r.do("assert wind == 2 && sum(heat.degrees) == total; at -1 assert wind == 1")
	})
}

func TestARewindWithoutHooksSuggestsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := playFire(t, false)
		r.do("tick 3")
		r.refused(t.Context(), "rewind 2", "the host.Snapshots option")
	})
}

func TestRestoreWithoutHooksSaysWhatItLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := playFire(t, false)
		r.do("checkpoint start; tick 8")
		got := r.do("restore start")
		for _, want := range []string{"only component data went back", "spawned since", "has despawned since"} {
			if !strings.Contains(got, want) {
				t.Errorf("restore said\n%s\nwant %q", got, want)
			}
		}
	})
}
