package plain

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// detectByIDs is the [detector] for data that has numeric keys, or objects that hold an id.
func (f *File) detectByIDs(c *collection) (*layout, error) {
	isObjectsByNumber := c.hasNumericKeys() && c.allValuesAre(jsondoc.Object|jsondoc.Null)
	if c.isMap() && (isObjectsByNumber || f.holdsEntities(c)) {
		lacksNumericKeys := func(child *collection) bool { return !child.hasNumericKeys() }
		if !slices.ContainsFunc(f.childCollections(c), lacksNumericKeys) {
			return nil, ambiguityError(c, "the outer numbers could be entities or components")
		}
		return &layout{lists: []*collection{c}}, nil
	}

	// Pairs of numbers could be a store, or just a list of points.
	var groups, stores, numberPairs, empties []*collection
	for _, child := range f.childCollections(c) {
		switch {
		case child.isEmpty():
			empties = append(empties, child)
		case f.holdsEntities(child):
			groups = append(groups, child)
		case child.form == formPairs && child.hasNumericKeys() && child.allValuesAre(jsondoc.Number):
			numberPairs = append(numberPairs, child)
		case child.isMap() && child.hasNumericKeys():
			stores = append(stores, child)
		}
	}

	// A store of objects looks like a list of entities by id.
	objectStore := slices.IndexFunc(stores, func(store *collection) bool { return store.allValuesAre(jsondoc.Object) })
	switch {
	case groups != nil && objectStore >= 0:
		return nil, ambiguityError(c, "the entities could be in %q, or be the keys of %q", groups[0].name, stores[objectStore].name)
	case groups != nil:
		return groupedLayout(groups, empties), nil
	case stores == nil:
		return nil, nil
	case len(stores) == 1 && objectStore == 0:
		only := stores[0]
		if hasWrapperName(only) {
			return &layout{lists: stores}, nil
		}
		hasNestedObjects := only.some(func(e entry) bool { return hasChild(e.value, jsondoc.Object) })
		if hasNestedObjects && numberPairs == nil && empties == nil {
			return nil, ambiguityError(only, "%q could hold entities by id, or be the store of one component", only.name)
		}
	}

	known := &layout{lists: stores}
	numberPairs = slices.DeleteFunc(numberPairs, func(pairs *collection) bool { return !f.sharesID(pairs, known) })
	return &layout{storeParent: c, stores: slices.Concat(stores, numberPairs, empties)}, nil
}

// holdsEntities reports whether the values of c are objects, and one of them has an id or a bag.
func (f *File) holdsEntities(c *collection) bool {
	return c.allValuesAre(jsondoc.Object|jsondoc.Null) && c.some(func(e entry) bool {
		id := e.value.Member("id")
		hasID := id.Is(scalar) && (c.form == formRows || idText(id) == e.key)
		return hasID || e.value.Member("components").Is(container)
	})
}

// detectByShape is the [detector] of last resort, for data that has no numeric ids.
func (f *File) detectByShape(c *collection) (*layout, error) {
	hasComponents := func(e entry) bool { return hasChild(e.value, container|jsondoc.Number) }
	hasID := func(e entry) bool { return anyID(e.value).Exists() }
	isObject := func(e entry) bool { return e.value.Is(jsondoc.Object) }

	var groups, maps, empties []*collection
	for _, child := range f.childCollections(c) {
		switch {
		case child.isEmpty():
			empties = append(empties, child)
		case child.form == formRows && child.some(hasComponents):
			groups = append(groups, child)
		case child.isMap() && child.some(isObject):
			maps = append(maps, child)
		}
	}

	switch {
	case len(groups) == 1 && !hasWrapperName(groups[0]) && groups[0].hasNullRows && !groups[0].some(hasID):
		return nil, positionalError(groups[0], "a list of entities")
	case len(groups) > 1 && areParallel(groups):
		return nil, ambiguityError(c, "%q and %q could be groups of entities, or components by position", groups[0].name, groups[1].name)
	case groups != nil:
		return groupedLayout(groups, empties), nil
	case len(maps) > 1 && isKeyedByName(c):
		return &layout{lists: []*collection{c}}, nil
	case hasBag(c.node) && c.name != "":
		return nil, ambiguityError(c, "%q could be one entity, or hold other data", c.name)
	case len(maps) > 1 && (c.allValuesAre(container) || shareAKey(maps[0].node, maps[1].node)):
		const ways = "%q could be an entity with the component %q, or a component of the entity %[2]q"
		return nil, ambiguityError(c, ways, maps[0].name, maps[0].entryOf(maps[0].First()).key)
	case c.form == formPairs && c.allValuesAre(jsondoc.Object):
		return &layout{lists: []*collection{c}}, nil
	}
	return nil, nil
}

// groupedLayout returns the layout of some lists that lie side by side. An empty collection is a
// group too, if it has the same JSON kind as the first list.
func groupedLayout(groups, empties []*collection) *layout {
	for _, empty := range empties {
		if empty.Kind() == groups[0].Kind() {
			groups = append(groups, empty)
		}
	}
	return &layout{lists: groups, grouped: len(groups) > 1 || !hasWrapperName(groups[0])}
}

// wrapperNames are keys that are too general to be the name of a component or a tag.
var wrapperNames = []string{"world", "state", "data", "save", "game", "scene", "level", "ecs"}

func hasWrapperName(c *collection) bool {
	return slices.Contains(wrapperNames, strings.ToLower(c.name))
}

// hasChild reports whether some child of n has one of the given kinds.
func hasChild(n node, kinds jsondoc.Kind) bool {
	for child := range n.All {
		if child.Is(kinds) {
			return true
		}
	}
	return false
}

// shareAKey reports whether the objects a and b have a key in common. It tries only a's first keys.
func shareAKey(a, b node) bool {
	const maxKeys = 64
	first := a.Children()[:min(a.Len(), maxKeys)]
	return slices.ContainsFunc(first, func(child node) bool { return b.Member(child.Key()).Exists() })
}
