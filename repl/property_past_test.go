package repl_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/repl"
)

// savedBy returns the world file that a command saves.
func (s *subject) savedBy(command string) string {
	results := s.run(command)
	return results[len(results)-1].(repl.Snapshot).World
}

func TestPropertyThePastEqualsItsSaves(t *testing.T) {
	edits := []string{
		"despawn where rand() < 0.3",
		"ensure @late p",
		"for e in find p limit 1 { name e hero }",
		"spawn 30 r{n: i}",
		"define extra { n: int = 4 }; add extra where rand() < 0.5",
		"define extra { n: float, m: int = 2 } force",
		"drop component extra force",
		"fn double(n) = 2 * n",
		"disable s0",
		"undo",
	}
	rapid.Check(t, func(t *rapid.T) {
		game := drawSimulation(t).start(t, rapid.Bool().Draw(t, "parallel"))
		game.run("pause")
		var saves []string
		look := func() {
			tick := rapid.IntRange(0, len(saves)-1).Draw(t, "tick")
			if got := game.savedBy(fmt.Sprintf("at %d save past.json", tick)); got != saves[tick] {
				t.Fatalf("at %d gives\n%s\nwant\n%s", tick, got, saves[tick])
			}
		}
		for range rapid.IntRange(1, 10).Draw(t, "ticks") {
			for range rapid.IntRange(0, 2).Draw(t, "edits") {
				game.frames(rapid.IntRange(0, 2).Draw(t, "paused frames"))
				_, _ = game.try(drawOne(t, "edit", edits...)) // An edit that is refused changes nothing.
				if len(saves) > 0 {
					look()
				}
			}
			saves = append(saves, game.saved())
			game.run("tick")
			look()
		}
		for range 8 {
			look()
		}
	})
}

// A long history makes pages jump, and outruns the newer values that they keep.
func TestScrubbingALongHistory(t *testing.T) {
	const ticks = 700
	conn := openEmpty(t)
	value := func(text string) any {
		results, err := conn.Exec(t.Context(), repl.Request{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		return results[len(results)-1].(repl.Value).Value
	}
	value(fmt.Sprintf("define c {n: int}; spawn 1100 c; system s { set c.n += 1 where id(self) %% 2 == tick %% 2 }; tick %d; count", ticks))
	check := func(tick int) {
		if got := value(fmt.Sprintf("at %d print sum(c.n)", tick)); got != int64(550*tick) {
			t.Fatalf("at %d the sum is %v, want %d", tick, got, 550*tick)
		}
	}
	for tick := ticks; tick >= 0; tick-- {
		check(tick)
	}
	for tick := range ticks {
		check(tick)
	}
	for _, tick := range []int{3, 650, 20, 290, 280, 699, 0} {
		check(tick)
	}

	// The view stays right while history loses its oldest entries.
	value("history 1MiB; count")
	for now := ticks + 5; now < ticks+300; now += 5 {
		value("tick 5; count")
		check(now - 20)
	}
}
