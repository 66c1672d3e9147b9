package engine

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/schema"
)

// BatchWriter is a session whose game runs on during an edit, and makes the writes of one request
// in any order. Its Apply gets the sets, the removals and the despawns in three calls. It tries
// every write, and returns [WriteErrors] if any fails. It never gets a [Spawn] write.
type BatchWriter interface {
	// Spawn makes n entities at once, so that an edit can show their ids and refer to them. It
	// returns those that it made even if it fails. The driver despawns any that go unused.
	Spawn(ctx context.Context, n int) ([]schema.Entity, error)
	// Validate returns, for each write, the reason that it must not be sent, or nil.
	Validate(ctx context.Context, writes []Write) ([]error, error)
	// Leftovers describes what may remain of a failed edit, after these writes have reverted it.
	Leftovers(reverts []Write) []string
}

// WriteErrors holds the outcome of each write of a batch, which is nil for one that was made.
type WriteErrors []error

func (w WriteErrors) Error() string { return errors.Join(w...).Error() }

// UnwritableError is the error for a component that the game lets nobody write.
type UnwritableError struct {
	Reason error
	// Derived is set if the game computes the component by itself.
	Derived bool
}

func (u UnwritableError) Error() string { return u.Reason.Error() }

// RefusedError is the error for a write or a step that the game refused without doing any part of it.
type RefusedError struct{ Reason error }

func (r RefusedError) Error() string { return r.Reason.Error() }

// UnconfirmedError is the error for a write that the game may or may not have made.
type UnconfirmedError struct{ Reason error }

func (u UnconfirmedError) Error() string { return u.Reason.Error() }

func (u UnconfirmedError) Unwrap() error { return u.Reason }

// ErrDead is the error for a write to an entity that has died since the last pull.
var ErrDead = errors.New("the entity is dead")
