package bevy

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

func TestPollsBackOff(t *testing.T) {
	wantSnapshots := map[time.Duration]int{0: 100, 100 * time.Millisecond: 20, time.Second: 2}
	for snapshotCost, want := range wantSnapshots {
		synctest.Test(t, func(t *testing.T) {
			c := newClient("")
			point := newSyncPoint(c)
			snapshots := 0
			start := time.Now()
			for time.Since(start) < 10*time.Second {
				if gameRan, _ := point.Enter(core.Background(t.Context())); gameRan {
					snapshots++
					time.Sleep(snapshotCost)
					c.waitTime.Add(int64(snapshotCost))
				}
				point.Leave()
				time.Sleep(10 * time.Millisecond)
			}
			if snapshots != want {
				t.Errorf("a game that takes %s was read %d times in 10 s, want %d", snapshotCost, snapshots, want)
			}
			if gameRan, _ := point.Enter(t.Context()); !gameRan {
				t.Error("a command was given an old snapshot")
			}
		})
	}
}
