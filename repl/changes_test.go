package repl_test

import (
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestChangesOfTheTickBeforeHistoryAreUnknown(t *testing.T) {
	w := world.New()
	w.AddSystem(world.System{Name: "spawner", Run: func(tx *world.Tx) error {
		tx.Spawn()
		return nil
	}})
	if err := w.Tick(time.Second); err != nil { // There is no client yet, and so no history.
		t.Fatal(err)
	}
	conn := transcript.Open(t, w, repl.Options{})
	defer conn.Close()

	const want = "tick 1: not everything was recorded, and no change was seen in the rest"
	if got := mustType(t, conn, "changes at 1"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
