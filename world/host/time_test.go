package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

// everyShape is [bothWays] for each loop.
func everyShape(t *testing.T, test func(*testing.T, *rig)) {
	t.Run("plain", func(t *testing.T) { bothWays(t, nil, test) })
	for name, frame := range shapes {
		t.Run(name, func(t *testing.T) { bothWays(t, frame, test) })
	}
}

func TestAFrameWithNoClientAllocatesNothing(t *testing.T) {
	for name, frame := range shapes {
		g := newGame()
		check := func(when string) {
			// One run of many frames, since the mean of several is rounded down.
			if n := testing.AllocsPerRun(1, func() {
				for range 30 {
					frame(g)
				}
			}); n != 0 {
				t.Errorf("%s, %s: %v allocations", name, when, n)
			}
		}
		check("paused")
		g.World().Resume()
		check("running")
		t.Run(name, func(t *testing.T) {
			loop(t, func() { frame(g) })
			r := &rig{game: g, t: t}
			r.conn = r.connect()
			r.do("record position; step; break when @hero.position.x < 0; resume")
		})
		check("after a client has left")
	}
}

func TestTickDoesWhatRunningDoes(t *testing.T) {
	for name, frame := range shapes {
		free := newGame()
		free.World().Resume()
		for range 20 {
			frame(free)
		}
		t.Run(name, func(t *testing.T) {
			bothWays(t, frame, func(_ *testing.T, r *rig) {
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
	bothWays(t, slow, func(t *testing.T, r *rig) {
		results, err := r.conn.Exec(t.Context(), repl.Request{Text: "tick 2; systems"})
		if err != nil {
			t.Fatal(err)
		}
		rows := results[len(results)-1].(repl.Rows)
		if got := rows.Rows[0][slices.Index(rows.Columns, "worst_ms")]; got != 3.0 {
			t.Errorf("it took %v ms", got)
		}
	})
}

func TestAlwaysSystemsGoOnDuringAPause(t *testing.T) {
	blink := func(g *game) {
		g.Frame(frameLength)
		g.System("walk", g.walk)
		g.Always("blink", func() { g.actors[2].Position.Y++ })
	}
	bothWays(t, blink, func(_ *testing.T, r *rig) {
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
	everyShape(t, func(t *testing.T, r *rig) {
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

// wander gives random commands, with the game going on between them.
func (r *rig) wander(random *rand.Rand, each func()) {
	commands := []string{
		"step", "step", "tick", "tick 2", "pause", "resume", "resume", "back", "back 2", "rewind 1", "undo",
		"set @hero.position.x += 1", "set health.hp += 100", "set score.points = 7", "system heal { set @orc.health.hp += 1 }",
	}
	for range 80 {
		text := commands[random.IntN(len(commands))]
		if _, err := r.try(r.t.Context(), text); err != nil && text[0] != 'b' && text != "rewind 1" && text != "undo" {
			r.t.Fatalf("%s: %v", text, err)
		}
		time.Sleep(time.Duration(random.IntN(3)) * frameLength)
		each()
	}
}

const state = "[tick, map(entities(true), [#, #.name, #.position, #.health]), score]"

func TestTheFeedReplays(t *testing.T) {
	everyShape(t, func(t *testing.T, r *rig) {
		r.do("spawn position health{rival: @2}") // it goes when its rival does
		var start bytes.Buffer
		f, err := feed.Follow(t.Context(), r.World(), &start)
		if err != nil {
			t.Fatal(err)
		}
		r.wander(rand.New(rand.NewPCG(1, 2)), func() {})
		r.do("pause; spawn position; set position.y = 1; despawn @2; tick")
		want := r.do("print " + state)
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
		if got := r.do("print " + state); got != want {
			t.Errorf("the copy has\n%sand the game\n%s", got, want)
		}
	})
}

// Whatever is or is not recorded, each change that why lists starts where the one before ended.
func TestHistoryHasNoGaps(t *testing.T) {
	everyShape(t, func(t *testing.T, r *rig) {
		r.do("record position")
		checked := 0
		r.wander(rand.New(rand.NewPCG(3, 4)), func() {
			for _, path := range []string{"@hero.position.x", "@hero.health.hp", "@orc.health.hp", "score.points"} {
				results, err := r.conn.Exec(t.Context(), repl.Request{Text: fmt.Sprintf("atomic { print %s; why %[1]s }", path)})
				if err != nil {
					t.Fatal(err)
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
