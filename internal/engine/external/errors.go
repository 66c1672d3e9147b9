package external

import "errors"

// RefusedError is the error for a write that the game refused without applying any part of it.
type RefusedError struct{ Reason error }

func (u RefusedError) Error() string { return u.Reason.Error() }

// ErrDead is the error for a write to an entity that has died since it was listed.
var ErrDead = errors.New("the entity is dead")
