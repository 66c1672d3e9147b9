package core

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheGameWaitsForOneClientAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hold = 100 * time.Millisecond
		w := New(DefaultOptions())
		var clients sync.WaitGroup
		for range 8 {
			clients.Go(func() {
				err := w.Do(t.Context(), func() error {
					time.Sleep(hold)
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		synctest.Wait()

		start := time.Now()
		w.acquire()
		waited := time.Since(start)
		w.release()
		clients.Wait()
		if waited != hold {
			t.Errorf("the game waited for %v, and one client holds it for %v", waited, hold)
		}
	})
}
