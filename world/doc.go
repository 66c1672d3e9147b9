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
// # Locking
//
// A world has one lock. [World.Tick], [World.View] and [World.Update] hold it while they run.
// Any goroutine may call them. Never call them from a system, or from a function that was passed
// to View or Update, because the lock is already held there.
//
// # Transactions
//
// All access to a world's data goes through a [Tx]. Systems receive one, and so do the functions
// passed to View and Update.
//
// A pointer to a component is valid until the function that received the Tx returns, even if that
// function spawns or despawns entities or adds components. Do not keep the pointer after that.
// The same rule applies to the slices and maps inside a component.
//
// Misusing a Tx ends the transaction with an error. For example, a system must not access a
// component that it did not declare, or set a component on a dead entity.
//
// # Entity ids
//
// Entity ids start at 1 and are not reused, so a reference to a despawned entity never comes to
// mean another entity. Iteration is in id order, which makes a run repeatable.
//
// There is one exception. When a client, such as the ecsctl inspector, rewinds the world, the ids
// of the entities that the rewind removed are used again. A rewind restores the references that
// are stored in the world, but not those in the game's own variables. If a reference must stay
// correct across a rewind, store it in a component or resource.
package world
