// Package flecs reads the JSON that Flecs 4 makes of a world, and writes changes back into it.
// Package savefile uses it through [Format].
//
// A world is {"results":[ROW…]}, with a row for each entity. A row has these members, and Flecs loads
// them only in this order:
//
//	parent      the path of the entity's parent
//	name        a name that is unique under that parent, or "#" and the id
//	id          the id, which Flecs uses only for an entity with no name
//	version     the generation
//	has_alerts
//	tags        the paths of its tags
//	pairs       the path of the target of each relationship, or a list of them
//	components  each value by the path of its type; null if Flecs has no reflection data for the type
//
// A path is the names from the root down, joined by dots. Every reference is a path, so renaming an
// entity rewrites the rows that refer to it or to its descendants.
package flecs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

type node = jsondoc.Node

// Format is the format of ecs_world_to_json.
var Format = gamesave.Format{Name: "a Flecs world", Recognize: recognize, Load: load, TakesRefs: true}

// The members of a row that hold components in the wide sense. Each is called a section.
const (
	parentKey     = "parent"
	tagsKey       = "tags"
	pairsKey      = "pairs"
	componentsKey = "components"
)

// rowKeys are the keys of a row, in the order that Flecs requires.
var rowKeys = []string{parentKey, "name", "id", "version", "has_alerts", tagsKey, pairsKey, componentsKey}

// File is a world as it was opened. It does not change after it is loaded.
type File struct {
	infer.Source
	results node
	ids     *backend.RankedIDs
	refs    *infer.RefPaths

	rows     []*row
	byPath   map[string]*row
	byEntity map[schema.Entity]*row

	components []*component // in the order in which they first appear
	byKey      map[componentKey]*component
	byName     map[string]*component
	parent     *component
}

// row is one entity of the file.
type row struct {
	node
	entity schema.Entity
	path   string
	name   string // the name under its parent, or "" if it has none
	// worldName is the entity's name in the world. That is its path if its name is not unique.
	worldName string
}

// componentKey is where a row has a component.
type componentKey struct{ section, key string }

// component is a parent, a tag, a relationship or a component with data.
type component struct {
	componentKey
	name      string // its name in the world
	firstSeen node
	values    []jsondoc.Ref // the values that are not null, kept until the type is known
	hasNull   bool
	shape     *infer.Shape // nil unless the component has data
}

// rowKinds has the kind of each member of a row that is read.
var rowKinds = map[string]jsondoc.Kind{
	parentKey:     jsondoc.String,
	"name":        jsondoc.String,
	"id":          jsondoc.Number,
	tagsKey:       jsondoc.Array,
	pairsKey:      jsondoc.Object,
	componentsKey: jsondoc.Object,
}

// recognize reports whether the input has "results" whose items are Flecs rows. Many programs use that
// key, so a row may have other keys only if some row has a pair or a name such as "#627".
func recognize(in *gamesave.Input) bool {
	doc, err := in.JSON()
	results := in.Root().ExactMember("results")
	if err != nil || doc.Top.Len() != 1 || !results.Is(jsondoc.Array) {
		return false
	}
	hasOtherKeys := false
	isSurelyFlecs := false
	for row := range results.All {
		if !isRow(row) {
			return false
		}
		hasOtherKeys = hasOtherKeys || unknownMember(row).Exists()
		isSurelyFlecs = isSurelyFlecs || row.Member(pairsKey).Exists() || isAnonymous(textOf(row.Member("name")))
	}
	if !results.First().Exists() {
		return in.Root().Len() == 1
	}
	return isSurelyFlecs || !hasOtherKeys
}

// isRow reports whether n has a name or an id, and each member that is read has the right kind.
func isRow(n node) bool {
	for member := range n.All {
		want, isRead := rowKinds[strings.ToLower(member.Key())]
		if isRead && !member.Is(want) {
			return false
		}
	}
	return n.Member("name").Exists() || n.Member("id").Exists()
}

// unknownMember returns the first member of a row whose key is not in rowKeys, or the zero node.
func unknownMember(row node) node {
	for member := range row.All {
		if !slices.Contains(rowKeys, member.Key()) {
			return member
		}
	}
	return node{}
}

// Facts implements [gamesave.Save].
func (f *File) Facts() []core.Fact {
	facts := []core.Fact{
		{Name: "format", Text: "Flecs world"},
		{Name: "ids", Text: "numbers from the file"},
	}
	if i := slices.IndexFunc(f.rows, func(r *row) bool { return r.worldName != r.name }); i >= 0 {
		text := "a name that is not unique is given by its path, as in @" + names.Quote(f.rows[i].worldName)
		facts = append(facts, core.Fact{Name: "names", Text: text})
	}
	var relationships []string
	for _, c := range f.components {
		if c.section == pairsKey {
			relationships = append(relationships, names.Quote(c.name))
		}
	}
	if relationships != nil {
		facts = append(facts, core.Fact{Name: "relations", Text: strings.Join(relationships, ", ")})
	}
	return facts
}

// Notices implements [gamesave.Save].
func (f *File) Notices() []gamesave.Notice {
	notices := f.refs.Notices()
	for _, r := range f.rows {
		if member := unknownMember(r.node); member.Exists() {
			text := fmt.Sprintf("the key %q at %s was not read, and is kept as it is", member.Key(), f.Position(member))
			return append(notices, gamesave.Notice{Text: text, Warning: true})
		}
	}
	return notices
}
