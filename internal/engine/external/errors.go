package external

import "errors"

// UnwritableError is the error for a component that the game lets nobody write.
type UnwritableError struct {
	Reason error
	// Derived is set if the game computes the component by itself.
	Derived bool
}

func (u UnwritableError) Error() string { return u.Reason.Error() }

// RefusedError is the error for a write that the game refused without applying any part of it.
type RefusedError struct{ Reason error }

func (u RefusedError) Error() string { return u.Reason.Error() }

// UnconfirmedError is the error for a write that the game may or may not have made.
type UnconfirmedError struct{ Reason error }

func (u UnconfirmedError) Error() string { return u.Reason.Error() }

func (u UnconfirmedError) Unwrap() error { return u.Reason }

// ErrDead is the error for a write to an entity that has died since it was listed.
var ErrDead = errors.New("the entity is dead")
