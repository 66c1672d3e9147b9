package query

import "github.com/ecsctl/ecsctl/schema"

// TypeMismatchError is the error for a value that a type in the schema rejects. A wider type might
// accept it.
type TypeMismatchError struct {
	Err   error
	Type  *schema.Type
	Value any
}

func (m *TypeMismatchError) Error() string { return m.Err.Error() }

// Unwrap returns the type's own error.
func (m *TypeMismatchError) Unwrap() error { return m.Err }

// WrapTypeMismatch wraps err, the error from assigning v to the type t, in a [*TypeMismatchError]. It returns
// nil if err is nil. If err has a path, the path stays outermost.
func WrapTypeMismatch(err error, t *schema.Type, v any) error {
	if err == nil {
		return nil
	}
	if at, ok := err.(*schema.Error); ok { //nolint:errorlint // as in schema.At
		return &schema.Error{Path: at.Path, Err: &TypeMismatchError{at.Err, t, v}}
	}
	return &TypeMismatchError{err, t, v}
}
