package plain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
)

// Facts describes how the file was read, for the info command.
func (f *File) Facts() []core.Fact {
	facts := []core.Fact{
		{Name: "format", Text: f.describeLayout()},
		{Name: "ids", Text: f.describeIDs()},
	}
	if f.nameIsComponent {
		text := f.nameComponent.name + " is a component, since it does not tell all entities apart"
		facts = append(facts, core.Fact{Name: "names", Text: text})
	}
	if keys := f.unreadKeys(); keys != nil {
		facts = append(facts, core.Fact{Name: "kept unread", Text: strings.Join(keys, ", ")})
	}
	return facts
}

func (f *File) describeLayout() string {
	var parts []string
	switch {
	case f.explicit:
		return "plain JSON, entities " + f.describeWhere()
	case len(f.lists) == 1 && f.lists[0].single:
		return "plain JSON, one entity"
	case f.grouped:
		parts = append(parts, "entities grouped by tag"+f.describePlace(nil))
	case f.lists == nil:
	case f.isJSONLines():
		return "JSON Lines, an entity a line"
	case f.lists[0].isMap():
		parts = append(parts, "entities by id"+f.describePlace(f.lists[0]))
	default:
		parts = append(parts, "an array of entities"+f.describePlace(f.lists[0]))
	}
	if f.idList != nil {
		parts = append(parts, "a list of ids"+f.describePlace(f.idList))
	}
	if f.storeParent != nil {
		parts = append(parts, "a store per component"+f.describePlace(f.storeParent))
	}
	return "plain JSON, " + strings.Join(parts, " and ")
}

// describePlace returns a suffix that says where c lies, such as " under world.entities". If c is
// nil, it describes the innermost wrapper.
func (f *File) describePlace(c *collection) (text string) {
	var keys []string
	for i := 1; i < len(f.path); i++ {
		keys = append(keys, names.Quote(f.path[i].name))
	}
	if c != nil && c.name != "" && c != f.path[len(f.path)-1] {
		keys = append(keys, names.Quote(c.name))
	}
	if c != nil && c.form == formPairs {
		text = " in [key, value] pairs"
	}
	if keys != nil {
		text += " under " + strings.Join(keys, ".")
	}
	return text
}

func (f *File) describeIDs() string {
	var parts []string
	if f.numericIDs > 0 || len(f.rows) == 0 {
		parts = append(parts, "numbers from the file")
	}
	if f.negativeIDs > 0 {
		parts = append(parts, "negative ids are names")
	}
	if f.textIDs > f.negativeIDs {
		parts = append(parts, "text ids are names")
	}
	if n := len(f.rows) - f.numericIDs - f.textIDs; n > 0 {
		parts = append(parts, names.Count(n, "entity")+" with none, numbered in order")
	}
	if f.indexWidth > 0 {
		parts = append(parts, fmt.Sprintf("a generation above %d bits of index", f.indexWidth))
	}
	if f.idName != "id" && f.idKey != "" {
		parts = append(parts, "under "+names.Quote(f.idKey))
	}
	for _, c := range f.counters {
		parts = append(parts, "counted by "+names.Quote(c.Key()))
	}
	return strings.Join(parts, "; ")
}

// unreadKeys returns the first few keys beside the entities that were not loaded into the world.
func (f *File) unreadKeys() (keys []string) {
	const maxKeys = 12
	for _, sibling := range f.siblings() {
		if len(keys) == maxKeys {
			return append(keys, "…")
		}
		isCounter := slices.ContainsFunc(f.counters, func(c counter) bool { return c.node == sibling.value })
		if !isCounter && sibling.value != f.resources.Node {
			keys = append(keys, names.Quote(sibling.key))
		}
	}
	return keys
}
