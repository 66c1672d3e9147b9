package host_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecsctl/ecsctl/repl"
)

// savedBy returns the world file that a command saves.
func (r *fixture) savedBy(command string) string {
	r.t.Helper()
	results, err := r.conn.Exec(r.t.Context(), repl.Request{Text: command})
	if err != nil {
		r.t.Fatalf("%s: %v", command, err)
	}
	return results[len(results)-1].(repl.Snapshot).World
}

// churn is a system that changes, spawns and despawns unnamed actors at random.
func (g *game) churn(random *rand.Rand) {
	for _, a := range append([]*actor(nil), g.actors[2:]...) {
		switch random.IntN(8) {
		case 0:
			g.despawn(a)
		case 1:
			a.Health = &health{HP: random.IntN(20), Log: []string{"born"}}
		case 2:
			a.Position = nil
		case 3:
			if a.Health != nil {
				a.Health.Log = append(a.Health.Log, fmt.Sprint(random.IntN(9)))
			}
		}
	}
	for range random.IntN(3) {
		g.spawn().Position = &position{X: random.IntN(50)}
	}
}

func TestPropertyThePastOfAHostEqualsItsSaves(t *testing.T) {
	edits := []string{
		"set health.hp += 3",
		"spawn 2 position{x: i}",
		"despawn where name(self) == nil && rand() < 0.3",
		"define mark { n: int = 1 }; add mark where rand() < 0.5",
		"set score.points = randInt(0, 99)",
		"print 1",
	}
	for seed := range uint64(10) {
		gameRandom := rand.New(rand.NewPCG(seed, 1))
		frame := func(g *game) {
			g.frame()
			g.System("churn", func() { g.churn(gameRandom) })
		}
		inBothModes(t, frame, func(t *testing.T, r *fixture) {
			random := rand.New(rand.NewPCG(seed, 2))
			r.do("tick")
			saves := map[int]string{}
			const ticks = 12
			for tick := 1; tick <= ticks; tick++ {
				r.do("%s", edits[random.IntN(len(edits))])
				saves[tick] = r.savedBy("save now.json")
				r.do("tick")
			}
			for range 2 * ticks {
				tick := 1 + random.IntN(ticks)
				if got := r.savedBy(fmt.Sprintf("at %d save past.json", tick)); got != saves[tick] {
					t.Fatalf("seed %d: at %d gives\n%s\nwant\n%s", seed, tick, got, saves[tick])
				}
			}

			live := &client{t: t, conn: r.conn}
			replay, _ := openRecording(t, live.saveRecording())
			for tick, want := range saves {
				if got := replay.exec(fmt.Sprintf("at %d save past.json", tick))[0].(repl.Snapshot).World; got != want {
					t.Fatalf("seed %d: at %d in the recording gives\n%s\nwant\n%s", seed, tick, got, want)
				}
			}
			const why = "why @hero limit 1000"
			if got, want := replay.exec(why)[0], live.exec(why)[0]; !reflect.DeepEqual(got, want) {
				t.Errorf("seed %d: why in the recording gives\n%v\nwant\n%v", seed, got, want)
			}
		})
	}
}

func TestThePastOfAHostSaysWhatWasNotRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		for range 2100 { // A game this large is recorded only on request.
			g.spawn()
		}
		g.World().Resume()
		r := playing(t, g.Host, g.frame)
		time.Sleep(10 * frameLength)
		r.refused(t.Context(), "at -2 count", "history has none of the game's components")
		r.do("record position")
		time.Sleep(10 * frameLength)
		r.refused(t.Context(), "at -2 print @hero.health.hp", "health is not recorded; history has position")
		r.refused(t.Context(), "at -15 print @hero.position.x", "recorded only from tick")
		if got := r.do("pause; at -3 let x = @hero.position.x; print @hero.position.x - x"); !strings.HasSuffix(strings.TrimSpace(got), "\n3") {
			t.Errorf("the hero's walk in 3 ticks: %s", got)
		}
		got := r.do("at -2 show @hero")
		if !strings.Contains(got, "left out: health") || !strings.Contains(got, "position") {
			t.Errorf("show of a partly recorded entity: %s", got)
		}
		if got := r.do("trace @hero.position.x"); !strings.Contains(got, "recorded only from tick") {
			t.Errorf("trace does not say where it begins: %s", got)
		}
	})
}

func TestLoadAndRestoreOnAHost(t *testing.T) {
	inBothModes(t, nil, func(t *testing.T, r *fixture) {
		const state = "select name, position.x, health.hp, health.rival.name order by position.x; print score"
		r.do("tick 4; checkpoint start")
		want := r.do(state)
		saved := repl.Source{Path: "a.json", Text: r.savedBy("save a.json")}

		r.do("tick 3; restore start")
		if got := r.do(state); got != want {
			t.Errorf("after restore:\n%s\nwant\n%s", got, want)
		}

		r.do("tick 3; despawn @hero; spawn position{x: 50}")
		if _, err := r.conn.Exec(t.Context(), repl.Request{Text: "load a.json", Sources: []repl.Source{saved}}); err != nil {
			t.Fatal(err)
		}
		if got := r.do(state); got != want {
			t.Errorf("after load:\n%s\nwant\n%s", got, want)
		}

		// The orc's rival at the checkpoint has died, and its namesake is another entity.
		if got := r.do("set @orc.health.hp = 1; restore start; print @orc.health.hp"); !strings.HasSuffix(strings.TrimSpace(got), "\n8") {
			t.Errorf("after a restore that refers to the dead: %s", got)
		}
	})
}
