package host

import "reflect"

// World is the interface to a game's own ECS. A component is identified by c, its index in Types.
//
// An id may be any number, but a game that reuses ids must include a generation in
// them: see [Generations]. The methods receive only ids that came from Entities or
// Spawn. Except for Alive, they receive only the ids of living entities.
type World interface {
	// Types lists the component types. Later calls may return more types, at the end.
	Types() []reflect.Type
	// Entities yields every living entity, in any order.
	Entities(yield func(id uint64) bool)
	// Alive reports whether the entity still exists.
	Alive(id uint64) bool
	// Get returns a pointer to a component or to a copy of it, or nil if the entity lacks it.
	// The caller reads the value before its next call, and never writes through the pointer.
	Get(id uint64, c int) any
	// Set copies what ptr points to into a component, which it adds if the entity lacks it.
	Set(id uint64, c int, ptr any) error
	// Remove removes a component that the entity has.
	Remove(id uint64, c int) error
	// Spawn makes an entity, which must be alive as soon as Spawn returns.
	Spawn() (uint64, error)
	// Despawn destroys an entity.
	Despawn(id uint64) error
}
