package host_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

type (
	position struct{ X, Y int }
	health   struct {
		HP    int
		Log   []string
		Rival *actor
		seed  int
	}
	actor struct {
		ID       int
		Name     string
		Position *position
		Health   *health
	}
	score struct{ Points int }
)

// game has entities as structs, and a loop of its own.
type game struct {
	*host.Host
	actors []*actor
	nextID int
	score  score
	blinks int
}

func (g *game) spawn() *actor {
	g.actors = append(g.actors, &actor{ID: g.nextID})
	g.nextID++
	return g.actors[len(g.actors)-1]
}

// despawn takes the nameless rivals of a along.
func (g *game) despawn(a *actor) {
	g.actors = slices.DeleteFunc(g.actors, func(b *actor) bool { return b == a || (b.Name == "" && b.Health != nil && b.Health.Rival == a) })
}

func newGame(options ...host.Option) *game {
	g := &game{}
	hero, orc, sign := g.spawn(), g.spawn(), g.spawn()
	hero.Name, hero.Position, hero.Health = "hero", &position{}, &health{HP: 30, seed: 7}
	orc.Name, orc.Position, orc.Health = "orc", &position{X: 3}, &health{HP: 8, Rival: hero}
	sign.Position = &position{X: 9}
	g.Host = host.New(g.ecs(), append(options, host.Resource("", &g.score))...)
	g.World().Pause()
	return g
}

func (g *game) ecs() host.World {
	return host.Structs[actor, int]{
		Entities: func() []*actor { return g.actors },
		ID:       func(a *actor) int { return a.ID },
		Name:     func(a *actor) string { return a.Name },
		Spawn:    g.spawn,
		Despawn:  g.despawn,
	}.World()
}

func (g *game) walk() {
	for _, a := range g.actors {
		if a.Name == "hero" && a.Position != nil {
			a.Position.X++
		}
	}
}

func (g *game) fight() {
	for _, a := range g.actors {
		if h := a.Health; h != nil && h.Rival != nil && h.Rival.Health != nil && a.Position != nil && h.Rival.Position.X >= a.Position.X {
			h.Rival.Health.HP--
			g.score.Points++
		}
	}
}

func (g *game) frame() {
	g.Frame(frameLength)
	g.System("walk", g.walk)
	g.System("fight", g.fight)
	g.Always("blink", func() { g.blinks++ })
}

// loop calls frame until the test ends, and returns after the first call.
func loop(t *testing.T, frame func()) {
	frame()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			frame()
			runtime.Gosched()
		}
	})
	t.Cleanup(func() { cancel(); running.Wait() })
}

func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no transcripts", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			bothWays(t, shapes[name], func(t *testing.T, r *rig) {
				path, _ := filepath.Abs(path)
				text, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				t.Chdir(t.TempDir())
				transcript.Golden(t, path, transcript.Replay(t, &repl.Shell{Conn: r.conn}, string(text)))
			})
		})
	}
}
