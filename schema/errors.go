package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Error says which part of a value or type is wrong, and why.
type Error struct {
	Path string // such as health.hp or .items[2]
	Err  error
}

func (e *Error) Error() string {
	const keep = 60 // runes kept at each end of a long path
	path := []rune(strings.TrimPrefix(e.Path, "."))
	if len(path) > 2*keep {
		path = slices.Concat(path[:keep], []rune{'…'}, path[len(path)-keep:])
	}
	return string(path) + ": " + e.Err.Error()
}

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Err }

// At puts prefix in front of the path of err, making it an [*Error] if it is
// not one. It returns nil for nil.
func At(prefix string, err error) error {
	if err == nil || prefix == "" {
		return err
	}
	if inner, ok := err.(*Error); ok { //nolint:errorlint // a wrapped path belongs to another value
		return &Error{prefix + inner.Path, inner.Err}
	}
	return &Error{prefix, err}
}

func atKey(key any, err error) error { return At("["+Brief(key)+"]", err) }

// withChoices adds the list of valid names to err, unless the list is long or err already suggests
// a name.
func withChoices(err error, typed string, choices []string) error {
	const maxChoices = 12
	if err == nil || len(choices) == 0 || len(choices) > maxChoices {
		return err
	}
	if _, near := names.Nearest(typed, choices); near {
		return err
	}
	quoted := make([]string, len(choices))
	for i, c := range choices {
		quoted[i] = names.Quote(c)
	}
	return fmt.Errorf("%w (there is %s)", err, strings.Join(quoted, ", "))
}
