package repl_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/feed"
	"github.com/ecsctl/ecsctl/world/save"
)

// simCell is the type of the components p and q, which Go owns. Scripts define r and s alike.
type simCell struct {
	N     int
	Trail []int
	Peer  world.Entity
}

// simSystem is a random system that writes one component and reads another, in Go or as a script.
type simSystem struct {
	writes, reads string
	inGo, always  bool
	script        string
	every         time.Duration
	everyTicks    int
	structural    bool // it spawns and despawns, and so cannot be parallel
}

// simulation is a random game.
type simulation struct {
	seed       int64
	population int
	systems    []simSystem
}

// In these commands, W stands for the component written and R for the one read.
var (
	simCommands = []string{
		"set W.n = (W.n + R.n + randInt(0, 9)) % 100",
		"set W.n = int(dt * 1000) + tick where rand() < 0.3",
		"set W.trail += [R.n] where R && len(W.trail) < 3",
		"set W.peer = R.peer ?? self",
		"set W.n = count(R.n > 50) where id(self) % 17 == 0",
		"set W.n = W.peer.R.n",
		"add W{n: R.n} where R.n % 3 == 0",
		"remove W where R.n % 5 == 1",
	}
	simStructural = []string{
		"spawn (randInt(0, 20)) W{n: randInt(0, 99)}",
		"spawn W; set W.peer = spawned where W.n % 4 == 0",
		"despawn where R.n % 7 == tick % 7",
		"ensure @boss W{n: tick}",
	}
)

func drawCommand(t *rapid.T, choices []string, writes, reads string) string {
	return strings.NewReplacer("W", writes, "R", reads).Replace(drawOne(t, "command", choices...))
}

func drawSimulation(t *rapid.T) simulation {
	sim := simulation{seed: rapid.Int64Range(0, 999).Draw(t, "seed"), population: drawOne(t, "population", 5, 40, 220)}
	for range 2 + rapid.IntRange(0, 5).Draw(t, "systems") {
		s := simSystem{inGo: rapid.Bool().Draw(t, "in Go"), structural: drawOne(t, "structural", false, false, false, true)}
		s.always = rapid.Bool().Draw(t, "always")
		components := []string{"p", "q", "r", "s"}
		if s.inGo {
			components = components[:2]
		}
		s.writes = drawOne(t, "writes", components...)
		s.reads = drawOne(t, "reads", append([]string{s.writes, s.writes}, components...)...)
		switch drawOne(t, "interval", "", "", "time", "ticks") {
		case "time":
			s.every = drawOne[time.Duration](t, "every", 10, 40, 50) * time.Millisecond
		case "ticks":
			s.everyTicks = rapid.IntRange(1, 4).Draw(t, "every")
		}
		for range rapid.IntRange(1, 3).Draw(t, "commands") {
			s.script += drawCommand(t, simCommands, s.writes, s.reads) + "\n"
		}
		if s.structural {
			s.script += drawCommand(t, simStructural, s.writes, s.reads) + "\n"
		}
		sim.systems = append(sim.systems, s)
	}
	return sim
}

func (s simSystem) runInGo(writes, reads world.Component[simCell]) func(*world.Tx) error {
	return func(tx *world.Tx) error {
		world.EditEach2(tx, writes, reads, func(e world.Entity, w *simCell, r simCell) {
			w.N = (w.N + r.N + tx.Rand().IntN(10) + int(tx.DT()*1000)) % 100
			if len(w.Trail) < 2 {
				w.Trail = append(w.Trail, w.N)
			}
			w.Trail[0]++
			if s.structural && w.N < 4 {
				tx.Despawn(e)
			} else if s.structural && w.N > 95 {
				w.Peer = tx.Spawn(writes.Of(simCell{Peer: e}))
			}
		})
		return nil
	}
}

// start builds the game. Its first entities lie across the end of a page.
func (sim simulation) start(t *rapid.T, parallel bool) *subject {
	w := world.New()
	handles := map[string]world.Component[simCell]{"p": world.RegisterAs[simCell](w, "p"), "q": world.RegisterAs[simCell](w, "q")}
	game := newSubject(t, w)
	game.must(save.Load(w, strings.NewReader(`{"format":"ecsctl-world","version":1,"clock":{"nextId":"@1010"},"entities":[]}`)))
	game.run(fmt.Sprintf(`seed %d; rate 50
		define r { n: int, trail: [int], peer: entity }
		define s { n: int, trail: [int], peer: entity }
		spawn %d p{n: randInt(0, 99)} q{n: i} r{n: randInt(0, 99)} s`, sim.seed, sim.population))
	for i, s := range sim.systems {
		name, together := fmt.Sprint("s", i), parallel && !s.structural
		if s.inGo {
			writes, reads := handles[s.writes], handles[s.reads]
			w.AddSystem(world.System{
				Name: name, Reads: world.Uses(reads), Writes: world.Uses(writes), Run: s.runInGo(writes, reads),
				Every: s.every, EveryTicks: s.everyTicks, Always: s.always, Parallel: together,
			})
			continue
		}
		head := fmt.Sprintf("system %s reads %s writes %s", name, s.reads, s.writes)
		if s.every > 0 {
			head += " every " + s.every.String()
		} else if s.everyTicks > 0 {
			head += fmt.Sprintf(" every %d ticks", s.everyTicks)
		}
		if s.always {
			head += " always"
		}
		if together {
			head += " parallel"
		}
		game.run(head + " {\n" + s.script + "}")
	}
	return game
}

// frames calls Tick as a game does, at the rate that start sets.
func (s *subject) frames(n int) {
	for range n {
		s.must(s.world.Tick(time.Second / 50))
	}
}

func TestPropertyRewindRepeatsExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := drawSimulation(t).start(t, rapid.Bool().Draw(t, "parallel"))
		n := rapid.IntRange(1, 16).Draw(t, "n")
		k := rapid.IntRange(1, n).Draw(t, "k")
		game.run(fmt.Sprintf("repeat %d { tick }", n-k))
		earlier := game.saved()
		game.run(fmt.Sprint("tick ", k))
		later := game.saved()

		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			game.frames(rapid.IntRange(0, 4).Draw(t, "paused frames"))
			game.run(drawOne(t, "edit", "print 1", "despawn where rand() < 0.5", "ensure @late p", "step s0"))
		}
		game.run(fmt.Sprint("rewind ", k))
		game.wantSaved(earlier)
		game.run(fmt.Sprint("tick ", k))
		game.wantSaved(later)
	})
}

func TestPropertyParallelEqualsSequential(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sim, ticks := drawSimulation(t), rapid.IntRange(1, 12).Draw(t, "ticks")
		sequential, parallel := sim.start(t, false), sim.start(t, true)
		sequential.frames(ticks)
		parallel.frames(ticks)
		if sequential.world.Paused() || parallel.world.Paused() {
			t.Fatal("a system failed")
		}
		// Only the flag differs, in a system's record and in its source.
		unflagged := strings.NewReplacer(`,"parallel":true`, "", " parallel {", " {")
		sequential.wantSaved(unflagged.Replace(parallel.saved()))
	})
}

func TestPropertyFeedReplays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := drawSimulation(t).start(t, rapid.Bool().Draw(t, "parallel"))
		game.run("define resource goal { at: entity }; spawn @hero q")
		var start bytes.Buffer
		f, err := feed.Follow(t.Context(), game.world, &start)
		game.must(err)
		for range rapid.IntRange(5, 25).Draw(t, "commands") {
			game.frames(rapid.IntRange(0, 1).Draw(t, "frames"))
			// Some fail, such as a rewind too far, and those must leave no trace either.
			_, _ = game.try(drawOne(t, "command",
				"tick", "rewind 1", "step", "back", "undo", "tick 2", "redo", "step s1", "back 3", "disable s0", "enable s0",
				"spawn @hero p{n: randInt(0, 9)}", "despawn @hero", "name @1011 hero", "seed 5", "rate 10",
				"define r { n: int32, trail: [int], peer: entity, mood: any = 1.0 }", "define resource goal { at: entity }",
				"set goal.at = @1012", "rename goal to aim", "drop resource goal force", "drop system s1",
				"let e = spawned; system follow every 2 ticks before s0 { set s.peer = e }",
				drawCommand(t, simCommands, "p", "r"), drawCommand(t, simStructural, "s", "q")))
		}
		f.Close()

		mirror := &subject{t: t, world: world.New()}
		mirror.must(save.Load(mirror.world, &start))
		for {
			event, err := f.Next(t.Context())
			if errors.Is(err, io.EOF) {
				break
			}
			mirror.must(err)
			mirror.must(feed.Replay(mirror.world, event))
		}
		mirror.wantSaved(game.saved())
	})
}
