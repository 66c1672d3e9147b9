package plain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

type node = jsondoc.Node

const (
	container = jsondoc.Array | jsondoc.Object
	scalar    = jsondoc.Number | jsondoc.String
)

// form is the way in which a collection holds its entries.
type form uint8

const (
	formOther  form = iota
	formObject      // an object
	formPairs       // an array of [key, value], as a JavaScript Map is written
	formRows        // an array of objects, perhaps with nulls between
	formSet         // an array of keys
	formEmpty       // an array that could be any of those
)

// collection is an object or array, seen as keys and values.
type collection struct {
	*node
	name    string // the key that it is under
	form    form
	entries []entry
	// single is set if the node is itself the one row, such as a player beside the enemies.
	single      bool
	hasNullRows bool // some rows are null
}

// entry is a member of an object, a pair, a row or an item of a set.
type entry struct {
	key   string
	item  *node // the child of the collection
	value *node // nil in a set
}

func (f *File) newCollection(name string, n *node) *collection {
	if inner := n.Member("value"); inner.Is(jsondoc.Array) && len(n.Children) == 2 {
		for child := range n.All { // what the usual replacer makes of a Map or Set
			if child.Is(jsondoc.String) && (f.Text(child) == "Map" || f.Text(child) == "Set") {
				c := f.newCollection(name, inner)
				if c.form == formEmpty && f.Text(child) == "Set" {
					c.form = formSet
				} else if c.form == formEmpty {
					c.form = formPairs
				}
				return c
			}
		}
	}
	c := &collection{node: n, name: name, form: formOf(n)}
	for child := range n.All {
		switch c.form {
		case formObject:
			c.entries = append(c.entries, entry{child.Key, child, child})
		case formPairs:
			c.entries = append(c.entries, entry{f.idText(&child.Children[0]), child, &child.Children[1]})
		case formRows:
			c.entries = append(c.entries, entry{"", child, child})
			c.hasNullRows = c.hasNullRows || child.Is(jsondoc.Null)
		case formSet:
			c.entries = append(c.entries, entry{f.idText(child), child, nil})
		}
	}
	return c
}

func formOf(n *node) form {
	if n.Is(jsondoc.Object) {
		return formObject
	}
	var kinds jsondoc.Kind
	paired := true
	for child := range n.All {
		kinds, paired = kinds|child.Kind, paired && len(child.Children) == 2 && child.Children[0].Is(scalar)
	}
	switch {
	case !n.Is(jsondoc.Array):
		return formOther
	case kinds == 0:
		return formEmpty
	case kinds == jsondoc.Array && paired:
		return formPairs
	case kinds&^jsondoc.Null == jsondoc.Object:
		return formRows
	case kinds&^scalar == 0:
		return formSet
	}
	return formOther
}

// childCollections returns the values of c that are collections themselves.
func (f *File) childCollections(c *collection) (all []*collection) {
	for _, e := range c.entries {
		if c.isMap() && e.value.Is(container) {
			all = append(all, f.newCollection(e.key, e.value))
		}
	}
	return all
}

func (c *collection) isMap() bool { return c.form == formObject || c.form == formPairs }

// isEmpty reports whether c is {} or [].
func (c *collection) isEmpty() bool { return c.Is(container) && len(c.Children) == 0 }

// every reports whether c has entries, and all pass.
func (c *collection) every(pass func(entry) bool) bool {
	return len(c.entries) > 0 && !c.some(func(e entry) bool { return !pass(e) })
}

func (c *collection) some(pass func(entry) bool) bool { return slices.ContainsFunc(c.entries, pass) }

// hasNumericKeys reports whether c is a map or set whose keys are all numbers.
func (c *collection) hasNumericKeys() bool {
	return c.every(func(e entry) bool { _, ok := parseNumericID(e.key); return ok })
}

// allValuesAre reports whether c has entries, and their values are all of the given kinds.
func (c *collection) allValuesAre(kinds jsondoc.Kind) bool {
	return c.every(func(e entry) bool { return e.value.Is(kinds) })
}

// idText returns an id as text. 5.0 is 5, since some engines write every number as a float.
func (f *File) idText(n *node) string {
	text := f.Text(n)
	if whole, fraction, ok := strings.Cut(text, "."); ok && n.Is(jsondoc.Number) && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}

// parseNumericID reads an id that is a whole number, written in the one usual way.
func parseNumericID(id string) (uint64, bool) {
	if id == "" || id[0] > '9' || (id[0] == '0' && len(id) > 1) {
		return 0, false
	}
	n, err := strconv.ParseUint(id, 10, 64)
	return n, err == nil
}
