package main

import (
	"iter"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

// The entities wrap around in a field of this size.
const (
	fieldWidth  = 400
	fieldHeight = 250
)

type (
	Position struct{ X, Y float64 }
	Health   struct{ HP, Max int }
)

// startOf scatters the entities over the field. Each value of hp from 0 to 99 is equally common.
func startOf(i int) (Position, Health) {
	return Position{X: float64(i*7919%4001) / 4001 * fieldWidth, Y: float64(i*613%997) / 997 * fieldHeight},
		Health{HP: i % 100, Max: 100}
}

func (p *Position) move() {
	p.X += 1.125
	if p.X >= fieldWidth {
		p.X -= fieldWidth
	}
}

// idler busies a system for a little longer in each frame, up to a limit, and then starts again. The
// system's mean time therefore changes in every tick, and so does the text of the Systems pane.
type idler struct {
	frames int
	// took is how long the last call of idle took.
	took time.Duration
}

func (i *idler) idle() {
	const step, period = 2 * time.Microsecond, 256
	i.frames++
	start := time.Now()
	for i.took = 0; i.took < time.Duration(i.frames%period)*step; {
		i.took = time.Since(start)
	}
}

func newWorldGame(entities int) game {
	w := world.New()
	position := world.Register[Position](w)
	health := world.Register[Health](w)
	err := w.Update(func(tx *world.Tx) error {
		for i := range entities {
			p, h := startOf(i)
			tx.Spawn(position.Of(p), health.Of(h))
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}

	var idler idler
	move := func(tx *world.Tx) error {
		idler.idle()
		for _, p := range position.EditEach(tx) {
			p.move()
		}
		return nil
	}
	w.AddSystem(world.System{Name: "move", Writes: []world.Handle{position}, Run: move})
	tick := func() {
		if err := w.Tick(frameLength); err != nil {
			log.Fatal(err)
		}
	}

	// History is recorded inside the system, so the game's own time is that of a tick with no client.
	own := medianTime(func() {
		idler.frames = -1 // The idler does not wait in its first frame.
		tick()
	})
	return game{world: w, frame: func() time.Duration {
		tick()
		return own + idler.took
	}}
}

// medianTime returns how long fn usually takes, when it is called once in each frame.
func medianTime(fn func()) time.Duration {
	times := make([]time.Duration, 21)
	for i := range times {
		time.Sleep(frameLength)
		times[i] = timeOf(fn)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func timeOf(fn func()) time.Duration {
	start := time.Now()
	fn()
	return time.Since(start)
}

// hostGame returns the game of a host that has one system.
func hostGame(h *host.Host, move func()) game {
	var idler idler
	system := func() {
		idler.idle()
		move()
	}
	return game{world: h.World(), frame: func() (own time.Duration) {
		h.Frame(frameLength)
		h.System("move", func() { own = timeOf(system) })
		return own
	}}
}

type creature struct {
	ID       int
	Position *Position
	Health   *Health
}

func newStructsGame(entities int) game {
	all := make([]*creature, entities)
	for i := range all {
		p, h := startOf(i)
		all[i] = &creature{ID: i + 1, Position: &p, Health: &h}
	}
	h := host.Structs[creature, int]{
		Entities: func() []*creature { return all },
		ID:       func(c *creature) int { return c.ID },
	}.Host()
	return hostGame(h, func() {
		for _, c := range all {
			c.Position.move()
		}
	})
}

func newMapsGame(entities int) game {
	alive := map[int]bool{}
	positions := map[int]*Position{}
	healths := map[int]Health{}
	for i := range entities {
		p, h := startOf(i)
		alive[i+1] = true
		positions[i+1] = &p
		healths[i+1] = h
	}
	h := host.Maps[int]{
		Entities:   func() iter.Seq[int] { return maps.Keys(alive) },
		Alive:      func(e int) bool { return alive[e] },
		Components: []host.Store[int]{host.Map("position", &positions), host.Map("health", &healths)},
	}.Host()
	return hostGame(h, func() {
		for _, p := range positions {
			p.move()
		}
	})
}
