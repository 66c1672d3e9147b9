// Package message defines the values that the interpreter receives and returns: requests,
// results, status and errors. It lets package interp stay below package repl.
//
// Package repl declares the same types as its public API, documents their fields, and converts
// between the two in convert.go. They are not aliases, because an alias would hide the fields from
// the documentation and from the check of API compatibility. A field that is added here must be
// added there too, and a test checks that.
package message

import (
	"fmt"
	"time"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/schema"
)

// Options configures a session.
type Options struct {
	ReadOnly bool
	HandOver bool
	Budget   time.Duration
}

// Request is some commands to run.
type Request struct {
	Text       string
	Args       map[string]any
	ReadOnly   bool
	Background bool
	Skip       int
	MaxRows    int
	Script     bool
	File       string
	Line       int
	Reload     bool
	Unlisted   bool
	Sources    []Source
	Recordings bool
	// Streams lets a save command return a [Snapshot] that has an Encoder in place of its text.
	Streams bool
}

// Source is the script that "source Path" means in the file From.
type Source struct {
	From string
	Path string
	File string
	Text string
}

// Status is the state of a world.
type Status struct {
	Tick        int64 // whole ticks completed
	MidTick     bool
	Paused      bool
	ReadOnly    bool
	Entities    int
	Foreign     bool
	Sampled     bool
	Next        string
	Version     uint64
	Edits       uint64
	HistoryFrom int64
	Rewinds     int
	Stop        *Stop
	Notice      string
	Output      *Output

	Capabilities capability.Set
}

// Completion is the ways to finish the word at the end of some text.
type Completion struct {
	Start      int
	Candidates []string
	Hints      map[string]string
}

// Error is a failed command.
type Error struct {
	Message   string
	File      string
	Line      int
	Column    int
	Length    int
	Text      string
	Forceable bool
	Assertion *Assertion
}

// Assertion describes a failed assert command.
type Assertion struct {
	Condition string
	Message   string
	Count     int
	Offenders []schema.Ref
}

// Output is what running systems have printed lately.
type Output struct {
	Count uint64
	Lines []string
}

func (e *Error) Error() string {
	if e.File == "" {
		return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}
