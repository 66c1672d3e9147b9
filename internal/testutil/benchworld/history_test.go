package benchworld_test

import (
	"strconv"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/benchworld"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// A system that writes most of a page reuses the memory of the history that it evicts. The history
// that remains must still rewind to the right values.
func TestRewindAfterHistoryIsEvicted(t *testing.T) {
	const entities, ticks, back = 3000, 40, 4
	limit := world.HistoryLimit(8 * entities * 16)
	for name, build := range map[string]func() (*world.World, string){
		"script": func() (*world.World, string) {
			return benchworld.World(entities, 0, limit), "system move { " + benchworld.U + " }"
		},
		"go": func() (*world.World, string) { return worldWithGoSystem(entities, limit), "info" },
	} {
		t.Run(name, func(t *testing.T) {
			w, setUp := build()
			conn := open(t, w)
			exec(t, conn, repl.Request{Text: setUp})
			var sums []repl.Result
			for range ticks {
				if err := w.Tick(frame); err != nil {
					t.Fatal(err)
				}
				sums = append(sums, exec(t, conn, repl.Request{Text: "print sum(position.x * position.y)"}))
			}
			if _, err := conn.Exec(t.Context(), repl.Request{Text: "rewind " + strconv.Itoa(ticks/2)}); err == nil {
				t.Fatal("no history has been evicted")
			}
			// This system writes to a page, forces a copy of the whole page by a removal, and then fails.
			const failing = "system bad { " + benchworld.U + "; remove position from @7; print 1 % 0 }; step bad"
			if _, err := conn.Exec(t.Context(), repl.Request{Text: failing}); err == nil {
				t.Fatal("the bad system ran")
			}
			got := exec(t, conn, repl.Request{Text: "drop system bad; print sum(position.x * position.y)"})
			if got != sums[ticks-1] {
				t.Errorf("after a failed run the sum is %v, want %v", got, sums[ticks-1])
			}
			for i := 1; i <= back; i++ {
				got := exec(t, conn, repl.Request{Text: "rewind 1; print sum(position.x * position.y)"})
				if want := sums[ticks-1-i]; got != want || got == sums[ticks-i] {
					t.Errorf("%d ticks back the sum is %v, want %v", i, got, want)
				}
			}
		})
	}
}
