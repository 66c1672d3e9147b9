package inspector

import (
	"slices"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

func TestWhyOffersToRecord(t *testing.T) {
	type entity struct {
		ID     int
		Health struct{ HP int }
	}
	// A game of this size is not recorded unless the user asks.
	all := make([]*entity, 2001)
	for i := range all {
		all[i] = &entity{ID: i + 1}
	}
	h := host.Structs[entity, int]{
		Entities: func() []*entity { return all },
		ID:       func(e *entity) int { return e.ID },
	}.Host(host.Lock(new(sync.Mutex)))

	j := attach(t, h.World(), Options{}).press("<enter>").moveDownTo("hp")
	j.press("+w").sees("edit: set @1.health.hp += 1", "not recorded", "r record")
	j.press("r").sees("recording health").seesNo("not recorded while")
	j.press("w").sees("edit: set @1.health.hp += 1").seesNo("r record")
}

func TestTheWhyDialogStartsWithItsRows(t *testing.T) {
	notice := repl.Note{Text: "the game's systems skipped 40 frames", Warning: true}
	advice := repl.Note{Text: "not recorded while the game runs; to follow it from now on: record health"}
	answer := repl.Value{Value: "rows"}
	got := arrangeWhy([]repl.Result{notice, advice, answer})
	if want := []repl.Result{answer, advice}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
