// Package plain reads the schemaless JSON that a home-made ECS dumps, and writes changes back into
// it. Package savefile uses it for any JSON that no other format recognizes.
// docs/save-formats.md lists the layouts that it accepts.
//
// Loading takes the file's layout from the user or guesses it, reads a row for each entity, and
// populates a world with the types that package infer finds. A guess is always announced, and a doubt
// lists the other candidates. [File.Write] compares the world with the rows, and edits only the text
// that differs.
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

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Format is the format of last resort.
var Format = gamesave.Format{
	Name:      "plain JSON",
	Recognize: func(*gamesave.Input) bool { return true },
	Load:      load,
	TakesID:   true,
	TakesRefs: true,
}

// File is a save as it was opened. It does not change after it is loaded.
type File struct {
	infer.Source
	*layout
	idScheme
	resources infer.Resources
	options   gamesave.Options
	refs      *infer.RefPaths
	warnings  []string // what may have been misread

	rows       []*row
	byID       map[string]*row // dropped after loading, unless the file has references
	byEntity   []*row          // rows and dangling, sorted by entity
	dangling   []*row          // the ids that references have, but no entity does
	components map[string]*component
	order      []*component // the components, in the order in which they first appear

	// nameComponent is the key that holds the names of entities, or nil if there is none.
	nameComponent *component
	// nameIsComponent is set if that key is also loaded as a component, because some of its values
	// cannot be names.
	nameIsComponent bool
	// usesBags is set if the member "components" of an entity is a bag, and not a component.
	usesBags bool
	// typedBags is the spelling of the bags if they are typed lists, and otherwise nil.
	typedBags *typedList
	// hasJSONLinesName is set if the file's extension says that it is JSON Lines.
	hasJSONLinesName bool

	// These fields record the file's conventions, so that new entities and components follow them.
	idKey       string      // the key of an entity's id, or "" if entities do not hold their ids
	quotedIDs   bool        // whether numeric ids are written as strings
	idFraction  string      // what follows the digits of a numeric id: ".0" or ""
	bagTemplate *collection // an existing bag, or nil if the file has none
	tagText     string      // the JSON of a tag: "true", "{}" or "null"
}

// component is what the file shows of one component, across all rows.
type component struct {
	name           string
	firstSeen      node
	values         []jsondoc.Ref // the values that are not null, kept until the type is inferred
	count          int           // the number of entities that have its key, even with null
	hint           infer.Hint
	shape          *infer.Shape
	tagText        string      // the JSON of the tag, or "" if the component is not a tag
	inline         bool        // whether some entity has it directly in its object, outside any bag
	nullWhenAbsent bool        // whether some entity marks it as absent with null
	store          *collection // the component's store, or nil
}

var jsonLinesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson)(\.gz)?$`)

// load reads a document into an empty world.
func load(tx *journal.Tx, in *gamesave.Input) (gamesave.Save, error) {
	doc, err := in.JSON()
	if err != nil {
		return nil, err
	}
	f := &File{
		options:          in.Options,
		refs:             infer.NewRefPaths(in.Refs),
		byID:             map[string]*row{},
		components:       map[string]*component{},
		hasJSONLinesName: jsonLinesName.MatchString(in.Path),
	}
	f.Source = infer.Source{Doc: doc, ParseEntity: f.parseReference}
	if !doc.Top.First().Exists() && !f.hasJSONLinesName {
		return nil, jsondoc.ErrorAt(in.Text, 0, "the file is empty")
	}

	rivals, err := f.chooseLayout()
	if err != nil {
		return nil, err
	}
	if err := f.readRows(); err != nil {
		return nil, err
	}
	f.countIDs()
	if err := f.checkReferable(); err != nil {
		return nil, err
	}
	f.findReferences()
	if in.Refs == nil {
		f.byID = nil
	}
	f.assignIDs(tx)
	f.assignNames()
	if err := f.populate(tx); err != nil {
		return nil, err
	}
	f.warnOfDoubts(rivals)
	return f, nil
}

// chooseLayout decides where the entities are, and which key is their id. After a guess, it returns
// the other places that could hold them.
func (f *File) chooseLayout() (rivals []*candidate, err error) {
	if f.options.Entities != nil && f.Top.First().Exists() {
		f.layout, err = f.explicitLayout(f.options.Entities)
	} else {
		f.layout, err = f.detectLayout()
	}
	if err != nil {
		return nil, f.withOffers(err, f.findCandidates())
	}
	f.resolveEmptyStores()
	f.chooseIDName()
	if f.explicit || f.isJSONLines() {
		return nil, nil
	}
	f.addSingleEntities()
	rivals = f.rivals()
	return rivals, f.checkGuess(rivals)
}
