package message

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/schema"
)

// Result is what a command returns: [Value], [Rows], [Entity], [Changes],
// [Stop], [Note], [Text], [Snapshot], [Export] or [Include].
type Result interface{ result() }

// Value is the result of print and count.
type Value struct {
	Value any
}

// Rows is a table.
type Rows struct {
	Columns []string
	Rows    [][]any
	Total   int
	Record  bool
}

// Entity is the result of show. For a resource, Ref is zero.
type Entity struct {
	Ref           schema.Ref
	Components    []Component
	Referrers     []Referrer
	ReferrerCount int
}

// Component is one component of an [Entity].
type Component struct {
	Name    string
	Type    *schema.Type
	Value   any
	Labels  map[string]string
	Problem string
	Builtin bool
}

// Referrer is a place that holds an entity. For a resource, Entity is zero.
type Referrer struct {
	Entity schema.Ref
	Path   string
}

// Changes is a difference between two states of a world.
type Changes struct {
	Title   string
	Changes []Change
	Summary string
}

// Change is one difference.
type Change struct {
	Op     string
	Entity schema.Ref // zero for what belongs to the world
	Path   string
	Old    any
	New    any
}

// Stop says that a world paused by itself, at a breakpoint or because a system failed.
type Stop struct {
	Serial  uint64
	Break   int
	System  string
	Entity  schema.Ref
	Message string
}

// Note is a confirmation or a warning.
type Note struct {
	Text    string
	Warning bool
}

// Text is a page of help.
type Text struct {
	Text string
}

// Snapshot is the result of save: a world file, for the client to write.
type Snapshot struct {
	Path     string // empty for the file that the world came from
	Force    bool
	World    string
	Version  uint64
	Database string
	// Recording is set if the text is a recording in base64, and not a world file.
	Recording bool

	// Origin is the file that the world was opened from, or nil.
	Origin core.Origin
	// Encoder replaces World if the request set Streams.
	Encoder Encoder
}

// Encoder writes a live world as a world file.
type Encoder interface {
	Encode(ctx context.Context, out io.Writer) error
}

// Export is the result of export: code or a script, for the client to write or show.
type Export struct {
	Path  string // empty to show it
	Force bool
	Text  string
	Edits bool
}

// Include is the result of source at the top level: a script for the client to read and run.
type Include struct {
	Path string
}

func (Value) result()    {}
func (Rows) result()     {}
func (Entity) result()   {}
func (Changes) result()  {}
func (Stop) result()     {}
func (Note) result()     {}
func (Text) result()     {}
func (Snapshot) result() {}
func (Export) result()   {}
func (Include) result()  {}
