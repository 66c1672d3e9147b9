// Package gamesave is the contract between package savefile and the formats of other programs'
// saves. A format is a package that exports a [Format], and one line in savefile's registry.
//
// A format loads a file into a world, and later edits the file's text to hold the changed world.
// It need not check its own output. Package savefile loads the new text again, compares what
// [Save.Record] says of every entity, and refuses the write if any differs.
package gamesave

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Format is one format of save.
type Format struct {
	// Name is what messages call a file of this format, such as "an Ark save".
	Name string
	// Recognize reports whether the input has this format.
	Recognize func(*Input) bool
	// Load reads the input into an empty world. An error should be a [*textfile.PositionError].
	Load func(*journal.Tx, *Input) (Save, error)
	// TakesID and TakesRefs say whether Load obeys [Options.ID] and [Options.Refs].
	TakesID, TakesRefs bool
}

// Save is a file as it was opened. It does not change after it is loaded.
type Save interface {
	// Facts describes how the file was read, for the info command.
	Facts() []core.Fact
	// Notices returns what the user must be told on opening the file.
	Notices() []Notice
	// Write returns the file's text, edited to hold the world that tx sees.
	Write(tx *journal.Tx) (Output, error)
	// Record returns all that the file would store of a living entity, its id included, in any order.
	// The entity 0 has the resources. Most formats start from [Values].
	Record(tx *journal.Tx, e schema.Entity) []Value
	// Reference returns the value that the file has for a reference to e: a number, a string or a
	// list of them. It is called with 0 for a reference to no entity.
	Reference(tx *journal.Tx, e schema.Entity) any
}

// RuleKeeper is a [Save] whose game keeps some data in step with other data.
type RuleKeeper interface {
	// Rules returns what must run after each command that edits the world.
	Rules() core.Rules
}

// Notice is a message about how a file was read.
type Notice struct {
	Text    string
	Warning bool
}

// Output is the result of [Save.Write].
type Output struct {
	Text textfile.Content
	// Warnings says which edits the game may not load as the user meant them.
	Warnings []string
	// Entities, if not nil, is a value of [Options.Entities] that finds the entities in the new text
	// even if their layout can no longer be detected.
	Entities []string
}

// Value is one named part of an entity, usually a component.
type Value struct {
	Name  string
	Type  *schema.Type // nil if the value holds no nil reference
	Value any
}

// Values returns the components of e as they are in the world, or the resources if e is 0.
func Values(tx *journal.Tx, e schema.Entity) (values []Value) {
	for _, t := range tx.Tables() {
		if t.Resource == (e == 0) && tx.Has(t, e) {
			values = append(values, Value{Name: t.Name, Type: t.Type, Value: tx.Get(t, e, column.Whole)})
		}
	}
	return values
}

// Input is the text of a file, and what the user has said about it.
type Input struct {
	// Path is the name of the file, or "" if the text came from elsewhere.
	Path string
	Text []byte
	Options

	doc    *jsondoc.Doc
	docErr error
}

// JSON returns the text parsed as JSON. It parses the text only once.
func (in *Input) JSON() (*jsondoc.Doc, error) {
	if in.doc == nil && in.docErr == nil {
		in.doc, in.docErr = jsondoc.Parse(in.Text)
	}
	return in.doc, in.docErr
}

// Root returns the first JSON value of the text, or the zero node if the text is not JSON.
func (in *Input) Root() jsondoc.Node {
	doc, err := in.JSON()
	if err != nil {
		return jsondoc.Node{}
	}
	return doc.Top.First()
}
