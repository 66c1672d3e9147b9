package plain

import (
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

type node = jsondoc.Node

const (
	container = jsondoc.Array | jsondoc.Object
	scalar    = jsondoc.Number | jsondoc.String // the kinds that can be an id
)

// form is the way in which a collection holds its entries.
type form uint8

const (
	formOther  form = iota // none of the forms below
	formObject             // an object
	formPairs              // an array of [key, value], as a JavaScript Map is written
	formRows               // an array of objects, perhaps with nulls among them
	formSet                // an array of keys
	formEmpty              // an empty array, which could be pairs, rows or a set
)

// collection presents a JSON object or array as a sequence of keys and values.
type collection struct {
	node
	name        string // the key that the collection is under
	form        form
	hasNullRows bool
	// single is set if the node is itself the only row, such as a player beside the enemies.
	single bool
	// untagged is set if the name is too general to be a tag, even where other lists are groups.
	untagged bool
	// onlyObjects is set if the values that are not objects are left unread.
	onlyObjects bool
	// typed is the spelling of a bag that is a typed list, and nil for any other collection.
	typed *typedList
}

// entry is a member of an object, a pair, a row or an item of a set.
type entry struct {
	key   string // empty for a row
	item  node   // the child of the collection's node
	value node   // the zero node in a set
}

// newCollection returns the collection for n, which lies under the key name.
func newCollection(name string, n node) *collection {
	if content, emptyForm := unwrapMapOrSet(n); content.Exists() {
		c := newCollection(name, content)
		if c.form == formEmpty {
			c.form = emptyForm
		}
		return c
	}

	c := &collection{node: n, name: name, form: formOf(n)}
	c.hasNullRows = c.form == formRows && hasChild(n, jsondoc.Null)
	return c
}

// entries yields the entries of c. They are not stored, since a collection may have millions.
func (c *collection) entries(yield func(entry) bool) {
	switch {
	case c.single:
		yield(c.entryOf(c.node))
	case c.form != formOther:
		for item := range c.All {
			e := c.entryOf(item)
			if c.onlyObjects && !e.value.Is(jsondoc.Object) {
				continue
			}
			if !yield(e) {
				return
			}
		}
	}
}

// entryOf returns the entry for one item of c.
func (c *collection) entryOf(item node) entry {
	if c.typed != nil {
		return c.typed.entryOf(item)
	}
	switch c.form {
	case formObject:
		return entry{key: item.Key(), item: item, value: item}
	case formPairs:
		pair := item.Children()
		return entry{key: idText(pair[0]), item: item, value: pair[1]}
	case formSet:
		return entry{key: idText(item), item: item}
	}
	return entry{item: item, value: item}
}

// unwrapMapOrSet recognizes {"dataType":"Map","value":[...]}, which the usual replacer for
// JSON.stringify makes of a Map or a Set. It returns the array and the form that the type implies.
// For any other value, content does not exist.
func unwrapMapOrSet(n node) (content node, _ form) {
	content = n.Member("value")
	if !content.Is(jsondoc.Array) || n.Len() != 2 {
		return node{}, formOther
	}
	for child := range n.All {
		if !child.Is(jsondoc.String) {
			continue
		}
		switch child.Text() {
		case "Map":
			return content, formPairs
		case "Set":
			return content, formSet
		}
	}
	return node{}, formOther
}

func formOf(n node) form {
	if n.Is(jsondoc.Object) {
		return formObject
	}
	if !n.Is(jsondoc.Array) {
		return formOther
	}

	var kinds jsondoc.Kind
	allPairs := true
	for child := range n.All {
		kinds |= child.Kind()
		allPairs = allPairs && child.Len() == 2 && child.First().Is(scalar)
	}
	switch {
	case kinds == 0:
		return formEmpty
	case kinds == jsondoc.Array && allPairs:
		return formPairs
	case kinds&^jsondoc.Null == jsondoc.Object:
		return formRows
	case kinds&^scalar == 0:
		return formSet
	}
	return formOther
}

// childCollection returns the member of c that has the given key, or nil if that is not a collection.
func (f *File) childCollection(c *collection, key string) *collection {
	if n := c.Member(key); n.Is(container) {
		return newCollection(n.Key(), n)
	}
	return nil
}

// childCollections returns the values of the map c that are collections themselves.
func (f *File) childCollections(c *collection) (all []*collection) {
	if !c.isMap() {
		return nil
	}
	for e := range c.entries {
		if e.value.Is(container) {
			all = append(all, newCollection(e.key, e.value))
		}
	}
	return all
}

// isMap reports whether c has both keys and values.
func (c *collection) isMap() bool { return c.form == formObject || c.form == formPairs }

// isEmpty reports whether c is {} or [].
func (c *collection) isEmpty() bool { return c.Is(container) && !c.First().Exists() }

// every reports whether c has entries, and all of them satisfy test.
func (c *collection) every(test func(entry) bool) bool {
	return c.form != formOther && !c.isEmpty() && !c.some(func(e entry) bool { return !test(e) })
}

// some reports whether at least one entry of c satisfies test.
func (c *collection) some(test func(entry) bool) bool {
	for e := range c.entries {
		if test(e) {
			return true
		}
	}
	return false
}

// hasNumericKeys reports whether c has keys, and all of them are numeric ids.
func (c *collection) hasNumericKeys() bool {
	return c.every(func(e entry) bool { return isNumericID(e.key) })
}

// allValuesAre reports whether c has entries, and their values are all of the given kinds.
func (c *collection) allValuesAre(kinds jsondoc.Kind) bool {
	return c.every(func(e entry) bool { return e.value.Is(kinds) })
}

func (c *collection) keySet() map[string]bool {
	keys := make(map[string]bool, c.Len())
	for e := range c.entries {
		keys[e.key] = true
	}
	return keys
}

// keyNode returns the JSON value that is the key of e. Only pairs and sets have such a value.
func (c *collection) keyNode(e entry) node {
	switch c.form {
	case formPairs:
		return e.item.First()
	case formSet:
		return e.item
	}
	return node{}
}
