package host_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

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
		})
	}
}
