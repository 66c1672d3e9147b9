package inspector

import (
	"testing"
	"time"
)

// setClock gives the inspector a clock that only the test moves, and returns the function that moves it.
func (j *journey) setClock() (advance func(time.Duration)) {
	now := time.Unix(0, 0)
	j.screen.Loop.Now = func() time.Time { return now }
	return func(d time.Duration) { now = now.Add(d) }
}

func TestAnOutdatedPaneShowsItsAge(t *testing.T) {
	j := start(t, dungeon)
	advance := j.setClock()
	j.pressBeforeReplies("j")

	advance(400 * time.Millisecond)
	j.resize(80, 24).seesNo("s old")
	advance(800 * time.Millisecond)
	j.resize(80, 24).sees("1.2 s old")
	j.deliverReplies().seesNo("s old")
}

func TestTheHeaderShowsTheCostOnlyWhileRunning(t *testing.T) {
	j := start(t, dungeon)
	advance := j.setClock()
	j.resize(160, 48).press("p")
	for range 4 {
		advance(time.Second)
		if err := j.world.Tick(time.Second); err != nil {
			t.Fatal(err)
		}
		j.wait()
	}
	j.sees("cost ").press("p").seesNo("cost ")
}

func TestASortedLargeListFollowsEdits(t *testing.T) {
	j := start(t, "define h { hp: int }\nspawn 12000 h{hp: 50000 - i}")
	j.lazyDraw = true
	j.press("ohp<enter>g").cursorOn("@12000 38001")
	j.otherClientRuns("set @11999.h.hp = 7").sees(" 7 ")
	j.wait().wait().press("g").cursorOn("@11999 7")
}
