package plain

// Some games store a component by position: item i of an array belongs to entity i. This package
// does not read such arrays. This file recognizes them, so that they are never misread.

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// positionalError returns the error for c, which could be either a component by position or what
// otherReading describes.
func positionalError(c *collection, otherReading string) error {
	return ambiguityError(c, "%q could be %s, or a component by position, which ecsctl does not read", c.name, otherReading)
}

// checkNotPositional returns an error if one of the would-be stores could be a component by
// position. The layout l has the entities, if the file lists them.
func (f *File) checkNotPositional(stores []*collection, l *layout) error {
	maps := slices.DeleteFunc(slices.Clone(stores), func(c *collection) bool { return !c.isMap() })
	for _, c := range stores {
		holdsValues := c.form == formOther || (c.form == formRows && !f.holdsEntities(c))
		if holdsValues && l.lists == nil {
			return positionalError(c, "a list of entities")
		}
		if c.form == formSet && !c.isEmpty() && f.mayHoldValues(c, maps, l) {
			return positionalError(c, "a list of ids")
		}
	}
	return nil
}

// mayHoldValues reports whether set, an array of scalars, could hold values rather than ids. The
// stores beside it that are keyed by id are in maps.
func (f *File) mayHoldValues(set *collection, maps []*collection, l *layout) bool {
	isInvalidNumericID := func(e entry) bool { return e.item.Is(jsondoc.Number) && !isNumericID(e.key) }
	switch {
	case len(maps) == 0 && !l.entitiesNode.Exists(): // Nothing else in the file has ids.
		return true
	case len(maps) == 0 && l.idList != nil && !isSubset(set, l.idList):
		return true
	case set.some(isInvalidNumericID):
		return true
	case !set.hasNumericKeys() && slices.ContainsFunc(maps, (*collection).hasNumericKeys):
		return !f.sharesID(set, &layout{lists: slices.Concat(maps, l.lists), idList: l.idList})
	}
	return false
}

// isSubset reports whether part has keys, and all of them are keys of whole.
func isSubset(part, whole *collection) bool {
	keys := whole.keySet()
	return part.every(func(e entry) bool { return keys[e.key] })
}

// areParallel reports whether two or more arrays could each hold one component of the same entities.
func areParallel(arrays []*collection) bool {
	first, second := arrays[0], arrays[1]
	if hasChild(first.node, jsondoc.Null) || hasChild(second.node, jsondoc.Null) {
		return true
	}
	lengthsDiffer := slices.ContainsFunc(arrays, func(c *collection) bool { return c.Len() != first.Len() })
	return !lengthsDiffer && !shareAKey(first.First(), second.First())
}

// warnIfPositional is called when c gains or loses an entity. It warns about each equally long array
// beside c, because the game may match the two by position.
func (w *writer) warnIfPositional(c *collection) {
	if w.checkedArrays[c] || c.isMap() || c.Len() < 2 || w.path == nil {
		return
	}
	w.checkedArrays[c] = true
	for _, other := range w.childCollections(w.path[len(w.path)-1]) {
		if other.node == c.node || other.isMap() || other.Len() != c.Len() {
			continue
		}
		isUnknown := !w.uses(other.node) && !freeListKey.MatchString(other.name)
		if isUnknown || w.hasNoIDs() {
			w.Warn(fmt.Sprintf("%q and %q were equally long; if the game matches them by position, they no longer agree", c.name, other.name))
		}
	}
}

// warnOfShiftedRows warns if a despawn has moved entities up an array in a file with no ids. Such a
// game can refer to an entity only by its position.
func (w *writer) warnOfShiftedRows() {
	if !w.hasNoIDs() {
		return
	}
	hasGap := map[*collection]bool{}
	for _, r := range w.rows {
		switch {
		case !w.tx.Alive(r.Entity):
			hasGap[r.list] = !r.list.hasNullRows
		case hasGap[r.list]:
			w.Warn("a despawn moved later entities up; they have no ids, so any reference by position is now wrong")
			return
		}
	}
}
