package plain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/names"
)

// uses reports whether n is one of the collections that hold the world.
func (l *layout) uses(n *node) bool {
	return slices.ContainsFunc(slices.Concat(l.lists, l.stores, []*collection{l.idList, l.storeParent}), func(c *collection) bool {
		return c != nil && (c.node == n || c.node == n.Member("value"))
	})
}

// wraps reports whether n lies on the way to the entities.
func (l *layout) wraps(n *node) bool {
	return l.entitiesNode == n || slices.ContainsFunc(l.path, func(c *collection) bool { return c.node == n })
}

// Facts says how the file was read.
func (f *File) Facts() []core.Fact {
	facts := []core.Fact{{Name: "format", Text: f.describeLayout()}, {Name: "ids", Text: f.describeIDs()}}
	if f.nameIsComponent {
		facts = append(facts, core.Fact{Name: "names", Text: fmt.Sprintf("%s is a component, since it does not tell all entities apart", f.nameComponent.name)})
	}
	if kept := f.unreadKeys(); kept != nil {
		facts = append(facts, core.Fact{Name: "kept unread", Text: strings.Join(kept, ", ")})
	}
	return facts
}

func (f *File) describeLayout() string {
	var parts, path []string
	for i := 1; i < len(f.path); i++ {
		path = append(path, names.Quote(f.path[i].name))
	}
	under := func(text string, c *collection) string {
		at := path
		if c != nil && c.name != "" && c != f.path[len(f.path)-1] {
			at = append(slices.Clip(path), names.Quote(c.name))
		}
		if c != nil && c.form == formPairs {
			text += " in [key, value] pairs"
		}
		if at == nil {
			return text
		}
		return text + " under " + strings.Join(at, ".")
	}
	switch {
	case f.grouped:
		parts = append(parts, under("entities grouped by tag", nil))
	case f.lists == nil:
	case f.lists[0].node == &f.Top:
		return "JSON Lines, an entity a line"
	case f.lists[0].isMap():
		parts = append(parts, under("entities by id", f.lists[0]))
	default:
		parts = append(parts, under("an array of entities", f.lists[0]))
	}
	if f.idList != nil {
		parts = append(parts, under("a list of ids", f.idList))
	}
	if f.storeParent != nil {
		parts = append(parts, under("a store per component", f.storeParent))
	}
	return "plain JSON, " + strings.Join(parts, " and ")
}

func (f *File) describeIDs() string {
	var parts []string
	if f.numericIDs > 0 || len(f.rows) == 0 {
		parts = append(parts, "numbers from the file")
	}
	if f.textIDs > 0 {
		parts = append(parts, "text ids are names")
	}
	if n := len(f.rows) - f.numericIDs - f.textIDs; n > 0 {
		parts = append(parts, names.Count(n, "entity")+" with none, numbered in order")
	}
	if f.idName != "id" {
		parts = append(parts, "under "+names.Quote(f.idKey))
	}
	for _, c := range f.counters {
		parts = append(parts, "counted by "+names.Quote(c.Key))
	}
	return strings.Join(parts, "; ")
}

// unreadKeys returns the first few keys around the entities that are no part of the world.
func (f *File) unreadKeys() (keys []string) {
	const most = 12
	for _, e := range f.siblings() {
		n := e.value
		if len(keys) == most {
			return append(keys, "…")
		}
		if n != f.resources.Node && !slices.ContainsFunc(f.counters, func(c counter) bool { return c.node == n }) {
			keys = append(keys, names.Quote(e.key))
		}
	}
	return keys
}

// siblings returns the values around the entities that do not hold any.
func (f *File) siblings() (all []entry) {
	for _, wrapper := range f.path {
		if (f.uses(wrapper.node) && wrapper != f.storeParent) || (f.lists != nil && f.lists[0].node == &f.Top) {
			continue
		}
		for _, e := range wrapper.entries {
			if !f.uses(e.value) && !f.wraps(e.value) {
				all = append(all, e)
			}
		}
	}
	return all
}
