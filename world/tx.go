package world

import (
	"math/rand/v2"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Tx is a transaction, through which code reads and writes a world. It is valid only during the
// system run, [World.View] or [World.Update] that provided it.
type Tx struct{ journal *journal.Tx }

// Part is a component to pass to [Tx.Spawn]. Use [Component.Of] to give the component a value, or
// pass the [Component] itself to use its default value.
type Part interface{ addTo(tx *Tx, e Entity) }

// Spawn creates an entity with the given components, and returns it. The entity can be read and
// changed immediately. However, iterations that are already in progress skip it, and so do all
// queries in the system run that spawned it.
func (tx *Tx) Spawn(parts ...Part) Entity {
	e := tx.journal.Spawn()
	for _, p := range parts {
		p.addTo(tx, e)
	}
	return e
}

// Despawn removes e and its components. It does nothing if e is already dead. Queries stop matching
// e immediately. A system may despawn an entity without declaring the entity's components.
func (tx *Tx) Despawn(e Entity) { tx.journal.Despawn(e) }

// Alive reports whether e exists.
func (tx *Tx) Alive(e Entity) bool { return tx.journal.Alive(e) }

// SetName sets e's name, so that commands can refer to e as @name. An empty name removes the
// current one. The transaction ends with an error if e is dead, or if another living entity has the
// name.
func (tx *Tx) SetName(e Entity, name string) {
	if !tx.Alive(e) {
		journal.Fail("cannot name %s, which is dead", tx.journal.Label(e))
	}
	if err := tx.journal.SetName(e, name); err != nil {
		journal.Fail("%w", err)
	}
}

// Name returns e's name, or "" if e has none.
func (tx *Tx) Name(e Entity) string { return tx.journal.Name(e) }

// Named returns the entity that has the name, or the zero Entity if there is none. The result may
// be dead, because a despawned entity keeps its name until another entity takes it.
func (tx *Tx) Named(name string) Entity { return tx.journal.Named(name) }

// DT returns the number of seconds that this system run should simulate. That is normally the
// length of the tick. For a system with an interval, it is the time since its last run.
func (tx *Tx) DT() float64 { return tx.journal.DT }

// Ticks returns the number of ticks that the world has completed.
func (tx *Tx) Ticks() int64 { return tx.journal.Meta.Tick }

// Rand returns the system's random number generator. Each system has its own, so one system never
// affects the numbers that another gets. Its state is saved and rewound with the world.
func (tx *Tx) Rand() *rand.Rand { return tx.journal.Rand() }
