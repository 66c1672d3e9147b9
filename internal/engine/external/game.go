package external

import (
	"context"
	"iter"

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
	Read(ctx context.Context, c int, rows *Rows, into *column.Page) error
}

// InProcess is a game in this process, whose storage is cheap to call.
type InProcess interface {
	Reader
	// Names returns the game's names for the rows, by slot. They need not be unique.
	Names(ctx context.Context, rows *Rows) (map[int]string, error)
	// Spawn makes an entity and returns its id.
	Spawn(ctx context.Context) (uint64, error)
	// Apply makes the writes in order until one fails, and returns how many it made.
	Apply(ctx context.Context, writes []Write) (int, error)
}

// Rows lists the living entities of one page.
type Rows struct {
	Mask column.Mask
	IDs  *[column.PageSize]uint64 // by slot
	// Stale is set if the game has run since the entities were listed, so some may be dead.
	Stale bool
	// Cache is for the [Reader] to keep what it learns about these rows between calls of Read.
	Cache any
}

// All yields each slot with its id.
func (r *Rows) All() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for slot := range r.Mask.Slots() {
			if !yield(slot, r.IDs[slot]) {
				return
			}
		}
	}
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

// OutOfProcess is a game in another process, where each call costs a round trip. The backend
// therefore asks for no more than it needs, and batches its requests.
//
// An implementation caches what it has fetched until Entities is called again. Its Read may be
// given only a few rows of a page, and a destination that already holds other rows.
type OutOfProcess interface {
	Reader
	// Roles says which components have a special meaning to the game's engine.
	Roles() Roles
	// Present returns those of the rows that have component c.
	Present(ctx context.Context, c int, rows *Rows) (column.Mask, error)
	// Select prefetches the components in read, for the entities that have every component in
	// with. If it had to ask the game, it returns the ids of those entities, and perhaps of others.
	Select(ctx context.Context, with, read []int) (ids []uint64, asked bool, err error)
	// Follow is called after each read of a screen, which will soon be repeated. The game should keep
	// those entities up to date, and report the age of any older data that the read has used.
	Follow(ctx context.Context, set ReadSet)
	// Spawn makes n entities. It returns those that it made even if it fails.
	Spawn(ctx context.Context, n int) ([]uint64, error)
	// Validate returns, for each write, the reason that it must not be sent, or nil.
	Validate(ctx context.Context, writes []Write) ([]error, error)
	// Apply sends the writes as one unordered batch, and returns the error of each.
	Apply(ctx context.Context, writes []Write) []error
}

// SideEffects is implemented by a game that does more than a write asks of it.
type SideEffects interface {
	// Leftovers describes what may remain of a failed commit, after these writes have reverted it.
	Leftovers(reverts []Write) []string
}

// Roles holds the numbers of the components that have a special meaning to the game's engine.
// A number is -1 if the game has no such component.
type Roles struct {
	// Name is a string component that names its entity.
	Name int
	// Parent is a reference to another entity. Despawning the parent despawns its children.
	Parent int
}
