package external

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Reader reads a game's own storage. A component's number is its index in the result of Layouts.
// A resource is read and written as slot 0, and the id that goes with it has no meaning.
type Reader interface {
	// Layouts returns the components and resources. The list only grows.
	Layouts(ctx context.Context) ([]*column.Layout, error)
	// Entities appends the ids of the living entities to ids, in any order.
	Entities(ctx context.Context, ids []uint64) ([]uint64, error)
	// Read copies component c into an empty dense page, for each of the rows that has it.
	Read(ctx context.Context, c int, rows *gameid.Rows, into *column.Page) error
}

// InProcess is a game in this process, which can be read and written.
type InProcess interface {
	Reader
	// Names returns the game's names for the rows, by slot. They need not be unique.
	Names(ctx context.Context, rows *gameid.Rows) (map[int]string, error)
	// Spawn makes an entity and returns its id.
	Spawn(ctx context.Context) (uint64, error)
	// Apply makes the writes in order until one fails, and returns how many it made.
	Apply(ctx context.Context, writes []Write) (int, error)
}

// Write is one change to the game. The component changes from the value that Old has in Slot to
// the value that New has there. Old lacks the row if the component is added, and New lacks it if
// the component is removed. A Write with no pages despawns the entity.
type Write struct {
	ID        uint64
	Component int
	Old, New  *column.Page
	Slot      int
	// Revert is set if this write undoes a write of a failed commit. The game may have applied
	// that earlier write only in part.
	Revert bool
}

// IsDespawn reports whether w despawns its entity.
func (w Write) IsDespawn() bool { return w.New == nil }

// isResource reports whether w sets a resource.
func (w Write) isResource() bool { return !w.IsDespawn() && w.New.Layout.Resource }

// Pacer spreads a background read over the game's frames, so that the read does not stall the game.
type Pacer interface {
	// IsBackground reports whether ctx belongs to a background read.
	IsBackground(ctx context.Context) bool
	// ShouldYield reports whether the running transaction should yield before it reads more.
	ShouldYield(ctx context.Context) bool
	// Yield lets the game and other clients run during fn, and then waits to regain access.
	Yield(ctx context.Context, fn func()) error
}
