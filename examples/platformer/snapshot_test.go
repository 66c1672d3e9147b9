package platformer

import (
	"reflect"
	"testing"
)

func TestASnapshotCanBePlayedFromAgainAndAgain(t *testing.T) {
	const before, after = 30, 600
	untouched := New(7, true)
	untouched.play(before + after)
	if untouched.score.Boxes == 0 {
		t.Fatal("no box was broken, so spawns and random numbers are not tested")
	}

	g := New(7, true)
	g.play(before)
	saved := g.takeSnapshot()
	for range 3 {
		g.play(after)
		if !reflect.DeepEqual(g.takeSnapshot(), untouched.takeSnapshot()) {
			t.Fatalf("the game went differently: %+v, want %+v", g.score, untouched.score)
		}
		g.restoreSnapshot(saved)
	}
}
