package plain

import "slices"

// layout says where a file keeps its entities.
type layout struct {
	path         []*collection // the wrappers, from the root down
	entitiesNode node          // the member "entities", if there is one

	lists   []*collection
	grouped bool        // whether the lists are groups
	idList  *collection // the ids of the entities that exist, or nil

	stores      []*collection
	storeParent *collection // the collection that holds the stores, or nil
}

// uses reports whether n is one of the collections that hold the world.
func (l *layout) uses(n node) bool {
	content := n.Member("value")
	all := slices.Concat(l.lists, l.stores, []*collection{l.idList, l.storeParent})
	return slices.ContainsFunc(all, func(c *collection) bool {
		// A serialized JavaScript Map or Set has its content under "value".
		return c != nil && (c.node == n || c.node == content)
	})
}

// wraps reports whether n lies on the way from the root to the entities.
func (l *layout) wraps(n node) bool {
	return l.entitiesNode == n || slices.ContainsFunc(l.path, func(c *collection) bool { return c.node == n })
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
	return list != nil && (f.grouped || list.single) && f.components[list.name] == nil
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
