package plain

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// maxWrappers is how deep the entities are looked for.
const maxWrappers = 6

// layout says where a file keeps its entities.
type layout struct {
	path         []*collection // the wrappers, from the root down
	entitiesNode *node         // the member "entities", if there is one
	// lists hold whole entities. With grouped, the name of each is a tag.
	lists   []*collection
	grouped bool
	idList  *collection // a set of the ids that exist
	// stores hold one component each, by id. home holds them.
	stores      []*collection
	storeParent *collection
}

// layoutDetector looks for a layout in one object, without going deeper. It gives nil if there is none.
type layoutDetector func(*collection) (*layout, error)

// detectLayout returns the layout. A key that says what it holds counts for more than the look of the data.
func (f *File) detectLayout() (*layout, error) {
	lines := &layout{lists: []*collection{f.newCollection("", &f.Top)}}
	if first := &f.Top.Children[0]; len(f.Top.Children) == 1 && f.hasJSONLinesName && first.Is(jsondoc.Object) && f.OneLine(first) &&
		((first.Member("entities") == nil && first.Member("stores") == nil) || anyID(first) != nil) {
		return lines, nil
	}
	if len(f.Top.Children) > 1 {
		for line := range f.Top.All {
			if !line.Is(jsondoc.Object) || (!f.OneLine(line) && line.Member("id") == nil) || (line.Member("entities").Is(container) && line.Member("id") == nil) {
				return nil, f.Errorf(&f.Top.Children[1], "there is more than one value in the file, and they are not an entity a line")
			}
		}
		return lines, nil
	}
	root := f.newCollection("", &f.Top.Children[0])
	if root.form == formRows || root.form == formEmpty || (root.form == formOther && hasChild(root.node, jsondoc.Object)) {
		return f.entitiesLayout(root)
	}
	lone := func(c *collection) (*layout, error) {
		if c == root && f.OneLine(c.node) && (anyID(c.node) != nil || c.Member("components").Is(jsondoc.Object)) {
			return lines, nil
		}
		return nil, nil
	}
	for _, read := range []layoutDetector{f.detectByKey, f.detectByIDs, lone, f.detectByShape} {
		l, err := f.search(root, read)
		if l != nil && l != lines && l.entitiesNode == nil && (l.storeParent == nil || !strings.EqualFold(l.storeParent.name, "stores")) && anyID(root.node) != nil && f.OneLine(root.node) {
			return nil, f.Errorf(root.node, `this is ambiguous, and could be read two ways: the line could be one entity, or hold the entities. `+
				`End the file's name in .jsonl, or put the entities under the key "entities"`)
		}
		if l != nil || err != nil {
			return l, err
		}
	}
	return nil, f.Errorf(root.node, `this is not a world: it has no "entities", no list of entities and no components by id`)
}

// search tries a reading on root and then on what it wraps, level by level.
func (f *File) search(root *collection, read layoutDetector) (found *layout, _ error) {
	level := [][]*collection{{root}}
	for depth := 0; depth < maxWrappers && found == nil; depth++ {
		var next [][]*collection
		for _, path := range level {
			c := path[depth]
			switch l, err := read(c); {
			case err != nil:
				return nil, err
			case l != nil && found != nil:
				return nil, f.ambiguityError(c, "the world could be under %q or under %q", found.path[depth].name, c.name)
			case l != nil:
				l.path, found = path, l
			case !c.hasNumericKeys():
				for _, m := range f.childCollections(c) {
					if m.isMap() {
						next = append(next, append(slices.Clip(path), m))
					}
				}
			}
		}
		level = next
	}
	return found, nil
}

func (f *File) ambiguityError(c *collection, ways string, args ...any) error {
	return f.Errorf(c.node, "this is ambiguous, and could be read two ways: "+ways+
		`. Put the entities under the key "entities", or the stores under "stores"`, args...)
}

func (f *File) childCollection(c *collection, key string) *collection {
	if n := c.Member(key); n.Is(container) {
		return f.newCollection(n.Key, n)
	}
	return nil
}

// detectByKey reads "entities", "stores" and "components".
func (f *File) detectByKey(c *collection) (l *layout, err error) {
	entities, homes := f.childCollection(c, "entities"), []*collection{f.childCollection(c, "stores"), f.childCollection(c, "components")}
	l = new(layout)
	if entities != nil {
		if l, err = f.entitiesLayout(entities); err != nil {
			return nil, err
		}
		l.entitiesNode = c.Member("entities")
	}
	if l.idList != nil {
		homes = append(homes, c)
	}
	for i, home := range homes {
		if home == nil || l.storeParent != nil {
			continue
		}
		all := slices.DeleteFunc(f.childCollections(home), func(m *collection) bool { return entities != nil && m.node == entities.node })
		if home != c && (i == 0 || entities != nil || anyID(c.node) == nil) {
			if err := f.checkStores(all, l); err != nil {
				return nil, err
			}
		}
		stores := slices.DeleteFunc(slices.Clone(all), func(m *collection) bool {
			switch {
			case m.isEmpty():
				return false
			case m.form == formRows || m.form == formOther || (home == c && m.form == formSet):
				return true
			case entities != nil && l.idList == nil, entities != nil && !m.hasNumericKeys():
				return !f.sharesID(m, l)
			}
			return i > 0 && !m.hasNumericKeys()
		})
		if (len(stores) > 0 && (len(stores) == len(all) || home == c)) || (home.isEmpty() && (i == 0 || entities != nil)) {
			l.storeParent, l.stores = home, stores
		}
	}
	if l.storeParent != nil && entities != nil && entities.form == formEmpty {
		l.lists, l.idList = nil, entities
	}
	if entities == nil && l.storeParent == nil {
		return nil, nil
	}
	return l, nil
}

// sharesID reports whether a key of store is the id of an entity in l.
func (f *File) sharesID(store *collection, l *layout) bool {
	keys := map[string]bool{}
	for _, e := range store.entries {
		keys[e.key] = true
	}
	return slices.ContainsFunc(append(slices.Clip(l.lists), l.idList), func(c *collection) bool {
		return c != nil && c.some(func(e entry) bool {
			id := anyID(e.value)
			return (c.form != formRows && keys[e.key]) || (id.Is(scalar) && keys[f.idText(id)])
		})
	})
}

// entitiesLayout reads a collection that is known to have the entities.
func (f *File) entitiesLayout(c *collection) (*layout, error) {
	switch {
	case c.form == formSet:
		return &layout{idList: c}, nil
	case c.isMap() && !c.hasNumericKeys() && c.every(func(e entry) bool { return formOf(e.value) == formRows || formOf(e.value) == formEmpty }):
		return &layout{lists: f.childCollections(c), grouped: true}, nil
	case c.isMap() && !c.hasNumericKeys():
		if all := f.childCollections(c); len(all) == len(c.entries) && slices.ContainsFunc(all, (*collection).hasNumericKeys) {
			if l, err := f.detectByIDs(c); l != nil || err != nil {
				return l, err
			}
		}
	case c.form == formOther:
		for child := range c.All {
			if !child.Is(jsondoc.Object | jsondoc.Null) {
				return nil, f.Errorf(child, "an entity must be an object")
			}
		}
		c.form = formRows
	}
	return &layout{lists: []*collection{c}}, nil
}

// holdsEntities reports whether the values of c say that they are entities.
func (f *File) holdsEntities(c *collection) bool {
	return c.allValuesAre(jsondoc.Object|jsondoc.Null) && c.some(func(e entry) bool {
		id := e.value.Member("id")
		return (id.Is(scalar) && (c.form == formRows || f.idText(id) == e.key)) || e.value.Member("components").Is(container)
	})
}

var wrapperNames = []string{"world", "state", "data", "save", "game", "scene", "level", "ecs"}

// detectByIDs goes by keys that are numbers, and rows that have ids.
func (f *File) detectByIDs(c *collection) (*layout, error) {
	if c.isMap() && (f.holdsEntities(c) || (c.hasNumericKeys() && c.allValuesAre(jsondoc.Object|jsondoc.Null))) {
		if !slices.ContainsFunc(f.childCollections(c), func(m *collection) bool { return !m.hasNumericKeys() }) {
			return nil, f.ambiguityError(c, "the outer numbers could be entities or components")
		}
		return &layout{lists: []*collection{c}}, nil
	}
	var groups, stores, doubtful, empties []*collection
	for _, m := range f.childCollections(c) {
		switch {
		case m.isEmpty():
			empties = append(empties, m)
		case f.holdsEntities(m):
			groups = append(groups, m)
		case m.form == formPairs && m.hasNumericKeys() && m.allValuesAre(jsondoc.Number): // or a list of points
			doubtful = append(doubtful, m)
		case m.isMap() && m.hasNumericKeys():
			stores = append(stores, m)
		}
	}
	rich := slices.IndexFunc(stores, func(m *collection) bool { return m.allValuesAre(jsondoc.Object) })
	switch {
	case groups != nil && rich >= 0:
		return nil, f.ambiguityError(c, "the entities could be in %q, or be the keys of %q", groups[0].name, stores[rich].name)
	case groups != nil:
		return groupedLayout(groups, empties), nil
	case stores == nil:
		return nil, nil
	case len(stores) == 1 && rich == 0 && isWrapper(stores[0]):
		return &layout{lists: stores}, nil
	case len(stores) == 1 && rich == 0 && doubtful == nil && empties == nil && stores[0].some(func(e entry) bool { return hasChild(e.value, jsondoc.Object) }):
		return nil, f.ambiguityError(stores[0], "%q could hold entities by id, or be the store of one component", stores[0].name)
	}
	known := &layout{lists: stores}
	doubtful = slices.DeleteFunc(doubtful, func(m *collection) bool { return !f.sharesID(m, known) })
	return &layout{storeParent: c, stores: slices.Concat(stores, doubtful, empties)}, nil
}

func isWrapper(c *collection) bool { return slices.Contains(wrapperNames, strings.ToLower(c.name)) }

func groupedLayout(groups, empties []*collection) *layout {
	for _, m := range empties {
		if m.Kind == groups[0].Kind {
			groups = append(groups, m)
		}
	}
	return &layout{lists: groups, grouped: len(groups) > 1 || !isWrapper(groups[0])}
}

func hasChild(n *node, kinds jsondoc.Kind) bool {
	return slices.ContainsFunc(n.Children, func(child node) bool { return child.Is(kinds) })
}

// detectByShape is for data with no numbers for ids.
func (f *File) detectByShape(c *collection) (*layout, error) {
	var groups, maps, empties []*collection
	for _, m := range f.childCollections(c) {
		switch {
		case m.isEmpty():
			empties = append(empties, m)
		case m.form == formRows && m.some(func(e entry) bool { return hasChild(e.value, container|jsondoc.Number) }):
			groups = append(groups, m)
		case m.isMap() && m.some(func(e entry) bool { return e.value.Is(jsondoc.Object) }):
			maps = append(maps, m)
		}
	}
	switch {
	case len(groups) == 1 && !isWrapper(groups[0]) && groups[0].hasNullRows && !groups[0].some(func(e entry) bool { return anyID(e.value) != nil }):
		return nil, f.positionalError(groups[0], "a list of entities")
	case len(groups) > 1 && areParallel(groups):
		return nil, f.ambiguityError(c, "%q and %q could be groups of entities, or components by position", groups[0].name, groups[1].name)
	case groups != nil:
		return groupedLayout(groups, empties), nil
	case len(maps) > 1 && c.allValuesAre(container), len(maps) > 1 && shareAKey(maps[0].node, maps[1].node):
		return nil, f.ambiguityError(c, "%q could be an entity with the component %q, or a component of the entity %[2]q", maps[0].name, maps[0].entries[0].key)
	case c.form == formPairs && c.allValuesAre(jsondoc.Object):
		return &layout{lists: []*collection{c}}, nil
	}
	return nil, nil
}

// areParallel reports whether arrays could each hold one component of the same entities.
func areParallel(arrays []*collection) bool {
	first, second := arrays[0], arrays[1]
	return (!slices.ContainsFunc(arrays, func(m *collection) bool { return len(m.Children) != len(first.Children) }) &&
		!shareAKey(&first.Children[0], &second.Children[0])) || hasChild(first.node, jsondoc.Null) || hasChild(second.node, jsondoc.Null)
}

func shareAKey(a, b *node) bool {
	return slices.ContainsFunc(a.Children[:min(len(a.Children), 64)], func(child node) bool { return b.Member(child.Key) != nil })
}
