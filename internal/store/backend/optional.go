package backend

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Sparse is implemented by a [Table] that can read a few rows more cheaply than their whole page.
type Sparse interface {
	// Part returns page n, valid only for one field of the given rows, or nil if the table has none
	// of those rows. field may be [column.Whole] or [NoField]. Part is called only in read-only
	// transactions.
	Part(n uint64, rows column.Mask, field int) *column.Page
}

// NoField asks [Sparse.Part] for no values, only for which rows are present.
const NoField = column.Whole - 1

// Lazy is implemented by a [Table] whose pages are expensive to read whole.
type Lazy interface {
	// Row returns e's page, in which the rows of other entities may be missing.
	Row(e schema.Entity) *column.Page
	// Has reports whether e has a row, without reading its value.
	Has(e schema.Entity) bool
}

// IDSetter is implemented by a backend that can adopt the id format of a file while it has no
// entities.
type IDSetter interface{ SetIDs(IDs) }

// Packer is implemented by a backend that keeps edited pages dense. Calling Pack tells it that no
// page is in use, so that it may pack them.
type Packer interface{ Pack() }

// Splitter is implemented by a backend whose scans can run concurrently while nothing is being
// edited.
type Splitter interface {
	// Split cuts a scan into parts of about the given number of pages, in order.
	Split(s Scan, pages int) []Scan
}

// RowReader is implemented by a [Table] that can read one row more cheaply than its page, but many
// rows more slowly. Only a read-only transaction that expects to read few entities uses it.
type RowReader interface {
	// ReadRow returns e's page, in which the rows of other entities may be missing, or nil.
	ReadRow(e schema.Entity) *column.Page
}

// Resident is implemented by a backend that holds all its pages in memory. Finding any page is then
// cheap, and editing a dense page does not move its values.
type Resident interface {
	// NamedRows returns the slots of page n whose entities have a name. The caller must not modify
	// the mask.
	NamedRows(n uint64) *column.Mask
}

// Overlaid is implemented by an [External] backend that stores run-time components beside the game's
// own, and removes an entity's rows of them when it finds that the game has despawned that entity.
type Overlaid interface {
	// RemovedRows returns the rows that were removed since the last Invalidate.
	RemovedRows() []*column.Page
}
