package world

import (
	"math/rand/v2"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Tx is access to a world for the length of one system run, View or Update.
type Tx struct{ journal *journal.Tx }

// Part is a component for a new entity: the result of [Component.Of], or a
// [Component] itself for its default value.
type Part interface{ addTo(tx *Tx, e Entity) }

// Spawn makes an entity. It can be addressed at once, but the queries of the
// system that spawned it, and any iteration under way, do not see it.
func (tx *Tx) Spawn(parts ...Part) Entity {
	e := tx.journal.Spawn()
	for _, p := range parts {
		p.addTo(tx, e)
	}
	return e
}

// Despawn removes e, if it is alive. It leaves all queries at once. A system
// need not declare the components that go with it.
func (tx *Tx) Despawn(e Entity) { tx.journal.Despawn(e) }

// Alive reports whether e exists.
func (tx *Tx) Alive(e Entity) bool { return tx.journal.Alive(e) }

// SetName gives e the name that commands spell @name, or with "" removes its
// name. It is misuse to name a dead entity, or to take a living one's name.
func (tx *Tx) SetName(e Entity, name string) {
	if !tx.Alive(e) {
		journal.Fail("cannot name %s, which is dead", tx.journal.Label(e))
	}
	if err := tx.journal.SetName(e, name); err != nil {
		journal.Fail("%w", err)
	}
}

// Name returns e's name, or "".
func (tx *Tx) Name(e Entity) string { return tx.journal.Name(e) }

// Named returns the entity with the name, or nil. A name stays with its dead
// entity until another takes it.
func (tx *Tx) Named(name string) Entity { return tx.journal.Named(name) }

// DT returns the seconds that this run should simulate: the length of the tick
// or, for a system with an interval, the time since its last run.
func (tx *Tx) DT() float64 { return tx.journal.DT }

// Ticks returns the number of whole ticks completed.
func (tx *Tx) Ticks() int64 { return tx.journal.Meta.Tick }

// Rand returns the system's own random numbers. They are saved and rewound with
// the world, and no other system's draws disturb them.
func (tx *Tx) Rand() *rand.Rand { return tx.journal.Rand() }
