package repl

import "github.com/ecsctl/ecsctl/internal/lang/protocol"

// Result is what a command returns: a [Value], [Rows], [Entity], [Changes], [Stop], [Note], [Text],
// [Snapshot], [Saved], [Export] or [Include]. More kinds may be added.
type Result = protocol.Result

// Value is the result of print and count. Its one field is also called Value.
type Value = protocol.Value

// Rows is a table.
//
//   - Columns holds the headings, and Rows holds a slice of values for each row.
//   - Total is the number of rows before the request's Skip and MaxRows were applied.
//   - Record marks a single row that reads best as a list of names and values.
type Rows = protocol.Rows

// Entity is the result of show.
//
//   - Ref is the entity. It is zero for a resource.
//   - Components holds each [Component].
//   - Referrers holds a [Referrer] for the first few of the ReferrerCount places that refer to the entity.
type Entity = protocol.Entity

// Component is one component of an [Entity].
//
//   - Name, Type and Value describe the component.
//   - Labels holds what Go String methods return, by the field's path: ".state", or "" for the whole.
//   - Problem says what is wrong with a value that Go code put outside its type's range.
type Component = protocol.Component

// Referrer is a place that refers to an entity: the field at Path of the entity Entity.
// For a resource, Entity is zero.
type Referrer = protocol.Referrer

// Changes is the difference between two states of a world.
//
//   - Title says what made the changes, and how many entities they touch.
//   - Changes holds each [Change].
//   - Summary is set if Changes was cut short, and counts them all.
type Changes = protocol.Changes

// Change is one difference.
//
//   - Op is the kind of change, such as [OpSet].
//   - Entity is the entity that changed. It is zero for what belongs to the world.
//   - Path is the component or field that changed.
//   - Old and New are the values before and after.
type Change = protocol.Change

// These are the values of a [Change]'s Op. More may be added.
const (
	OpSet     = protocol.OpSet     // The value at Path changed.
	OpAdd     = protocol.OpAdd     // The component at Path was added.
	OpRemove  = protocol.OpRemove  // The component at Path was removed.
	OpSpawn   = protocol.OpSpawn   // The entity was created, with the components in New.
	OpDespawn = protocol.OpDespawn // The entity was destroyed, with the components in Old.
	OpName    = protocol.OpName    // The entity's name changed.
	OpDefine  = protocol.OpDefine  // A definition differs. This occurs only between two worlds.
	OpSystem  = protocol.OpSystem  // A system differs. This occurs only between two worlds.
)

// Stop says that a world paused by itself, at a breakpoint or because a system failed.
//
//   - Serial tells one stop from the next.
//   - Break is the breakpoint's number, or 0 for a failure.
//   - System and Entity are the ones involved, if any.
//   - Message describes the stop.
type Stop = protocol.Stop

// Note is a message in its field Text. It is a warning if Warning is set, and otherwise a confirmation.
type Note = protocol.Note

// Text is a page of help. Its one field is also called Text.
type Text = protocol.Text

// Snapshot is the result of save: a world file for the client to write.
//
//   - Path is where to write it. It is empty for the file that the world came from.
//   - Force is set if the command said "force".
//   - World is the content of the file.
//   - Version is that of [Status] when the snapshot was taken.
//   - Database identifies the database that the world lives in, if any. Its form may change.
type Snapshot = protocol.Snapshot

// Saved is what a [Shell] emits for a [Snapshot] that it has written. It has the file's Path and the
// snapshot's Version. Home is set if that file is the shell's SavePath.
type Saved = protocol.Saved

// Export is the result of export: code or a script for the client to write or show.
//
//   - Path is where to write it. It is empty if the text is to be shown.
//   - Force is set if the command said "force".
//   - Text is the content.
//   - Edits marks the script of "export edits", whose first line is a heading.
type Export = protocol.Export

// Include is the result of source at the top level. Its Path is a script for the client to read and run.
type Include = protocol.Include
