package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

// inEveryLoop calls [inBothModes] for each kind of main loop.
func inEveryLoop(t *testing.T, test func(*testing.T, *fixture)) {
	t.Run("plain", func(t *testing.T) { inBothModes(t, nil, test) })
	for name, frame := range loopVariants {
		t.Run(name, func(t *testing.T) { inBothModes(t, frame, test) })
	}
}

func TestAFrameWithNoClientAllocatesNothing(t *testing.T) {
	for name, frame := range loopVariants {
		g := newGame()
		check := func(when string) {
			// AllocsPerRun rounds its mean down, so all the frames are measured as one run.
			n := testing.AllocsPerRun(1, func() {
				for range 30 {
					frame(g)
				}
			})
			if n != 0 {
				t.Errorf("%s, %s: %v allocations", name, when, n)
			}
		}
		check("paused")
		g.World().Resume()
		check("running")
		t.Run(name, func(t *testing.T) {
			loop(t, func() { frame(g) })
			r := &fixture{game: g, t: t}
			r.conn = r.connect()
			r.do("record position; step; break when @hero.position.x < 0; resume")
		})
		check("after a client has left")
	}
}

func TestTickDoesWhatRunningDoes(t *testing.T) {
	for name, frame := range loopVariants {
		free := newGame()
		free.World().Resume()
		for range 20 {
			frame(free)
		}
		t.Run(name, func(t *testing.T) {
			inBothModes(t, frame, func(_ *testing.T, r *fixture) {
				r.do("tick 20; assert [@hero.position.x, @hero.health.hp, @orc.health.hp, score.points] == [%d, %d, %d, %d]",
					free.actors[0].Position.X, free.actors[0].Health.HP, free.actors[1].Health.HP, free.score.Points)
			})
		})
	}
}

func TestSystemsAreTimed(t *testing.T) {
	slow := func(g *game) {
		g.Frame(frameLength)
		g.System("nap", func() { time.Sleep(3 * time.Millisecond) })
	}
	inBothModes(t, slow, func(t *testing.T, r *fixture) {
		results, err := r.conn.Exec(t.Context(), repl.Request{Text: "tick 2; systems"})
		if err != nil {
			t.Fatal(err)
		}
		rows := results[len(results)-1].(repl.Rows)
		if got := rows.Rows[0][slices.Index(rows.Columns, "worst_ms")]; got != 3.0 {
			t.Errorf("the system took %v ms", got)
		}
	})
}

func TestAlwaysSystemsRunDuringAPause(t *testing.T) {
	blink := func(g *game) {
		g.Frame(frameLength)
		g.System("walk", g.walk)
		g.Always("blink", func() { g.actors[2].Position.Y++ })
	}
	inBothModes(t, blink, func(_ *testing.T, r *fixture) {
		r.do("system glow always { set @orc.position.y += 1 }; let before = @2.position.y")
		time.Sleep(time.Second)
		r.do("assert @2.position.y - before in 59..62 && @orc.position.y in 59..62; " + untouched)
		r.do("disable blink; disable glow; let held = sum(position.y)")
		time.Sleep(time.Second)
		r.do("assert sum(position.y) == held")
		r.do("enable blink; record position; step walk")
		time.Sleep(time.Second)
		r.do("back; assert sum(position.y) - held < 6; " + untouched)
	})
}

func TestAFailingScriptDoesNotHoldUpAGameWithNoClient(t *testing.T) {
	inEveryLoop(t, func(t *testing.T, r *fixture) {
		r.do("system bad { set @2.position.y = 1; assert false }; resume")
		time.Sleep(time.Second)
		if !r.World().Paused() {
			t.Error("the client was not told")
		}
		_ = r.conn.Close()
		time.Sleep(time.Second)
		r.conn = r.connect()
		r.do("assert tick > 55 && @hero.position.x > 55 && @2.position.y == 0")
	})
}

// runRandomCommands runs random commands. After each, it lets the game run and calls afterEach.
func (r *fixture) runRandomCommands(random *rand.Rand, afterEach func()) {
	commands := []string{
		"step", "step", "tick", "tick 2", "pause", "resume", "resume", "back", "back 2", "rewind 1", "undo",
		"set @hero.position.x += 1", "set health.hp += 100", "set score.points = 7", "system heal { set @orc.health.hp += 1 }",
	}
	for range 80 {
		text := commands[random.IntN(len(commands))]
		needsHistory := text[0] == 'b' || text == "rewind 1" || text == "undo"
		if _, err := r.try(r.t.Context(), text); err != nil && !needsHistory {
			r.t.Fatalf("%s: %v", text, err)
		}
		time.Sleep(time.Duration(random.IntN(3)) * frameLength)
		afterEach()
	}
}

// wholeState is an expression for all of the game's data.
const wholeState = "[tick, map(entities(true), [#, #.name, #.position, #.health]), score]"

func TestTheFeedReplays(t *testing.T) {
	inEveryLoop(t, func(t *testing.T, r *fixture) {
		r.do("spawn position health{rival: @2}") // This entity is despawned with its rival.
		var start bytes.Buffer
		f, err := feed.Follow(t.Context(), r.World(), &start)
		if err != nil {
			t.Fatal(err)
		}
		r.runRandomCommands(rand.New(rand.NewPCG(1, 2)), func() {})
		r.do("pause; spawn position; set position.y = 1; despawn @2; tick")
		want := r.do("print " + wholeState)
		f.Close()

		w := world.New()
		if err := save.Load(w, &start); err != nil {
			t.Fatal(err)
		}
		for err == nil {
			var event []byte
			if event, err = f.Next(t.Context()); err == nil {
				err = feed.Replay(w, event)
			}
		}
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		r.conn = transcript.Open(t, w, repl.Options{})
		defer r.conn.Close()
		if got := r.do("print " + wholeState); got != want {
			t.Errorf("the copy has\n%sand the game\n%s", got, want)
		}
	})
}

// Each change that the why command lists starts where the one before ended, unless it says that some are missing.
func TestHistoryHasNoGaps(t *testing.T) {
	inEveryLoop(t, func(t *testing.T, r *fixture) {
		r.do("record position")
		checked := 0
		r.runRandomCommands(rand.New(rand.NewPCG(3, 4)), func() {
			for _, path := range []string{"@hero.position.x", "@hero.health.hp", "@orc.health.hp", "score.points"} {
				results, err := r.conn.Exec(t.Context(), repl.Request{Text: fmt.Sprintf("atomic { print %s; why %[1]s }", path)})
				if err != nil {
					t.Fatal(err)
				}
				if strings.Contains(fmt.Sprint(results), "some changes may be missing") {
					continue
				}
				now := results[0].(repl.Value).Value
				for _, change := range results[1].(repl.Rows).Rows {
					checked++
					if change[4] != now {
						t.Fatalf("%s is %v:\n%v", path, results[0], results[1])
					}
					now = change[3]
				}
			}
		})
		if checked < 300 {
			t.Errorf("only %d changes were checked", checked)
		}
	})
}
