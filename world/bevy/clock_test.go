package bevy

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

func TestPollsBackOff(t *testing.T) {
	for took, want := range map[time.Duration]int{0: 100, 100 * time.Millisecond: 20, time.Second: 2} {
		synctest.Test(t, func(t *testing.T) {
			c, views := newClient(""), 0
			d := newDoor(c)
			for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(10 * time.Millisecond) {
				if moved, _ := d.Enter(core.Background(t.Context())); moved {
					views++
					time.Sleep(took)
					c.waited.Add(int64(took))
				}
				d.Leave()
			}
			if views != want {
				t.Errorf("a game that takes %s was read %d times in 10 s, want %d", took, views, want)
			}
			if moved, _ := d.Enter(t.Context()); !moved {
				t.Error("a command was given an old view")
			}
		})
	}
}

func TestShortName(t *testing.T) {
	for path, want := range map[string]string{
		"game::Health": "Health", virtualPath: "Time_Virtual", "bevy_time::time::Time<()>": "Time",
		"a::Pair<(b::X, [c::d::Y; 2])>": "Pair_X_Y_2", "()": "component",
	} {
		if got := shortName(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
