// Package benchworld builds the world that benchmarks measure.
//
// Every entity has a position, with x uniform from 0 to 1,000. A random half have
// a velocity, another random half have health, and a tenth have an enum.
package benchworld

import (
	"context"
	"iter"
	"math/rand/v2"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
	"github.com/ecsctl/ecsctl/world"
)

const (
	// Q is the standard condition. It matches 1.25% of the entities.
	Q = "health.hp < 10 && position.x > 500.0"
	// U is the standard update.
	U = "set position.x += velocity.x * dt, position.y += velocity.y * dt"
)

// The components, as a Go game would have them.
type (
	// Position is where an entity is.
	Position struct{ X, Y float64 }
	// Velocity is how fast it moves.
	Velocity struct{ X, Y float64 }
	// Health has an HP from 0 to 199.
	Health struct{ HP, Max int64 }
	// AI holds the enum.
	AI struct {
		Kind string `ecs:"kind,enum=idle|wander|chase|flee"`
	}
)

// Entity is the data of one entity. What it lacks is nil.
type Entity struct {
	Position Position
	Velocity *Velocity
	Health   *Health
	AI       *AI
}

// Entities yields the same n entities every time. The pointers in one are good until the next.
func Entities(n int) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		r, kinds := rand.New(rand.NewPCG(1, 2)), []AI{{"idle"}, {"wander"}, {"chase"}, {"flee"}}
		var velocity Velocity
		var health Health
		for range n {
			e := Entity{Position: Position{r.Float64() * 1000, r.Float64() * 1000}}
			if r.IntN(2) == 0 {
				velocity, e.Velocity = Velocity{r.Float64()*2 - 1, r.Float64()*2 - 1}, &velocity
			}
			if r.IntN(2) == 0 {
				health, e.Health = Health{r.Int64N(200), 200}, &health
			}
			if r.IntN(10) == 0 {
				e.AI = &kinds[r.IntN(len(kinds))]
			}
			if !yield(e) {
				return
			}
		}
	}
}

// World returns a world of n entities whose components are defined at run time. Each of
// the sparse further ones, which have one integer, is on a random 1% of the entities.
func World(n, sparse int, options ...world.Option) *world.World {
	w := world.New(options...)
	integer, float := &schema.Type{Kind: schema.KindInt, Bits: 64}, &schema.Type{Kind: schema.KindFloat, Bits: 64}
	kind := &schema.Type{Kind: schema.KindEnum, Fields: []schema.Field{{Name: "idle"}, {Name: "wander"}, {Name: "chase"}, {Name: "flee"}}}
	var position, velocity, health, ai *journal.Table
	var tags []*journal.Table
	edit(w, func(tx *journal.Tx) {
		position, velocity = define(tx, "position", float, "x", "y"), define(tx, "velocity", float, "x", "y")
		health, ai = define(tx, "health", integer, "hp", "max"), define(tx, "ai", kind, "kind")
		for i := range sparse {
			tags = append(tags, define(tx, "sparse"+strconv.Itoa(i), integer, "n"))
		}
	})
	next, stop := iter.Pull(Entities(n))
	defer stop()
	r := rand.New(rand.NewPCG(3, 4))
	const batch = 16 * column.PageSize // a transaction keeps every page that it edits dense
	for done := 0; done < n; done += batch {
		edit(w, func(tx *journal.Tx) {
			for range min(batch, n-done) {
				data, _ := next()
				e := tx.Spawn()
				set(tx, position, e, data.Position.X, data.Position.Y)
				if v := data.Velocity; v != nil {
					set(tx, velocity, e, v.X, v.Y)
				}
				if h := data.Health; h != nil {
					set(tx, health, e, h.HP, h.Max)
				}
				if data.AI != nil {
					set(tx, ai, e, data.AI.Kind)
				}
				for _, t := range tags {
					if r.IntN(100) == 0 {
						set(tx, t, e, int64(1))
					}
				}
			}
		})
	}
	return w
}

func define(tx *journal.Tx, name string, t *schema.Type, fields ...string) *journal.Table {
	c := &schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}}
	for _, f := range fields {
		c.Type.Fields = append(c.Type.Fields, schema.Field{Name: f, Type: t})
	}
	must(tx.Define(column.NewLayout(c)))
	return tx.Table(name)
}

func set(tx *journal.Tx, t *journal.Table, e schema.Entity, fields ...any) {
	for i, v := range fields {
		tx.Set(t, e, i, v)
	}
}

func edit(w *world.World, fn func(*journal.Tx)) {
	c, ctx := (*core.World)(w), context.Background()
	must(c.Lock(ctx))
	defer c.Unlock()
	_, err := c.Edit(ctx, journal.Author{Cause: journal.ByGame}, func(tx *journal.Tx) error { fn(tx); return nil })
	must(err)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Game is the standard world with Go components.
type Game struct {
	*world.World
	Position world.Component[Position]
	Velocity world.Component[Velocity]
	Health   world.Component[Health]
	AI       world.Component[AI]
}

// NewGame returns a game of n entities.
func NewGame(n int, options ...world.Option) *Game {
	w := world.New(options...)
	g := &Game{w, world.Register[Position](w), world.Register[Velocity](w), world.Register[Health](w), world.Register[AI](w)}
	must(w.Update(func(tx *world.Tx) error {
		for data := range Entities(n) {
			e := tx.Spawn(g.Position.Of(data.Position))
			if data.Velocity != nil {
				g.Velocity.Set(tx, e, *data.Velocity)
			}
			if data.Health != nil {
				g.Health.Set(tx, e, *data.Health)
			}
			if data.AI != nil {
				g.AI.Set(tx, e, *data.AI)
			}
		}
		return nil
	}))
	return g
}
