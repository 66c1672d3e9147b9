package world_test

import (
	"fmt"
	"log"
	"time"

	"github.com/ecsctl/ecsctl/world"
)

func Example() {
	type Position struct{ X float64 }
	type Velocity struct{ X float64 }

	w := world.New()
	position, velocity := world.Register[Position](w), world.Register[Velocity](w)
	w.AddSystem(world.System{
		Name: "move", Reads: world.Uses(velocity), Writes: world.Uses(position),
		Run: func(tx *world.Tx) error {
			world.EditEach2(tx, position, velocity, func(_ world.Entity, p *Position, v Velocity) {
				p.X += v.X * tx.DT()
			})
			return nil
		},
	})
	err := w.Update(func(tx *world.Tx) error {
		tx.SetName(tx.Spawn(position, velocity.Of(Velocity{X: 3})), "ball")
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Tick(time.Second / 2); err != nil {
		log.Fatal(err)
	}
	_ = w.View(func(tx *world.Tx) error {
		for e, p := range position.Each(tx) {
			fmt.Println(tx.Name(e), p.X)
		}
		return nil
	})
	// Output: ball 1.5
}

// A filter and Get join components for reading, in a loop that can stop early.
func ExampleComponent_Each() {
	type Label string
	type Health struct{ HP int }

	w := world.New()
	label, health := world.Register[Label](w), world.Register[Health](w)
	_ = w.Update(func(tx *world.Tx) error {
		tx.Spawn(label.Of("wall"))
		tx.Spawn(label.Of("door"), health.Of(Health{HP: 3}))
		tx.Spawn(label.Of("orc"), health.Of(Health{HP: 1}))

		for e, name := range label.Each(tx, world.All(health)) {
			if h, _ := health.Get(tx, e); h.HP < 5 {
				fmt.Println("the first of", tx.Count(world.All(health)), "to be weak is the", name)
				break
			}
		}
		return nil
	})
	// Output: the first of 2 to be weak is the door
}
