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
	other form = iota
	keyed      // an object
	pairs      // an array of [key, value], as a JavaScript Map is written
	rows       // an array of objects, perhaps with nulls between
	set        // an array of keys
	empty      // an array that could be any of those
)

// collection is an object or array, seen as keys and values.
type collection struct {
	*node
	name    string // the key that it is under
	form    form
	entries []entry
	// single is set if the node is itself the one row, such as a player beside the enemies.
	single bool
	holed  bool // some rows are null
}

// entry is a member of an object, a pair, a row or an item of a set.
type entry struct {
	key   string
	item  *node // the kid of the collection
	value *node // nil in a set
}

func (f *File) collect(name string, n *node) *collection {
	if inner := n.Member("value"); inner.Is(jsondoc.Array) && len(n.Kids) == 2 {
		for kid := range n.All { // what the usual replacer makes of a Map or Set
			if kid.Is(jsondoc.String) && (f.Text(kid) == "Map" || f.Text(kid) == "Set") {
				c := f.collect(name, inner)
				if c.form == empty && f.Text(kid) == "Set" {
					c.form = set
				} else if c.form == empty {
					c.form = pairs
				}
				return c
			}
		}
	}
	c := &collection{node: n, name: name, form: formOf(n)}
	for kid := range n.All {
		switch c.form {
		case keyed:
			c.entries = append(c.entries, entry{kid.Key, kid, kid})
		case pairs:
			c.entries = append(c.entries, entry{f.idOf(&kid.Kids[0]), kid, &kid.Kids[1]})
		case rows:
			c.entries = append(c.entries, entry{"", kid, kid})
			c.holed = c.holed || kid.Is(jsondoc.Null)
		case set:
			c.entries = append(c.entries, entry{f.idOf(kid), kid, nil})
		}
	}
	return c
}

func formOf(n *node) form {
	if n.Is(jsondoc.Object) {
		return keyed
	}
	var kinds jsondoc.Kind
	paired := true
	for kid := range n.All {
		kinds, paired = kinds|kid.Kind, paired && len(kid.Kids) == 2 && kid.Kids[0].Is(scalar)
	}
	switch {
	case !n.Is(jsondoc.Array):
		return other
	case kinds == 0:
		return empty
	case kinds == jsondoc.Array && paired:
		return pairs
	case kinds&^jsondoc.Null == jsondoc.Object:
		return rows
	case kinds&^scalar == 0:
		return set
	}
	return other
}

// members returns the values of c that are collections themselves.
func (f *File) members(c *collection) (all []*collection) {
	for _, e := range c.entries {
		if c.isMap() && e.value.Is(container) {
			all = append(all, f.collect(e.key, e.value))
		}
	}
	return all
}

func (c *collection) isMap() bool { return c.form == keyed || c.form == pairs }

// isEmpty reports whether c is {} or [].
func (c *collection) isEmpty() bool { return c.Is(container) && len(c.Kids) == 0 }

// every reports whether c has entries, and all pass.
func (c *collection) every(pass func(entry) bool) bool {
	return len(c.entries) > 0 && !c.some(func(e entry) bool { return !pass(e) })
}

func (c *collection) some(pass func(entry) bool) bool { return slices.ContainsFunc(c.entries, pass) }

// numbered reports whether c is a map or set whose keys are all numbers.
func (c *collection) numbered() bool {
	return c.every(func(e entry) bool { _, ok := number(e.key); return ok })
}

// holds reports whether c has entries, and their values are all of the given kinds.
func (c *collection) holds(kinds jsondoc.Kind) bool {
	return c.every(func(e entry) bool { return e.value.Is(kinds) })
}

// idOf returns an id as text. 5.0 is 5, since some engines write every number as a float.
func (f *File) idOf(n *node) string {
	text := f.Text(n)
	if whole, fraction, ok := strings.Cut(text, "."); ok && n.Is(jsondoc.Number) && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}

// number reads an id that is a whole number, written in the one usual way.
func number(id string) (uint64, bool) {
	if id == "" || id[0] > '9' || (id[0] == '0' && len(id) > 1) {
		return 0, false
	}
	n, err := strconv.ParseUint(id, 10, 64)
	return n, err == nil
}
