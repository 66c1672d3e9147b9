// Package world is an entity-component-system store for Go games, made to be
// inspected and debugged while it runs.
//
// Components are plain Go types. [Register] returns a handle for one, and the
// handle reads and writes it inside a transaction:
//
//	w := world.New()
//	position, velocity := world.Register[Position](w), world.Register[Velocity](w)
//	w.AddSystem(world.System{
//		Name: "move", Reads: world.Uses(velocity), Writes: world.Uses(position),
//		Run: func(tx *world.Tx) error {
//			world.EditEach2(tx, position, velocity, func(_ world.Entity, p *Position, v Velocity) {
//				p.X += v.X * tx.DT()
//			})
//			return nil
//		},
//	})
//
// # Rules
//
// A world has one lock, which [World.Tick], [World.View] and [World.Update] take.
// Any goroutine may call them, but never from inside a system or another of them.
//
// Data is reached only through the [Tx] that those calls and systems are given.
// Pointers to components stay good, whatever is spawned, added or despawned,
// until that function returns, and must not be kept beyond it. The same goes for
// the slices and maps inside a component.
//
// Misuse, such as touching a component that the system did not declare or
// setting one on a dead entity, ends the transaction with an error.
//
// Ids count from 1 and are never reused, so a reference to a despawned entity
// stays dead. Only a client's rewind gives ids out again, as it takes back every
// reference in the world: keep those that must survive one in a component or resource.
// Iteration is in id order, which makes a run repeatable.
package world
