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
	"github.com/ecsctl/ecsctl/schema"
)

// File is a save as it was opened. It does not change after [Load].
type File struct {
	infer.Source
	*layout
	idScheme
	resources infer.Resources

	rows       []*row
	byID       map[string]*row
	components map[string]*component
	order      []*component // the components, in the order in which they first appear

	// nameComponent is the key that holds the names of entities, or nil if there is none.
	nameComponent *component
	// nameIsComponent is set if that key is also loaded as a component, because some of its values
	// cannot be names.
	nameIsComponent bool
	// hasJSONLinesName is set if the file's extension says that it is JSON Lines.
	hasJSONLinesName bool

	// These fields record the file's conventions, so that new entities and components follow them.
	idKey       string      // the key of an entity's id, or "" if entities do not hold their ids
	quotedIDs   bool        // whether numeric ids are written as strings
	bagTemplate *collection // an existing bag, or nil if the file has none
	tagText     string      // the JSON of a tag: "true" or "{}"
}

// row is one entity of the file.
type row struct {
	schema.Entity
	id    string // the id in the file, or "" if there is none
	name  string
	cells []cell

	list       *collection // the list that holds the entity's object, or nil if it has no object
	entry      entry       // the entity's entry in list
	bag        *collection // the entity's bag, or nil
	idListItem *node       // the entity's item in the layout's id list, or nil
}

// cell is one component of one entity. A JSON null as its value means that the component is absent.
type cell struct {
	*component
	entry
	parent *node // the object, bag or store that holds the entry
}

// component is what the file shows of one component, across all rows.
type component struct {
	name           string
	firstSeen      *node
	values         []*node // the values that are not null, kept until the type is inferred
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
	f.assignIDs(tx)
	f.assignNames()
	return f, f.populate(tx)
}

// cell returns the entity's cell for comp, or nil if it has none.
func (r *row) cell(comp *component) *cell {
	for i := range r.cells {
		if r.cells[i].component == comp {
			return &r.cells[i]
		}
	}
	return nil
}

// inStore reports whether the cell lies in a store, rather than in the entity's object or bag.
func (c cell) inStore() bool { return c.store != nil && c.parent == c.store.node }
