package plain

// This file makes what is added to a file look like its neighbours. Some loaders take keys only in
// the order in which they wrote them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// keysAfter returns the keys that follow key in the first entity or bag that has it.
func (w *writer) keysAfter(key string) []string {
	keys, known := w.followingKeys[key]
	if known {
		return keys
	}
	for _, r := range w.rows {
		if keys, found := followingKeys(w.objectOf(r), key); found {
			w.followingKeys[key] = keys
			return keys
		}
	}
	w.followingKeys[key] = nil
	return nil
}

// followingKeys returns the keys after key in an entity's object, or else in its bag.
func followingKeys(object node, key string) (keys []string, found bool) {
	for _, parent := range []node{object, object.Member("components")} {
		if !parent.Is(jsondoc.Object) {
			continue
		}
		for child := range parent.All {
			if found {
				keys = append(keys, child.Key())
			}
			found = found || child.Key() == key
		}
		if found {
			break
		}
	}
	return keys, found
}

// inFileOrder returns the members of a new object in the order that the file has them in.
func (w *writer) inFileOrder(members []member) (ordered []member) {
	for _, m := range members {
		after := w.keysAfter(m.Key)
		i := slices.IndexFunc(ordered, func(other member) bool { return slices.Contains(after, other.Key) })
		if i < 0 {
			i = len(ordered)
		}
		ordered = slices.Insert(ordered, i, m)
	}
	return ordered
}

// insertMembers adds members to an existing object, each at the place that it has in other entities.
func (w *writer) insertMembers(object node, members []member) {
	for _, m := range w.inFileOrder(members) {
		after := w.keysAfter(m.Key)
		var next node
		for child := range object.All {
			if slices.Contains(after, child.Key()) {
				next = child
				break
			}
		}
		w.Editor.Insert(object, next, m.Key, m.Text)
	}
}

// warnOfMissingKeys warns if a new entity lacks a scalar that every entity of the file has. Such a
// key is more likely to be a field that the game requires than an optional component.
func (w *writer) warnOfMissingKeys(members []member) {
	const minRows = 3 // Fewer entities are no evidence.
	var missing []string
	for _, comp := range w.order {
		isScalar := comp.shape != nil && comp.shape.Kinds&container == 0
		isPresent := slices.ContainsFunc(members, func(m member) bool { return m.Key == comp.name })
		if comp.inline && isScalar && comp.count == len(w.rows) && comp.count >= minRows && !isPresent {
			missing = append(missing, fmt.Sprintf("%q", comp.name))
		}
	}
	if missing != nil {
		w.Warn("a new entity lacks " + strings.Join(missing, ", ") + ", which all the others have; spawn like copies an entity")
	}
}
