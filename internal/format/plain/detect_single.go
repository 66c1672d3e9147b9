package plain

// This file detects the layouts that have no list: one entity alone, and entities keyed by name.

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// singleList returns a list whose only entity is n.
func singleList(name string, n node) *collection {
	return &collection{node: n, name: name, form: formRows, single: true}
}

// isOneEntityWithBag reports whether c has a bag, and no list of objects that could be the entities.
func (f *File) isOneEntityWithBag(c *collection) bool {
	bag := c.Member("components")
	isOtherList := func(child *collection) bool { return child.form == formRows && child.node != bag }
	return hasBag(c.node) && !slices.ContainsFunc(f.childCollections(c), isOtherList)
}

// singleLayout returns the layout of a file whose root is one entity.
func singleLayout(root *collection) (*layout, error) {
	if bag := root.Member("components"); holdsColumns(bag) {
		return nil, positionalError(newCollection(bag.Key(), bag), "the components of one entity")
	}
	return &layout{lists: []*collection{singleList("", root.node)}}, nil
}

// holdsColumns reports whether bag could be a struct of arrays, as bitECS keeps: an object of
// components in which every field is an array of scalars, and all those arrays are equally long.
func holdsColumns(bag node) bool {
	length := bag.First().First().Len()
	for component := range bag.All {
		if !component.Is(jsondoc.Object) {
			return false
		}
		for field := range component.All {
			if !field.Is(jsondoc.Array) || field.Len() != length || hasChild(field, container) {
				return false
			}
		}
	}
	return length > 0
}

// detectByName is the [detector] for entities that are keyed by name.
func (f *File) detectByName(c *collection) (*layout, error) {
	if !isKeyedByName(c) {
		return nil, nil
	}
	return &layout{lists: []*collection{c}}, nil
}

// isKeyedByName reports whether the values of c are entities, and cannot be stores. In a store, all
// the values are alike. In entities, the values under one key are alike, and those of one entity differ.
func isKeyedByName(c *collection) bool {
	if c.form != formObject || !c.allValuesAre(jsondoc.Object) {
		return false
	}
	firstByKey := map[string]node{}
	sharesKey := false
	hasUnlikeValues := false
	for object := range c.All {
		for value := range object.All {
			first, seen := firstByKey[value.Key()]
			if seen && !areAlike(first, value) {
				return false
			}
			firstByKey[value.Key()] = value
			sharesKey = sharesKey || seen
			hasUnlikeValues = hasUnlikeValues || !areAlike(object.First(), value)
		}
	}
	return sharesKey && hasUnlikeValues
}

// areAlike reports whether a and b could be values of one component.
func areAlike(a, b node) bool {
	switch {
	case a.Is(jsondoc.Null) || b.Is(jsondoc.Null):
		return true
	case a.Is(jsondoc.Object) && a.First().Exists() && b.First().Exists():
		return shareAKey(a, b)
	}
	return a.Kind() == b.Kind()
}
