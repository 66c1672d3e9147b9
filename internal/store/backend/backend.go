// Package backend defines the interface between a world and the storage of its components.
//
// A backend hands out pages. Queries, systems and history are written once, in terms of pages, so a
// backend that keeps its data elsewhere only has to load a page on request and store the edited
// pages at Commit. Package backendtest checks an implementation.
//
// Every method except Traits and IDs is called between Begin and Commit or Rollback. Calls on
// different tables may be concurrent, and so may reads of one table. A backend that fails to read
// answers as if it were empty, and Commit returns the error.
package backend

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Backend stores the entities of one world.
type Backend interface {
	Traits() Traits
	IDs() IDs

	Begin(ctx context.Context) error
	Commit() error
	// Rollback ends a transaction. The journal has already reverted its edits.
	Rollback()

	// Entities returns the table of [Alive].
	Entities() Table
	Create(*column.Layout) Table
	Drop(Table)
	// Scan yields the living entities that match s, a page at a time in id order. A batch is valid
	// only during the call to yield.
	Scan(s Scan, yield func(*Batch) error) error

	Names
}

// Alive is the nameless tag that every living entity has. It lets spawns and despawns be stored,
// recorded and reverted like any other change.
var Alive = column.NewLayout(&schema.Component{Type: &schema.Type{Kind: schema.KindStruct}})

// Traits describes a backend and its limitations.
type Traits struct {
	Name string
	// Database is the address of the database that the backend stores in, if any. Compare addresses
	// with database.Same.
	Database string
	// Sequential is set if systems must not run in parallel.
	Sequential bool
	// Capabilities says what a world on this backend can do.
	Capabilities capability.Set
	// PausedClock says what a pause stops, for a world without [capability.StopSystems].
	PausedClock string
	// Language is the export format that the game itself is written in, such as "ts", if that is known.
	Language string
	// FollowsRows is set if the backend keeps the rows that watches name up to date, without recording them.
	FollowsRows bool
}

// Table stores one component. A resource is a table with a row for the nil entity.
type Table interface {
	// Len returns the number of rows, counting those edited in this transaction.
	Len() int
	// Page returns page n for reading, or nil if it has no rows. The page reflects later edits, and
	// is valid until the transaction ends.
	Page(n uint64) *column.Page
	// Edit returns page n in dense form. It may be written to until the transaction ends.
	Edit(n uint64) *column.Page
	// Seek returns the first page from n on that may have rows, or nil.
	Seek(n uint64) *column.Page
}

// Names stores the names of entities. Names are unique, and an entity keeps its name after it is
// despawned.
type Names interface {
	Name(schema.Entity) string
	// Named returns the entity with the name, or nil.
	Named(name string) schema.Entity
	// SetName gives e a name that no other entity has. An empty name removes it.
	SetName(e schema.Entity, name string)
	// AllNames returns every name, sorted.
	AllNames() []string
}
