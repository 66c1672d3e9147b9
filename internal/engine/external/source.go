// Package external is the backend for a world that is not ours. It reads a
// [Source] or a [Distant] game a page at a time, as pages are asked for, and writes the edited rows
// back at Commit. Components defined at run time, and names given by users, live
// in a store of its own beside the game's.
package external

import (
	"context"
	"errors"
	"iter"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// ErrDead is the error for a write to an entity that has died since it was listed.
var ErrDead = errors.New("the entity is dead")

// Reader is a game's own storage. A component's number is its place in Layouts.
// A resource is read and written as slot 0, and its id has no meaning.
type Reader interface {
	// Layouts returns the components and resources. The list only grows.
	Layouts(ctx context.Context) ([]*column.Layout, error)
	// Entities appends the ids of the living, in any order.
	Entities(ctx context.Context, ids []uint64) ([]uint64, error)
	// Read puts component c, of those of the rows that have it, into an empty dense page.
	Read(ctx context.Context, c int, rows *Rows, into *column.Page) error
}

// Source is a game in this process.
type Source interface {
	Reader
	// Names returns the game's names for the rows, by slot. They need not be unique.
	Names(ctx context.Context, rows *Rows) (map[int]string, error)
	Spawn(ctx context.Context) (uint64, error)
	// Apply makes the writes in order until one fails, and returns how many it made.
	Apply(ctx context.Context, writes []Write) (int, error)
}

// Rows is the living entities of one page.
type Rows struct {
	Mask column.Mask
	IDs  *[column.PageSize]uint64 // by slot
	// Stale is set if the game has run since they were listed, so that some may be dead.
	Stale bool
	// Memo is the source's, for what it learns of these rows from one Read to the next.
	Memo any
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

// Write is one change to the game: a component goes from what Old has in Slot to
// what New has, where either may lack it. With no pages, it is a despawn.
type Write struct {
	ID        uint64
	Component int
	Old, New  *column.Page
	Slot      int
	// Back is set if this takes back a write, which the game may have made only in part.
	Back bool
}

// Despawns reports whether w is a despawn.
func (w Write) Despawns() bool { return w.New == nil }

// Pacer spreads a background read over the game's frames.
type Pacer interface {
	// Background reports whether ctx is that of such a read.
	Background(ctx context.Context) bool
	// Due reports whether the running transaction should let the game go on before it reads more.
	Due(ctx context.Context) bool
	// Yield lets the game and other clients go on while fn runs, and waits for another turn.
	Yield(ctx context.Context, fn func()) error
}
