package benchworld

import (
	"context"
	"math"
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

	var position, velocity, health, ai *writer
	var sparseWriters []*writer
	edit(w, func(tx *journal.Tx) {
		position = define(tx, "position", float, "x", "y")
		velocity = define(tx, "velocity", float, "x", "y")
		health = define(tx, "health", integer, "hp", "max")
		ai = define(tx, "ai", kind, "kind")
		for i := range sparse {
			sparseWriters = append(sparseWriters, define(tx, "sparse"+strconv.Itoa(i), integer, "n"))
		}
	})

	c := (*core.World)(w)
	must(c.Lock(context.Background()))
	defer c.Unlock()
	must(c.Load(context.Background(), func(tx *journal.Tx) error {
		random := rand.New(rand.NewPCG(3, 4))
		nextSparse := gap(random) // counts down the pairs of an entity and a sparse component
		for data := range Entities(n) {
			e := tx.Spawn()
			put(tx, position, e, data.Position.X, data.Position.Y)
			if v := data.Velocity; v != nil {
				put(tx, velocity, e, v.X, v.Y)
			}
			if h := data.Health; h != nil {
				put(tx, health, e, h.HP, h.Max)
			}
			if data.AI != nil {
				put(tx, ai, e, data.AI.Kind)
			}
			for ; nextSparse < sparse; nextSparse += 1 + gap(random) {
				put(tx, sparseWriters[nextSparse], e, int64(1))
			}
			nextSparse -= sparse

			// A page stays dense until it is packed, so packing now and then bounds the memory used.
			if e%(16*column.PageSize) == column.PageSize-1 {
				must(tx.PackPages())
			}
		}
		return nil
	}))
	return w
}

// gap returns how many trials fail before the next that succeeds, if 1% of them do.
func gap(random *rand.Rand) int { return int(random.ExpFloat64() / -math.Log(0.99)) }

// writer writes the fields of a component straight into its pages.
type writer struct {
	table  *journal.Table
	fields []*column.Part
}

// define adds a struct component whose fields all have type t.
func define(tx *journal.Tx, name string, t *schema.Type, fields ...string) *writer {
	c := &schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}}
	for _, f := range fields {
		c.Type.Fields = append(c.Type.Fields, schema.Field{Name: f, Type: t})
	}
	must(tx.Define(column.NewLayout(c)))

	out := &writer{table: tx.Table(name)}
	for i := range fields {
		out.fields = append(out.fields, out.table.Part([]int{i}))
	}
	return out
}

// put gives an entity a component, whose fields are in the order of their definition.
func put[T any](tx *journal.Tx, to *writer, e schema.Entity, fields ...T) {
	page, slot := tx.Add(to.table, e)
	for i, v := range fields {
		*column.At[T](page.Strided(to.fields[i]), uint16(slot)) = v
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
