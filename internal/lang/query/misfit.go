package query

import "github.com/ecsctl/ecsctl/schema"

// TypeMismatchError is the error for a value that a type in the schema refuses. A wider type might take it.
type TypeMismatchError struct {
	Err   error
	Type  *schema.Type
	Value any
}

func (m *TypeMismatchError) Error() string { return m.Err.Error() }

// Unwrap returns the type's own error.
func (m *TypeMismatchError) Unwrap() error { return m.Err }

// Unfit returns err, unless it is nil, as a [*Misfit] of v in t. A path in err stays in front.
func Unfit(err error, t *schema.Type, v any) error {
	if err == nil {
		return nil
	}
	if at, ok := err.(*schema.Error); ok { //nolint:errorlint // as in schema.At
		return &schema.Error{Path: at.Path, Err: &TypeMismatchError{at.Err, t, v}}
	}
	return &TypeMismatchError{err, t, v}
}
