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
	path  []*collection // the wrappers, from the root down
	outer *node         // the member "entities", if there is one
	// lists hold whole entities. With grouped, the name of each is a tag.
	lists   []*collection
	grouped bool
	roster  *collection // a set of the ids that exist
	// stores hold one component each, by id. home holds them.
	stores []*collection
	home   *collection
}

// reading looks for a layout in one object, without going deeper. It gives nil if there is none.
type reading func(*collection) (*layout, error)

// find returns the layout. A key that says what it holds counts for more than the look of the data.
func (f *File) find() (*layout, error) {
	lines := &layout{lists: []*collection{f.collect("", &f.Top)}}
	if first := &f.Top.Kids[0]; len(f.Top.Kids) == 1 && f.namedLines && first.Is(jsondoc.Object) && f.OneLine(first) &&
		((first.Member("entities") == nil && first.Member("stores") == nil) || anyID(first) != nil) {
		return lines, nil
	}
	if len(f.Top.Kids) > 1 {
		for line := range f.Top.All {
			if !line.Is(jsondoc.Object) || (!f.OneLine(line) && line.Member("id") == nil) || (line.Member("entities").Is(container) && line.Member("id") == nil) {
				return nil, f.Errorf(&f.Top.Kids[1], "there is more than one value in the file, and they are not an entity a line")
			}
		}
		return lines, nil
	}
	root := f.collect("", &f.Top.Kids[0])
	if root.form == rows || root.form == empty || (root.form == other && hasKid(root.node, jsondoc.Object)) {
		return f.entities(root)
	}
	lone := func(c *collection) (*layout, error) {
		if c == root && f.OneLine(c.node) && (anyID(c.node) != nil || c.Member("components").Is(jsondoc.Object)) {
			return lines, nil
		}
		return nil, nil
	}
	for _, read := range []reading{f.byKey, f.byIDs, lone, f.byLook} {
		l, err := f.search(root, read)
		if l != nil && l != lines && l.outer == nil && (l.home == nil || !strings.EqualFold(l.home.name, "stores")) && anyID(root.node) != nil && f.OneLine(root.node) {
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
func (f *File) search(root *collection, read reading) (found *layout, _ error) {
	level := [][]*collection{{root}}
	for depth := 0; depth < maxWrappers && found == nil; depth++ {
		var next [][]*collection
		for _, path := range level {
			c := path[depth]
			switch l, err := read(c); {
			case err != nil:
				return nil, err
			case l != nil && found != nil:
				return nil, f.twoWays(c, "the world could be under %q or under %q", found.path[depth].name, c.name)
			case l != nil:
				l.path, found = path, l
			case !c.numbered():
				for _, m := range f.members(c) {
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

func (f *File) twoWays(c *collection, ways string, args ...any) error {
	return f.Errorf(c.node, "this is ambiguous, and could be read two ways: "+ways+
		`. Put the entities under the key "entities", or the stores under "stores"`, args...)
}

func (f *File) member(c *collection, key string) *collection {
	if n := c.Member(key); n.Is(container) {
		return f.collect(n.Key, n)
	}
	return nil
}

// byKey reads "entities", "stores" and "components".
func (f *File) byKey(c *collection) (l *layout, err error) {
	entities, homes := f.member(c, "entities"), []*collection{f.member(c, "stores"), f.member(c, "components")}
	l = new(layout)
	if entities != nil {
		if l, err = f.entities(entities); err != nil {
			return nil, err
		}
		l.outer = c.Member("entities")
	}
	if l.roster != nil {
		homes = append(homes, c)
	}
	for i, home := range homes {
		if home == nil || l.home != nil {
			continue
		}
		all := slices.DeleteFunc(f.members(home), func(m *collection) bool { return entities != nil && m.node == entities.node })
		if home != c && (i == 0 || entities != nil || anyID(c.node) == nil) {
			if err := f.checkStores(all, l); err != nil {
				return nil, err
			}
		}
		stores := slices.DeleteFunc(slices.Clone(all), func(m *collection) bool {
			switch {
			case m.isEmpty():
				return false
			case m.form == rows || m.form == other || (home == c && m.form == set):
				return true
			case entities != nil && l.roster == nil, entities != nil && !m.numbered():
				return !f.within(m, l)
			}
			return i > 0 && !m.numbered()
		})
		if (len(stores) > 0 && (len(stores) == len(all) || home == c)) || (home.isEmpty() && (i == 0 || entities != nil)) {
			l.home, l.stores = home, stores
		}
	}
	if l.home != nil && entities != nil && entities.form == empty {
		l.lists, l.roster = nil, entities
	}
	if entities == nil && l.home == nil {
		return nil, nil
	}
	return l, nil
}

// within reports whether a key of store is the id of an entity in l.
func (f *File) within(store *collection, l *layout) bool {
	keys := map[string]bool{}
	for _, e := range store.entries {
		keys[e.key] = true
	}
	return slices.ContainsFunc(append(slices.Clip(l.lists), l.roster), func(c *collection) bool {
		return c != nil && c.some(func(e entry) bool {
			id := anyID(e.value)
			return (c.form != rows && keys[e.key]) || (id.Is(scalar) && keys[f.idOf(id)])
		})
	})
}

// entities reads a collection that is known to have the entities.
func (f *File) entities(c *collection) (*layout, error) {
	switch {
	case c.form == set:
		return &layout{roster: c}, nil
	case c.isMap() && !c.numbered() && c.every(func(e entry) bool { return formOf(e.value) == rows || formOf(e.value) == empty }):
		return &layout{lists: f.members(c), grouped: true}, nil
	case c.isMap() && !c.numbered():
		if all := f.members(c); len(all) == len(c.entries) && slices.ContainsFunc(all, (*collection).numbered) {
			if l, err := f.byIDs(c); l != nil || err != nil {
				return l, err
			}
		}
	case c.form == other:
		for kid := range c.All {
			if !kid.Is(jsondoc.Object | jsondoc.Null) {
				return nil, f.Errorf(kid, "an entity must be an object")
			}
		}
		c.form = rows
	}
	return &layout{lists: []*collection{c}}, nil
}

// identified reports whether the values of c say that they are entities.
func (f *File) identified(c *collection) bool {
	return c.holds(jsondoc.Object|jsondoc.Null) && c.some(func(e entry) bool {
		id := e.value.Member("id")
		return (id.Is(scalar) && (c.form == rows || f.idOf(id) == e.key)) || e.value.Member("components").Is(container)
	})
}

var wrapperNames = []string{"world", "state", "data", "save", "game", "scene", "level", "ecs"}

// byIDs goes by keys that are numbers, and rows that have ids.
func (f *File) byIDs(c *collection) (*layout, error) {
	if c.isMap() && (f.identified(c) || (c.numbered() && c.holds(jsondoc.Object|jsondoc.Null))) {
		if !slices.ContainsFunc(f.members(c), func(m *collection) bool { return !m.numbered() }) {
			return nil, f.twoWays(c, "the outer numbers could be entities or components")
		}
		return &layout{lists: []*collection{c}}, nil
	}
	var groups, stores, doubtful, empties []*collection
	for _, m := range f.members(c) {
		switch {
		case m.isEmpty():
			empties = append(empties, m)
		case f.identified(m):
			groups = append(groups, m)
		case m.form == pairs && m.numbered() && m.holds(jsondoc.Number): // or a list of points
			doubtful = append(doubtful, m)
		case m.isMap() && m.numbered():
			stores = append(stores, m)
		}
	}
	rich := slices.IndexFunc(stores, func(m *collection) bool { return m.holds(jsondoc.Object) })
	switch {
	case groups != nil && rich >= 0:
		return nil, f.twoWays(c, "the entities could be in %q, or be the keys of %q", groups[0].name, stores[rich].name)
	case groups != nil:
		return grouped(groups, empties), nil
	case stores == nil:
		return nil, nil
	case len(stores) == 1 && rich == 0 && isWrapper(stores[0]):
		return &layout{lists: stores}, nil
	case len(stores) == 1 && rich == 0 && doubtful == nil && empties == nil && stores[0].some(func(e entry) bool { return hasKid(e.value, jsondoc.Object) }):
		return nil, f.twoWays(stores[0], "%q could hold entities by id, or be the store of one component", stores[0].name)
	}
	known := &layout{lists: stores}
	doubtful = slices.DeleteFunc(doubtful, func(m *collection) bool { return !f.within(m, known) })
	return &layout{home: c, stores: slices.Concat(stores, doubtful, empties)}, nil
}

func isWrapper(c *collection) bool { return slices.Contains(wrapperNames, strings.ToLower(c.name)) }

func grouped(groups, empties []*collection) *layout {
	for _, m := range empties {
		if m.Kind == groups[0].Kind {
			groups = append(groups, m)
		}
	}
	return &layout{lists: groups, grouped: len(groups) > 1 || !isWrapper(groups[0])}
}

func hasKid(n *node, kinds jsondoc.Kind) bool {
	return slices.ContainsFunc(n.Kids, func(kid node) bool { return kid.Is(kinds) })
}

// byLook is for data with no numbers for ids.
func (f *File) byLook(c *collection) (*layout, error) {
	var groups, maps, empties []*collection
	for _, m := range f.members(c) {
		switch {
		case m.isEmpty():
			empties = append(empties, m)
		case m.form == rows && m.some(func(e entry) bool { return hasKid(e.value, container|jsondoc.Number) }):
			groups = append(groups, m)
		case m.isMap() && m.some(func(e entry) bool { return e.value.Is(jsondoc.Object) }):
			maps = append(maps, m)
		}
	}
	switch {
	case len(groups) == 1 && !isWrapper(groups[0]) && groups[0].holed && !groups[0].some(func(e entry) bool { return anyID(e.value) != nil }):
		return nil, f.byPosition(groups[0], "a list of entities")
	case len(groups) > 1 && parallel(groups):
		return nil, f.twoWays(c, "%q and %q could be groups of entities, or components by position", groups[0].name, groups[1].name)
	case groups != nil:
		return grouped(groups, empties), nil
	case len(maps) > 1 && c.holds(container), len(maps) > 1 && shareAKey(maps[0].node, maps[1].node):
		return nil, f.twoWays(c, "%q could be an entity with the component %q, or a component of the entity %[2]q", maps[0].name, maps[0].entries[0].key)
	case c.form == pairs && c.holds(jsondoc.Object):
		return &layout{lists: []*collection{c}}, nil
	}
	return nil, nil
}

// parallel reports whether arrays could each hold one component of the same entities.
func parallel(arrays []*collection) bool {
	first, second := arrays[0], arrays[1]
	return (!slices.ContainsFunc(arrays, func(m *collection) bool { return len(m.Kids) != len(first.Kids) }) &&
		!shareAKey(&first.Kids[0], &second.Kids[0])) || hasKid(first.node, jsondoc.Null) || hasKid(second.node, jsondoc.Null)
}

func shareAKey(a, b *node) bool {
	return slices.ContainsFunc(a.Kids[:min(len(a.Kids), 64)], func(kid node) bool { return b.Member(kid.Key) != nil })
}
