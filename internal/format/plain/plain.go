// Package plain reads the schemaless JSON that a home-made ECS dumps, and writes changes back into
// it. Package savefile uses it for any JSON that is neither a world file nor an Ark save.
// docs/saves.md lists the layouts that it accepts.
//
// [Load] detects the file's layout, reads a row for each entity, and populates a world with the
// types that package infer finds. [File.Write] compares the world with those rows, and edits only
// the text that differs.
//
// The package uses these terms for the parts of a file:
//
//	list     whole entities, as in [{"id":1,"hp":3}] or {"1":{"hp":3}}
//	group    a list whose key is a tag of its entities, as in "enemies":[...]
//	store    the values of one component by entity id, as in "hp":{"1":3}
//	id list  an array of ids, as in [1,2]
//	bag      the "components" member of an entity's object
//	wrapper  an object on the way from the root to the entities, as in {"world":...}
package plain

import (
	"regexp"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// File is a save as it was opened. It does not change after [Load].
type File struct {
	infer.Source
	*layout
	idScheme
	resources infer.Resources

	rows       []*row
	byID       map[string]*row // used only while the rows are read
	components map[string]*component
	order      []*component // the components, in the order in which they first appear

	// nameComponent is the key that holds the names of entities, or nil if there is none.
	nameComponent *component
	// nameIsComponent is set if that key is also loaded as a component, because some of its values
	// cannot be names.
	nameIsComponent bool
	// usesBags is set if the member "components" of an entity is a bag, and not a component.
	usesBags bool
	// hasJSONLinesName is set if the file's extension says that it is JSON Lines.
	hasJSONLinesName bool

	// These fields record the file's conventions, so that new entities and components follow them.
	idKey       string      // the key of an entity's id, or "" if entities do not hold their ids
	quotedIDs   bool        // whether numeric ids are written as strings
	bagTemplate *collection // an existing bag, or nil if the file has none
	tagText     string      // the JSON of a tag: "true" or "{}"
}

// component is what the file shows of one component, across all rows.
type component struct {
	name           string
	firstSeen      node
	values         []jsondoc.Ref // the values that are not null, kept until the type is inferred
	shape          *infer.Shape
	tagText        string      // the JSON of the tag, or "" if the component is not a tag
	inline         bool        // whether some entity has it directly in its object, outside any bag
	nullWhenAbsent bool        // whether some entity marks it as absent with null
	store          *collection // the component's store, or nil
}

var jsonLinesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson)(\.gz)?$`)

// Load reads a document into an empty world. The path may be empty. It only decides whether a
// document of one line is JSON Lines.
func Load(tx *journal.Tx, doc *jsondoc.Doc, path string) (f *File, err error) {
	f = &File{
		Source:           infer.Source{Doc: doc},
		byID:             map[string]*row{},
		components:       map[string]*component{},
		hasJSONLinesName: jsonLinesName.MatchString(path),
	}
	if f.layout, err = f.detectLayout(); err != nil {
		return nil, err
	}
	f.resolveEmptyStores()
	f.chooseIDName()
	f.addSingleEntities()
	if err := f.readRows(); err != nil {
		return nil, err
	}
	f.byID = nil
	f.assignIDs(tx)
	f.assignNames()
	return f, f.populate(tx)
}
