package plain

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// storePlace says where a candidate for the parent of the stores was found.
type storePlace uint8

const (
	underStores     storePlace = iota // under the key "stores"
	underComponents                   // under the key "components", which could also be a bag
	besideIDList                      // among the other members of the object that has the id list
)

// detectByKey is the [detector] for files that use the keys "entities", "stores" or "components".
func (f *File) detectByKey(c *collection) (l *layout, err error) {
	l = new(layout)
	entities := f.childCollection(c, "entities")
	if entities != nil {
		if l, err = f.entitiesLayout(entities); err != nil {
			return nil, err
		}
		l.entitiesNode = c.Member("entities")
	}

	if err := f.findAllStores(l, c, entities); err != nil {
		return nil, err
	}

	switch {
	case entities == nil && l.storeParent == nil:
		return nil, nil
	case entities != nil && entities.form == formEmpty && l.storeParent != nil:
		// Beside stores, an empty "entities" is an id list.
		l.lists = nil
		l.idList = entities
	}
	return l, nil
}

// findAllStores calls [File.findStores] for each place, until it has found the stores.
func (f *File) findAllStores(l *layout, c, entities *collection) error {
	for _, place := range []storePlace{underStores, underComponents, besideIDList} {
		if l.storeParent != nil {
			break
		}
		if err := f.findStores(l, c, entities, place); err != nil {
			return err
		}
	}
	return nil
}

// findStores looks for stores at one place in c, and adds them to l. The collection entities is c's
// member of that name, or nil.
func (f *File) findStores(l *layout, c, entities *collection, place storePlace) error {
	var parent *collection
	switch {
	case place == underStores:
		parent = f.childCollection(c, "stores")
	case place == underComponents:
		parent = f.childCollection(c, "components")
	case l.idList != nil:
		parent = c
	}
	if parent == nil {
		return nil
	}

	candidates := slices.DeleteFunc(f.childCollections(parent), func(child *collection) bool {
		return entities != nil && child.node == entities.node
	})
	// Without "entities" beside it, "components" may be the bag of a single entity.
	mayBeBag := place == underComponents && entities == nil
	isBag := mayBeBag && (anyID(c.node).Exists() || parent.form == formRows)
	if place != besideIDList && !isBag {
		if err := f.checkNotPositional(candidates, l); err != nil {
			return err
		}
	}

	stores := slices.DeleteFunc(slices.Clone(candidates), func(candidate *collection) bool {
		return !f.isStore(candidate, l, place)
	})
	// Only the object that has the id list may mix stores with other collections.
	found := len(stores) > 0 && (len(stores) == len(candidates) || place == besideIDList)
	if found || (parent.isEmpty() && !mayBeBag) {
		l.storeParent = parent
		l.stores = stores
	}
	return nil
}

// isStore reports whether c, found at the given place, is a store of the entities in l.
func (f *File) isStore(c *collection, l *layout, place storePlace) bool {
	switch {
	case c.isEmpty():
		return true
	case c.form == formRows, c.form == formOther:
		return false
	case c.form == formSet && place == besideIDList:
		return false
	case l.entitiesNode.Exists() && (l.idList == nil || !c.hasNumericKeys()):
		return f.sharesID(c, l)
	}
	return place == underStores || c.hasNumericKeys()
}

// sharesID reports whether some key of store is the id of an entity in l.
func (f *File) sharesID(store *collection, l *layout) bool {
	keys := store.keySet()
	return slices.ContainsFunc(append(slices.Clip(l.lists), l.idList), func(c *collection) bool {
		return c != nil && c.some(func(e entry) bool {
			if c.form != formRows && keys[e.key] {
				return true
			}
			id := anyID(e.value)
			return id.Is(scalar) && keys[idText(id)]
		})
	})
}

// entitiesLayout returns the layout of a collection that is known to hold the entities.
func (f *File) entitiesLayout(c *collection) (*layout, error) {
	hasTextKeys := c.isMap() && !c.hasNumericKeys()
	isArrayOfRows := func(e entry) bool {
		valueForm := formOf(e.value)
		return valueForm == formRows || valueForm == formEmpty
	}
	switch {
	case c.form == formSet:
		return &layout{idList: c}, nil
	case hasTextKeys && c.every(isArrayOfRows):
		return &layout{lists: f.childCollections(c), grouped: true}, nil
	case hasTextKeys: // The keys are text ids, unless they name stores or groups.
		children := f.childCollections(c)
		if len(children) == c.Len() && slices.ContainsFunc(children, (*collection).hasNumericKeys) {
			if l, err := f.detectByIDs(c); l != nil || err != nil {
				return l, err
			}
		}
	case c.form == formOther:
		for child := range c.All {
			if !child.Is(jsondoc.Object | jsondoc.Null) {
				return nil, child.Errorf("an entity must be an object")
			}
		}
		c.form = formRows
	}
	return &layout{lists: []*collection{c}}, nil
}
