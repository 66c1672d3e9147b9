package syntax

import (
	"fmt"
	"strings"
)

// maxExpansions limits the calls that one call may lead to. Each function may call the next one
// twice, so a few short definitions could otherwise expand to billions.
const maxExpansions = 10_000

// expansion records the call for which a copy of a definition's source was made.
type expansion struct {
	call       Span
	definition string // such as "function near"
	count      *int   // how many expansions the outermost call has led to
}

// Expand returns a copy of body, the source of a function or procedure, for the call at s. An error
// in that copy is reported at the call, with a line that gives its place in the definition.
//
// Expand fails if the call is recursive, or if calls nest too deeply.
func (s Span) Expand(definition string, body Source) (*Source, error) {
	count := new(int)
	depth := 0
	for outer := s.Src.expansion; outer != nil; outer = outer.call.Src.expansion {
		if outer.definition == definition {
			return nil, s.Errorf("%s calls itself, and recursion is not allowed; use a loop or an aggregate", definition)
		}
		count = outer.count
		depth++
	}
	*count++
	if depth >= MaxNesting || *count > maxExpansions {
		return nil, s.Errorf("a call may lead to at most %d others, %d deep", maxExpansions, MaxNesting)
	}
	body.expansion = &expansion{call: s, definition: definition, count: count}
	return &body, nil
}

// newError returns err with the position s. If s is in an expansion, the position is that of the
// outermost call.
func (s Span) newError(err error) *Error {
	for s.Src.expansion != nil {
		line, column, _, text := s.Position()
		place := fmt.Sprintf("%d:%d", line, column)
		if file := s.Src.File; file != "" && file != s.Src.expansion.definition {
			place = file + ":" + place
		}
		err = &tracedError{err, fmt.Sprintf("in %s, at %s: %s", s.Src.expansion.definition, place, strings.TrimSpace(text))}
		s = s.Src.expansion.call
	}
	return &Error{Span: s, Err: err}
}

// tracedError is an error with a line that says where in a definition it occurred.
type tracedError struct {
	err   error
	place string
}

func (e *tracedError) Error() string { return e.err.Error() + "\n  " + e.place }
func (e *tracedError) Unwrap() error { return e.err }

// withNote adds a note in parentheses to the message of err, above any lines about definitions.
func withNote(err error, note string) error {
	if traced, ok := err.(*tracedError); ok { //nolint:errorlint // Only the outermost layers are rebuilt.
		return &tracedError{withNote(traced.err, note), traced.place}
	}
	return fmt.Errorf("%w (%s)", err, note)
}
