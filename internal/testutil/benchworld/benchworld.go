// Package benchworld builds the standard world, which the benchmarks of several packages measure.
// Its own benchmarks check the targets for queries, systems and memory in docs/performance.md.
//
// Every entity has a position, with x uniform from 0 to 1,000. A random half have a velocity,
// another random half have health, and a tenth have an enum. [World] defines those components at
// run time, and [NewGame] registers them as Go structs.
package benchworld

import (
	"iter"
	"math/rand/v2"
)

// Q and U have the names that docs/performance.md gives them.
const (
	// Q is the standard query condition. It matches 1.25% of the entities.
	Q = "health.hp < 10 && position.x > 500.0"
	// U is the standard update.
	U = "set position.x += velocity.x * dt, position.y += velocity.y * dt"
	// VectorU is U written with vectors.
	VectorU = "set position += velocity * dt"
)

// These are the components, as a Go game would declare them.
type (
	// Position is where an entity is.
	Position struct{ X, Y float64 }
	// Velocity is how fast an entity moves.
	Velocity struct{ X, Y float64 }
	// Health has an HP from 0 to 199.
	Health struct{ HP, Max int64 }
	// AI holds the enum.
	AI struct {
		Kind string `ecs:"kind,enum=idle|wander|chase|flee"`
	}
)

// Entity is the data of one entity. A component that the entity lacks is nil.
type Entity struct {
	Position Position
	Velocity *Velocity
	Health   *Health
	AI       *AI
}

// Entities yields the same n entities every time. The pointers in an Entity are valid only until
// the next one is yielded.
func Entities(n int) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		kinds := []AI{{"idle"}, {"wander"}, {"chase"}, {"flee"}}
		var velocity Velocity
		var health Health
		for range n {
			e := Entity{Position: Position{X: random.Float64() * 1000, Y: random.Float64() * 1000}}
			if random.IntN(2) == 0 {
				velocity = Velocity{X: random.Float64()*2 - 1, Y: random.Float64()*2 - 1}
				e.Velocity = &velocity
			}
			if random.IntN(2) == 0 {
				health = Health{HP: random.Int64N(200), Max: 200}
				e.Health = &health
			}
			if random.IntN(10) == 0 {
				e.AI = &kinds[random.IntN(len(kinds))]
			}
			if !yield(e) {
				return
			}
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
