// Package backend is the contract between a world and the place where its
// components live.
//
// A backend hands out pages. Queries, systems and history are written once,
// over those pages, so a backend that keeps its data elsewhere only has to load
// a page when it is asked for, and store the edited ones at Commit.
//
// Every call but Traits and IDs comes between Begin and Commit or Rollback.
// Calls on different tables may be concurrent, as may reads of one table. A
// backend that fails answers as if it were empty, and Commit reports why.
package backend

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Backend stores the entities of one world.
type Backend interface {
	Traits() Traits
	IDs() IDs

	Begin(ctx context.Context) error
	Commit() error
	// Rollback ends a transaction whose edits the journal has already taken back.
	Rollback()

	// Entities is the table of [Alive].
	Entities() Table
	Create(*column.Layout) Table
	Drop(Table)
	// Scan yields the living entities that pass s, a page at a time in id
	// order. The batch is good only during the call.
	Scan(s Scan, yield func(*Batch) error) error

	Names
}

// Alive is the nameless tag that every living entity has. Spawns and despawns
// are thereby stored, recorded and taken back like any other change.
var Alive = column.NewLayout(&schema.Component{Type: &schema.Type{Kind: schema.KindStruct}})

// Traits says what a backend is, and what it cannot do.
type Traits struct {
	Name string
	// Database is the address of the one that it stores in, if any: see database.Same.
	Database string
	// Sequential rules out running systems in parallel.
	Sequential bool
	// Refuses has the reason for each command that cannot work, by the command's name.
	Refuses map[string]string
}

// Table stores one component. A resource is a table with a row for the nil entity.
type Table interface {
	// Len returns the number of rows, counting those edited in this transaction.
	Len() int
	// Page returns page n for reading, or nil if it has no rows. The page shows
	// later edits, and is good until the transaction ends.
	Page(n uint64) *column.Page
	// Edit returns page n, dense, for writing until the transaction ends.
	Edit(n uint64) *column.Page
	// Seek returns the first page from n on that may have rows, or nil.
	Seek(n uint64) *column.Page
}

// Names gives entities unique names, which outlive them.
type Names interface {
	Name(schema.Entity) string
	// Named returns the entity with the name, or nil.
	Named(name string) schema.Entity
	// SetName gives e a name that no other entity has. An empty name removes it.
	SetName(e schema.Entity, name string)
	// AllNames returns every name, sorted.
	AllNames() []string
}

// Scan selects entities by the components they have.
type Scan struct {
	All  []Table // it has each of these
	Any  []Table // and one of these, if any are given
	Read []Table // the pages to deliver
	// From and Until are the pages that a [Splitter] has limited the scan to. An Until of 0 is no limit.
	From, Until uint64
}

// Splitter is a backend whose scans can run at once, if nothing is being edited.
type Splitter interface {
	// Split cuts a scan into parts of about the given number of pages, in order.
	Split(s Scan, pages int) []Scan
}

// Batch is the part of a scan that lies in one page.
type Batch struct {
	N     uint64
	Rows  column.Mask
	Pages []*column.Page // for each table of Scan.Read; nil where it has no rows
}
