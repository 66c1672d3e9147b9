package engine

import (
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Delta is one change to an engine's world: a system run, an edit, or the result of a snapshot.
// A [Mirror] applies its parts in the order of the fields, and keeps none of its pages.
//
// Entities are the handles that the engine has chosen. Handles that count up from 1 keep pages full.
type Delta struct {
	// Author is whom history credits. The zero Author is a user, so an engine always sets it.
	Author journal.Author
	// Tick is the number of ticks that are complete after the change.
	Tick int64
	// LastSystem is the system that ran last if a tick is under way, and otherwise "".
	LastSystem string
	// DT is the length in seconds of the tick that the change belongs to, if it is known.
	DT float64
	// Took is how long the system ran, if the change is a system run. In the result of a pull, it is
	// how much of the game's time the pull took, if that is known.
	Took time.Duration
	// Sources has the lines of the game that made the changes, if the engine tracks them.
	Sources []journal.Source
	// Next is the system in front of which the game now waits. See [Description.AnnouncesSystems].
	Next string
	// Unchanged is set if the delta only gives a time in Took, or a system in Next. It is not applied.
	Unchanged bool

	// Meta, if set, updates the world's clock, timers, systems and definitions exactly, as a
	// recording can. Tick, LastSystem, DT and Systems are then ignored.
	Meta func(*journal.Meta) error

	// Swapped is set if the game has replaced its world, so that the delta despawns every old entity.
	// History starts again, and breakpoints and watches pass to the new entities by name.
	Swapped bool
	// Actions has functions of the game that clients may now call.
	Actions []*core.Action
	// Notice is a message for every client, such as why the game's time stands still.
	Notice string

	// Reset removes every component, resource, entity and name.
	Reset bool
	// Systems is the engine's systems in running order. It is nil if they have not changed.
	Systems []*journal.System
	// Drop names the components and resources that no longer exist.
	Drop []string
	// Define has the components and resources that are new, or whose type has changed. The values
	// of a changed one are converted to its new type.
	Define []*column.Layout
	// Renamed gives the old name of each component in Define that has a new one.
	Renamed map[string]string

	// Despawns has the entities that died. They lose all their components.
	Despawns []schema.Entity
	// Spawns has the entities that came to life.
	Spawns []schema.Entity

	// Complete lists the tables that Chunks and Rows give in full. Their other rows are removed.
	// It may include [backend.Alive].
	Complete []*column.Layout
	// Chunks has changes in bulk. Those of [backend.Alive] spawn and despawn, and must come first.
	Chunks []Chunk
	// Rows has single changes.
	Rows []Row
	// Names has the entities whose names changed.
	Names []Name
}

// Chunk replaces some rows of one page of a table. The page's layout identifies the table, and its
// rows are those of living entities.
type Chunk struct {
	// Page has the new values. It may be dense or packed.
	Page *column.Page
	// Rows has the slots to replace. One that Page lacks is removed.
	Rows column.Mask
}

// WholePage returns the chunk that replaces every row of p's page.
func WholePage(p *column.Page) Chunk {
	return Chunk{Page: p, Rows: column.First(p.Layout.Capacity())}
}

// Row sets or removes one component of one entity. A resource belongs to the nil entity.
type Row struct {
	Component string
	Entity    schema.Entity
	// Value is the whole new value. The mirror coerces it to the component's type.
	Value any
	// Removed is set if the entity has lost the component.
	Removed bool
}

// Name gives an entity a name, or with "" takes it away. If a living entity has that name already,
// it keeps it.
type Name struct {
	Entity schema.Entity
	Name   string
}
