package syntax

import (
	"errors"
	"fmt"
)

// Error is an error at a place in a source.
type Error struct {
	Span
	Err error
	// Incomplete means that the text ended too soon, so more input could make it valid.
	Incomplete bool
	// Misshapen means that the command does not follow its grammar, so its usage is worth showing.
	Misshapen bool
}

func (e *Error) Error() string {
	if e.Src.File == "" {
		return e.Err.Error()
	}
	line, column, _, _ := e.Position()
	return fmt.Sprintf("%s:%d:%d: %v", e.Src.File, line, column, e.Err)
}

// Unwrap returns the error without its position.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error at s.
func (s Span) Errorf(format string, args ...any) error {
	return s.newError(fmt.Errorf(format, args...))
}

// Annotate appends a note in parentheses to an error that has a position. It returns any other
// error as it is.
func Annotate(err error, note string) error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed.newError(withNote(placed.Err, note))
	}
	return err
}

// Wrap gives err the position s, unless err is nil or already has a position.
func (s Span) Wrap(err error) error {
	if err == nil {
		return nil
	}
	if errors.As(err, new(*Error)) {
		return err
	}
	return s.newError(err)
}
