package engine

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Fetcher is a session for which a whole component is costly to pull, and which can read parts of
// one. The driver then pulls only the structure and the tracked tables, and fetches everything
// else as a transaction reads it.
//
// Fetches read the snapshot that the last Renew, or the last Pull of the structure, began. They do
// not count as reported.
type Fetcher interface {
	// IsFresh reports whether a background read may share the current snapshot.
	IsFresh(ctx context.Context) bool
	// Renew begins a new snapshot, without reporting any change.
	Renew(ctx context.Context) error
	// Fetch copies the values of some slots into a dense page, which says the component and the
	// page number. It leaves alone a slot whose entity lacks the component. If a value needs another
	// type than the page has, the error is [core.ErrSchemaChanged], and the next delta defines that type.
	Fetch(ctx context.Context, slots column.Mask, into *column.Page) error
	// Present returns those slots of page n whose entities have the component.
	Present(ctx context.Context, l *column.Layout, n uint64, slots column.Mask) (column.Mask, error)
	// Select prefetches the components in read, for the entities that have every component in
	// with. If it had to ask the game, it returns those entities, and perhaps others.
	Select(ctx context.Context, with, read []*column.Layout) (entities []schema.Entity, asked bool, err error)
	// Follow is called after each read of a screen, which will soon be repeated. The session should
	// keep those entities up to date, and report the age of any older data that the read has used.
	Follow(ctx context.Context, set ReadSet)
}

// ReadSet describes what one read of a screen has looked at.
type ReadSet struct {
	// Entities lists the entities that were read one at a time, such as the rows on the screen.
	Entities []schema.Entity
	// Components lists the components whose values were read.
	Components []*column.Layout
	// Scanned is set if the result depends on entities that are not in Entities.
	Scanned bool
}
