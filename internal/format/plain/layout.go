package plain

import "slices"

// layout says where a file keeps its entities.
type layout struct {
	explicit     bool          // whether the user gave the layout with --entities
	path         []*collection // the wrappers, from the root down
	entitiesNode node          // the member "entities", if there is one

	lists   []*collection
	grouped bool // whether the lists are groups
	// objectsBeside has the unread objects beside the lists that share a key with their entities.
	objectsBeside []node
	idList        *collection // the ids of the entities that exist, or nil

	stores      []*collection
	storeParent *collection // the collection that holds the stores, or nil
}

// collections returns the lists, the stores and the id list.
func (l *layout) collections() []*collection {
	all := slices.Concat(l.lists, l.stores)
	if l.idList != nil {
		all = append(all, l.idList)
	}
	return all
}

// uses reports whether n is one of the collections that hold the world.
func (l *layout) uses(n node) bool {
	content := n.Member("value")
	return slices.ContainsFunc(append(l.collections(), l.storeParent), func(c *collection) bool {
		// A serialized JavaScript Map or Set has its content under "value".
		return c != nil && (c.node == n || c.node == content)
	})
}

// wraps reports whether n lies on the way from the root to the entities.
func (l *layout) wraps(n node) bool {
	isInside := func(c *collection) bool { return c.node != n && n.Contains(c.node) }
	isWrapper := func(c *collection) bool { return c.node == n }
	return l.entitiesNode == n || slices.ContainsFunc(l.path, isWrapper) || slices.ContainsFunc(l.lists, isInside)
}

// reads reports whether n lies inside one of the collections that hold the world.
func (l *layout) reads(n node) bool {
	return slices.ContainsFunc(l.collections(), func(c *collection) bool { return c.Contains(n) })
}

// readBytes returns the size of the collections that hold the world.
func (l *layout) readBytes() (size int) {
	for _, c := range l.collections() {
		size += len(c.Raw())
	}
	return size
}

// isList reports whether a wrapper's members are all entities, so that it has no room for other data.
func (l *layout) isList(wrapper *collection) bool {
	return l.uses(wrapper.node) && wrapper != l.storeParent
}

// hasStore reports whether some store has the given form.
func (l *layout) hasStore(want form) bool {
	return slices.ContainsFunc(l.stores, func(store *collection) bool { return store.form == want })
}

// resolveEmptyStores treats each empty array among the stores as an id list, if the stores that
// hold values are all objects. Such a game would have written an empty store of values as {}.
func (l *layout) resolveEmptyStores() {
	if !l.hasStore(formObject) || l.hasStore(formPairs) {
		return
	}
	for _, store := range l.stores {
		if store.form == formEmpty {
			store.form = formSet
		}
	}
}

func (f *File) isJSONLines() bool { return f.lists != nil && f.lists[0].node == f.Top }

// isGroup reports whether the entities in list get its key as a tag. They do not if the file has a
// component of that name.
func (f *File) isGroup(list *collection) bool {
	if list == nil || list.name == "" || list.untagged {
		return false
	}
	return (f.grouped || list.single) && f.components[list.name] == nil
}

// takesUngrouped reports whether a new entity without a group's tag joins the first list. It does if
// the file has no other place where such an entity could belong.
func (f *File) takesUngrouped() bool {
	if len(f.lists) != 1 {
		return false
	}
	return f.explicit || f.objectsBeside == nil
}

// siblings returns the members of the wrappers that neither hold entities nor lead to them.
func (f *File) siblings() (all []entry) {
	if f.isJSONLines() {
		return nil
	}
	for _, wrapper := range f.path {
		if f.isList(wrapper) {
			continue
		}
		for e := range wrapper.entries {
			if !f.uses(e.value) && !f.wraps(e.value) {
				all = append(all, e)
			}
		}
	}
	return all
}
