package plain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// defaultNameKey is the key that an entity's name is written under if the file has no names yet.
// A new key with this name goes in the entity's own object, and not in a store or bag.
const defaultNameKey = "name"

// assignNames names the rows. An entity's name is its id if that is text. Otherwise it is the value
// of its "name" key, unless another entity has the same one.
func (f *File) assignNames() {
	f.nameComponent = f.findNameComponent()
	uses := map[string]int{}
	for _, r := range f.rows {
		r.name, _ = f.nameValue(r).(string)
		if r.hasTextID() {
			if r.name != "" && r.name != r.id {
				f.nameIsComponent = true
			}
			r.name = r.id
		}
		uses[r.name]++
	}

	for _, r := range f.rows {
		if r.name != "" && uses[r.name] > 1 {
			f.nameIsComponent = true
			if !r.hasTextID() {
				r.name = ""
			}
		}
	}
}

// findNameComponent returns the component called "name" whose values are all strings, or nil. It
// accepts any case, but prefers lower case.
func (f *File) findNameComponent() (found *component) {
	isNotString := func(ref jsondoc.Ref) bool { return !f.At(ref).Is(jsondoc.String) }
	for _, comp := range f.order {
		if !strings.EqualFold(comp.name, "name") || len(comp.values) == 0 || slices.ContainsFunc(comp.values, isNotString) {
			continue
		}
		if found == nil || comp.name == "name" {
			found = comp
		}
	}
	return found
}

// withName returns the components to write for r, with the entity's name among them if the file
// keeps it there.
func (w *writer) withName(r *row, isNew bool, values []componentValue) ([]componentValue, error) {
	name := w.tx.Name(r.Entity)
	nameIsID := r.hasTextID()
	if nameIsID && !isNew && name != r.id {
		return nil, fmt.Errorf("%q is an id, which other values may refer to, and cannot be renamed", r.id)
	}

	key := w.nameKey()
	oldValue := w.nameValue(r)
	renamed := !nameIsID && name != r.name
	i := indexOfComponent(values, key)
	if i < 0 {
		switch {
		case renamed && name != "":
			values = append(values, componentValue{name: key, value: name})
		case !renamed && oldValue != nil && !w.nameIsComponent:
			values = append(values, componentValue{name: key, value: oldValue})
		}
		return values, nil
	}

	// The entity has a component under the same key. A new name may replace the component's value
	// only if that value was loaded from the file and has not been edited.
	needsKey := name != "" && !nameIsID && (renamed || !w.nameIsComponent)
	if needsKey && values[i].value != name {
		if !w.nameIsComponent || values[i].value != oldValue {
			return nil, fmt.Errorf("it has one place for both the name of %s and its component %s", w.tx.Label(r.Entity), key)
		}
		values[i].value = name
	}
	return values, nil
}

// nameKey returns the key that holds names.
func (f *File) nameKey() string {
	if f.nameComponent == nil {
		return defaultNameKey
	}
	return f.nameComponent.name
}
