package brp

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// slowGame answers each query after slowGameLatency, with one entity whose id counts the refreshes.
type slowGame struct {
	replySize int
	refreshes atomic.Int64
}

const slowGameLatency = 30 * time.Millisecond

func (g *slowGame) send(_ context.Context, requests []request) []reply {
	result := fmt.Appendf(nil, `[{"entity":%d}]`, toWireID(uint64(g.refreshes.Add(1))))
	result = append(result, bytes.Repeat([]byte(" "), max(g.replySize-len(result), 0))...)
	time.Sleep(slowGameLatency)
	replies := make([]reply, len(requests))
	for i := range replies {
		replies[i].Result = result
	}
	return replies
}

var allEntities = []request{newRequest("world.query", nil)}

// readScreen takes a snapshot. It returns the refresh that answered, and how long it had to wait.
func readScreen(t *testing.T, cache *queryCache) (refresh uint64, waited time.Duration) {
	t.Helper()
	start := time.Now()
	cache.forgetAge()
	cache.refreshIfDue(t.Context())
	rows, err := decodeRows(cache.get(t.Context(), allEntities)...)
	if err != nil {
		t.Fatal(err)
	}
	return rows[0].Entity, time.Since(start)
}

func TestQueriesAreRefreshedInTheBackgroundAtTheirOwnPace(t *testing.T) {
	wantRefreshes := map[int]int64{1000: 100, 399_600: 10, 1_999_600: 2}
	for size, want := range wantRefreshes {
		synctest.Test(t, func(t *testing.T) {
			game := &slowGame{replySize: size}
			cache := newQueryCache(game.send)
			start := time.Now()
			readScreen(t, cache)
			for time.Since(start) < 10*time.Second {
				if _, waited := readScreen(t, cache); waited != 0 {
					t.Fatalf("the screen waited %s for a query", waited)
				}
				time.Sleep(10 * time.Millisecond)
			}
			if got := game.refreshes.Load(); got != want {
				t.Errorf("a reply of %d bytes was fetched %d times in 10 s, want %d", size, got, want)
			}
			time.Sleep(slowGameLatency) // The last refresh must end before the test does.
		})
	}
}

func TestCachedQueriesHaveAnAgeAndEndWithAnEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := newQueryCache((&slowGame{replySize: 1 << 20}).send)
		readScreen(t, cache)
		time.Sleep(time.Second)
		if refresh, _ := readScreen(t, cache); refresh != 1 || cache.age() != time.Second+slowGameLatency {
			t.Errorf("the screen got refresh %d at the age of %s, want the first at 1.03s", refresh, cache.age())
		}

		cache.invalidate()
		if refresh, _ := readScreen(t, cache); refresh != 2 {
			t.Errorf("after an edit, the screen got refresh %d, want 2", refresh)
		}
	})
}

func TestTheScreenNeverGoesBackToBeforeACommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := &slowGame{}
		cache := newQueryCache(game.send)
		readScreen(t, cache)
		time.Sleep(time.Second)
		readScreen(t, cache) // This starts refresh 2, which arrives after the command's reply.
		time.Sleep(time.Millisecond)

		const ofCommand = 99
		result := fmt.Appendf(nil, `[{"entity":%d}]`, toWireID(ofCommand))
		cache.store(allEntities, []reply{{Result: result}}, time.Now())
		time.Sleep(slowGameLatency)
		if got, _ := readScreen(t, cache); got != ofCommand {
			t.Errorf("the screen got refresh %d, which is older than the command's reply", got)
		}
	})
}
