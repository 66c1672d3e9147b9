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

// World returns a world of n entities whose components are defined at run time. sparse is the
// number of extra components. Each has one integer field, and is on a random 1% of the entities.
func World(n, sparse int, options ...world.Option) *world.World {
	w := world.New(options...)
	integer := &schema.Type{Kind: schema.KindInt, Bits: 64}
	float := &schema.Type{Kind: schema.KindFloat, Bits: 64}
	kind := &schema.Type{Kind: schema.KindEnum, Fields: []schema.Field{
		{Name: "idle"}, {Name: "wander"}, {Name: "chase"}, {Name: "flee"},
	}}

	var position, velocity, health, ai *journal.Table
	var sparseTables []*journal.Table
	edit(w, func(tx *journal.Tx) {
		position = define(tx, "position", float, "x", "y")
		velocity = define(tx, "velocity", float, "x", "y")
		health = define(tx, "health", integer, "hp", "max")
		ai = define(tx, "ai", kind, "kind")
		for i := range sparse {
			sparseTables = append(sparseTables, define(tx, "sparse"+strconv.Itoa(i), integer, "n"))
		}
	})

	next, stop := iter.Pull(Entities(n))
	defer stop()
	random := rand.New(rand.NewPCG(3, 4))
	// A page stays unpacked until its transaction ends, so spawning in batches bounds the memory used.
	const batch = 16 * column.PageSize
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
				for _, t := range sparseTables {
					if random.IntN(100) == 0 {
						set(tx, t, e, int64(1))
					}
				}
			}
		})
	}
	return w
}

// define adds a struct component whose fields all have type t.
func define(tx *journal.Tx, name string, t *schema.Type, fields ...string) *journal.Table {
	c := &schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}}
	for _, f := range fields {
		c.Type.Fields = append(c.Type.Fields, schema.Field{Name: f, Type: t})
	}
	must(tx.Define(column.NewLayout(c)))
	return tx.Table(name)
}

// set writes the fields of an entity's component, in the order of their definition.
func set(tx *journal.Tx, t *journal.Table, e schema.Entity, fields ...any) {
	for i, v := range fields {
		tx.Set(t, e, i, v)
	}
}

// edit runs fn in one transaction, on behalf of the game.
func edit(w *world.World, fn func(*journal.Tx)) {
	c := (*core.World)(w)
	ctx := context.Background()
	must(c.Lock(ctx))
	defer c.Unlock()
	_, err := c.Edit(ctx, journal.Author{Cause: journal.ByGame}, func(tx *journal.Tx) error {
		fn(tx)
		return nil
	})
	must(err)
}
