package brp

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

func TestPollsBackOff(t *testing.T) {
	wantSnapshots := map[int64]int{1000: 112, 2_000_000: 20, 20_000_000: 2}
	for size, want := range wantSnapshots {
		synctest.Test(t, func(t *testing.T) {
			c := newClient("")
			p := pacer{client: c}
			snapshots := 0
			start := time.Now()
			for time.Since(start) < 10*time.Second {
				if ctx := core.Background(t.Context()); !p.isFresh(ctx) {
					p.begin(ctx)
					snapshots++
					time.Sleep(80 * time.Millisecond) // Waiting for frames costs the game nothing.
					c.received.Add(size)
				}
				time.Sleep(10 * time.Millisecond)
			}
			if snapshots != want {
				t.Errorf("a game that sends %d bytes was read %d times in 10 s, want %d", size, snapshots, want)
			}
		})
	}
}
