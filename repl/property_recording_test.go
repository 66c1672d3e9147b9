package repl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/engine/recording"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/save"
)

// recorded saves the subject as a recording, and returns that recording at its end.
func (s *subject) recorded(t *rapid.T, path string) *subject {
	s.must(save.Record(s.world, path).Save())
	return s.opened(t, path)
}

// opened returns the recording at path, at its end.
func (s *subject) opened(t *rapid.T, path string) *subject {
	file, err := os.Open(path)
	s.must(err)
	session, err := recording.Open(t.Context(), file)
	s.must(err)
	driver, err := engine.Open(t.Context(), session)
	s.must(err)
	t.Cleanup(func() { _ = driver.Close() })
	s.must(driver.SeekEnd(t.Context()))
	return newSubject(t, (*world.World)(driver.World()))
}

// rowsOf returns the rows that a command gives, without its notes about where Go systems are.
func (s *subject) rowsOf(command string) []repl.Result {
	tables := slices.DeleteFunc(s.run(command), func(result repl.Result) bool {
		_, isRows := result.(repl.Rows)
		return !isRows
	})
	if len(tables) == 0 {
		s.must(fmt.Errorf("%s gave no table", command))
	}
	return tables
}

func TestPropertyARecordingHoldsEveryTick(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.ecsrec")
	rapid.Check(t, func(t *rapid.T) {
		game := drawSimulation(t).start(t, rapid.Bool().Draw(t, "parallel"))
		game.run("define resource goal { at: entity }; spawn @hero q")
		ticks := rapid.IntRange(1, 8).Draw(t, "ticks")
		saves := map[int]string{}
		for tick := 1; tick <= ticks; tick++ {
			game.run("tick")
			for range rapid.IntRange(0, 3).Draw(t, "edits") {
				game.frames(rapid.IntRange(0, 1).Draw(t, "paused frames"))
				// Some fail, such as the second drop of a system.
				_, _ = game.try(drawOne(t, "edit",
					"undo", "redo", "step s1", "disable s0", "enable s0", "seed 5", "rate 10", "fn twice(n) = 2 * n",
					"ensure @boss p{n: randInt(0, 9)}", "despawn @boss", "name @1011 hero", "despawn where rand() < 0.3",
					"define r { n: int32, trail: [int], peer: entity, mood: any = 1.0 }", "define resource goal { at: entity }",
					"set goal.at = @1012", "rename goal to aim", "drop resource goal force",
					"atomic { spawn @brief p; set q.n += 1; despawn @brief }",
					"let e = spawned; system follow every 2 ticks before s0 { set s.peer = e }",
					drawCommand(t, simCommands, "p", "r"), drawCommand(t, simStructural, "s", "q")))
			}
			saves[tick] = game.saved()
		}

		// A recording that is saved over itself, from any tick, must be as good as the first.
		replay := game.recorded(t, path)
		if rapid.Bool().Draw(t, "saved again") {
			replay.run(fmt.Sprint("rewind to ", rapid.IntRange(1, ticks).Draw(t, "saved at")))
			shell := &repl.Shell{Conn: replay.conn}
			replay.must(shell.Run(t.Context(), "save "+strconv.Quote(path), func(repl.Result) {}))
			replay = replay.opened(t, path)
		}
		replay.wantSaved(game.saved())
		if len(replay.rowsOf("changes since 0 by edits")[0].(repl.Rows).Rows) == 0 {
			t.Fatal("the recording has no edits")
		}
		for _, command := range []string{"why @1011 limit 1000", "why @1012.r.n", "why p.n"} {
			if got, want := replay.rowsOf(command), game.rowsOf(command); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s:\ngot  %v\nwant %v", command, got, want)
			}
		}

		for tick := 1; tick <= ticks; tick++ {
			results := replay.run(fmt.Sprintf("at %d save past.json", tick))
			if got := results[0].(repl.Snapshot).World; got != saves[tick] {
				t.Fatalf("at %d:\ngot  %s\nwant %s", tick, got, saves[tick])
			}
		}
		for range 4 {
			tick := rapid.IntRange(1, ticks).Draw(t, "jump")
			replay.run(fmt.Sprint("rewind to ", tick))
			replay.wantSaved(saves[tick])
		}
	})
}

// These commands change history itself, so only the present and what history says of it are compared.
func TestPropertyARecordingFollowsRewindsAndRestores(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.ecsrec")
	rapid.Check(t, func(t *rapid.T) {
		game := drawSimulation(t).start(t, false)
		game.run("define resource speed: int = 1; tick; checkpoint start")
		for range rapid.IntRange(3, 12).Draw(t, "commands") {
			// Some fail, such as a rewind too far.
			_, _ = game.try(drawOne(t, "command",
				"tick", "tick 2", "step", "back", "rewind 1", "undo", "restore start", "checkpoint start",
				"define resource speed: int = 2", "set speed += 1", "define r { n: int = 4, trail: [int], peer: entity }",
				"define late: int; add late to @1011", "drop component late force", "system extra { set speed += 1 }",
				drawCommand(t, simStructural, "s", "q")))
		}

		replay := game.recorded(t, path)
		replay.wantSaved(game.saved())
		if got, want := replay.rowsOf("why @1012.r.n"), game.rowsOf("why @1012.r.n"); !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	})
}
