package repl

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/schema"
)

// Result is what a command returns: [Value], [Rows], [Entity], [Changes],
// [Stop], [Note], [Text], [Snapshot], [Saved], [Export] or [Include]. More kinds may be added.
type Result interface{ result() }

// Value is the result of print and count.
type Value struct {
	Value any `json:"value"`
}

// Rows is a table.
type Rows struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
	// Total is how many rows there are, before the request's Skip and MaxRows.
	Total int `json:"total"`
	// Record marks a single row that reads best as a list of names and values.
	Record bool `json:"record,omitzero"`
}

// Entity is the result of show. For a resource, Ref is zero.
type Entity struct {
	Ref        schema.Ref  `json:"entity,omitzero"`
	Components []Component `json:"components"`
	// Referrers is the first few of ReferrerCount places that hold this entity.
	Referrers     []Referrer `json:"referrers,omitempty"`
	ReferrerCount int        `json:"referrerCount,omitzero"`
}

// Component is one component of an [Entity].
type Component struct {
	Name  string       `json:"name"`
	Type  *schema.Type `json:"type"`
	Value any          `json:"value"`
	// Labels holds what Go String methods return, by the field's path: ".state", or "" for the whole.
	Labels map[string]string `json:"labels,omitempty"`
	// Problem says what is wrong with a value that Go code put outside its type's range.
	Problem string `json:"problem,omitzero"`
	// Builtin is set, in the result of describe, for a type that comes with the game's engine.
	Builtin bool `json:"builtin,omitzero"`
}

// Referrer is a place that holds an entity. For a resource, Entity is zero.
type Referrer struct {
	Entity schema.Ref `json:"entity,omitzero"`
	Path   string     `json:"path"`
}

// Changes is a difference between two states of a world.
type Changes struct {
	// Title says what made the changes, and how many entities they touch.
	Title   string   `json:"title"`
	Changes []Change `json:"changes"`
	// Summary is set if Changes was cut short, and counts them all.
	Summary string `json:"summary,omitzero"`
}

// The values of [Change.Op]. More may be added.
const (
	OpSet     = "set"     // a value, at Path
	OpAdd     = "add"     // a component, at Path
	OpRemove  = "remove"  // a component, at Path
	OpSpawn   = "spawn"   // with the components in New
	OpDespawn = "despawn" // with the components in Old
	OpName    = "name"

	// These are found only between two worlds.
	OpDefine = "define"
	OpSystem = "system"
)

// Change is one difference.
type Change struct {
	Op     string     `json:"op"`
	Entity schema.Ref `json:"entity,omitzero"` // zero for what belongs to the world
	Path   string     `json:"path,omitzero"`
	Old    any        `json:"old"`
	New    any        `json:"new"`
}

// Stop says that a world paused by itself, at a breakpoint or because a system failed.
type Stop struct {
	// Serial tells one stop from the next.
	Serial uint64 `json:"serial"`
	// Break is the breakpoint's number, or 0 for a failure.
	Break   int        `json:"break,omitzero"`
	System  string     `json:"system,omitzero"`
	Entity  schema.Ref `json:"entity,omitzero"`
	Message string     `json:"message"`
}

// Note is a confirmation or a warning.
type Note struct {
	Text    string `json:"text"`
	Warning bool   `json:"warning,omitzero"`
}

// Text is a page of help.
type Text struct {
	Text string `json:"text"`
}

// Snapshot is the result of save: a world file, for the client to write.
type Snapshot struct {
	Path  string `json:"path,omitzero"` // empty for the file that the world came from
	Force bool   `json:"force,omitzero"`
	World string `json:"world"`
	// Version is that of [Status], when the snapshot was taken.
	Version uint64 `json:"version"`
	// Database identifies the database that the world lives in, if any. Its form may change.
	Database string `json:"database,omitzero"`
	// Recording is set if World is not a world file, but a recording in base64. See [Request.Recordings].
	Recording bool `json:"recording,omitzero"`

	// origin is the file that the world was opened from. It is nil if there is no such file, or if
	// the world is in another process.
	origin core.Origin
	// encoder writes the live world straight to a file, in which case World is empty. It is set only
	// when a [Shell] saves a world in this process.
	encoder message.Encoder
}

// Saved is what a [Shell] emits for a [Snapshot] that it has written.
type Saved struct {
	Path    string
	Version uint64
	// Home is set if Path is the file of [Shell.SavePath].
	Home bool
}

// Export is the result of export: code or a script, for the client to write or show.
type Export struct {
	Path  string `json:"path,omitzero"` // empty to show it
	Force bool   `json:"force,omitzero"`
	Text  string `json:"text"`
	// Edits marks the script of export edits, whose first line is a heading.
	Edits bool `json:"edits,omitzero"`
}

// Include is the result of source at the top level: a script for the client to read and run.
type Include struct {
	Path string `json:"path"`
}

func (Value) result()    {}
func (Rows) result()     {}
func (Entity) result()   {}
func (Changes) result()  {}
func (Stop) result()     {}
func (Note) result()     {}
func (Text) result()     {}
func (Snapshot) result() {}
func (Saved) result()    {}
func (Export) result()   {}
func (Include) result()  {}
