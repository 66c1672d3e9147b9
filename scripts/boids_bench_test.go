package scripts_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/scripts"
	"github.com/ecsctl/ecsctl/world"
)

// The flock has 2,000 boids to a square of 1,000, and each sees 30 around it.
const (
	sight = 30
	space = 10
	speed = 30
)

func sideFor(count int) float64 { return 1000 * math.Sqrt(float64(count)/2000) }

// BenchmarkBoids times a tick of boids.ecs against the same rules written in Go with a grid. The
// three flocks take turns, so that they share the state of the machine.
func BenchmarkBoids(b *testing.B) {
	ticks := []func(){newGoFlock(2000).tick, scriptFlock(b, 2000), scriptFlock(b, 20_000)}
	var took [3]time.Duration
	for b.Loop() {
		for i, tick := range ticks {
			tick() // The first tick warms the caches.
			start := time.Now()
			tick()
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ms/Go-tick")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/tick")
	b.ReportMetric(float64(took[1])/float64(took[0]), "x-Go")
	b.ReportMetric(float64(took[2])/float64(took[1]), "x-at-20000")
}

// scriptFlock returns a function that runs one tick of boids.ecs with count boids.
func scriptFlock(b *testing.B, count int) (tick func()) {
	script, err := scripts.FS.ReadFile("boids.ecs")
	if err != nil {
		b.Fatal(err)
	}
	w := world.New()
	conn, err := repl.Open(b.Context(), w, repl.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { conn.Close() })
	resize := fmt.Sprintf(`
		set rules.size = %v, rules.sight = %d, rules.space = %d
		despawn where true
		spawn %d like boid position({x: rand(), y: rand()} * rules.size) velocity{x: rand() - 0.5, y: rand() - 0.5}`,
		sideFor(count), sight, space, count)
	if _, err := conn.Exec(b.Context(), repl.Request{Text: string(script) + resize, Script: true}); err != nil {
		b.Fatal(err)
	}
	return func() {
		if err := w.Tick(time.Second / 60); err != nil {
			b.Fatal(err)
		}
	}
}

type vec struct{ x, y float64 }

func (v vec) plus(o vec) vec      { return vec{v.x + o.x, v.y + o.y} }
func (v vec) minus(o vec) vec     { return vec{v.x - o.x, v.y - o.y} }
func (v vec) times(f float64) vec { return vec{v.x * f, v.y * f} }
func (v vec) squared() float64    { return v.x*v.x + v.y*v.y }

// goFlock is boids.ecs as a Go programmer would write it. It allocates nothing in a tick.
type goFlock struct {
	side                        float64
	positions, velocities, next []vec
	width                       int
	cells                       [][]int32
}

func newGoFlock(count int) *goFlock {
	f := &goFlock{side: sideFor(count), next: make([]vec, count)}
	f.width = int(f.side/sight) + 1
	f.cells = make([][]int32, f.width*f.width)
	rng := rand.New(rand.NewPCG(1, 2))
	for range count {
		f.positions = append(f.positions, vec{rng.Float64(), rng.Float64()}.times(f.side))
		f.velocities = append(f.velocities, vec{rng.Float64() - 0.5, rng.Float64() - 0.5})
	}
	return f
}

func (f *goFlock) tick() {
	for i := range f.cells {
		f.cells[i] = f.cells[i][:0]
	}
	for i, p := range f.positions {
		cell := int(p.y/sight)*f.width + int(p.x/sight)
		f.cells[cell] = append(f.cells[cell], int32(i))
	}
	for i := range f.positions {
		v := f.velocities[i].plus(f.steering(i))
		f.next[i] = v.times(speed / math.Sqrt(v.squared()))
	}
	f.velocities, f.next = f.next, f.velocities

	wrap := func(x float64) float64 { return x - f.side*math.Floor(x/f.side) }
	for i, p := range f.positions {
		p = p.plus(f.velocities[i].times(1.0 / 60))
		f.positions[i] = vec{wrap(p.x), wrap(p.y)}
	}
}

func (f *goFlock) steering(i int) vec {
	p := f.positions[i]
	var center, heading, away vec
	var seen float64
	column, row := int(p.x/sight), int(p.y/sight)
	for y := max(row-1, 0); y <= min(row+1, f.width-1); y++ {
		for x := max(column-1, 0); x <= min(column+1, f.width-1); x++ {
			for _, other := range f.cells[y*f.width+x] {
				offset := p.minus(f.positions[other])
				if int(other) == i || offset.squared() >= sight*sight {
					continue
				}
				seen++
				center = center.plus(f.positions[other])
				heading = heading.plus(f.velocities[other])
				if offset.squared() < space*space {
					away = away.plus(offset)
				}
			}
		}
	}
	if seen == 0 {
		return vec{}
	}
	cohesion := center.times(1 / seen).minus(p).times(0.02)
	alignment := heading.times(1 / seen).minus(f.velocities[i]).times(0.08)
	return cohesion.plus(alignment).plus(away.times(0.5))
}
