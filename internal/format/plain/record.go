package plain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Record implements [gamesave.Save]. The id and the name are values like the components, because
// another reading of the same text may take either one for a component.
func (f *File) Record(tx *journal.Tx, e schema.Entity) []gamesave.Value {
	values := gamesave.Values(tx, e)
	if e == 0 {
		return values
	}
	if id := f.Reference(tx, e); id != nil {
		values = append(values, gamesave.Value{Name: cmp.Or(f.idKey, "id"), Value: id})
	}
	if f.takesUngrouped() && f.isGroup(f.lists[0]) {
		values = withValue(values, f.lists[0].name, infer.Tag)
	}
	return f.recordName(tx, e, values)
}

// recordName puts in values the name that the file stores for e, if any.
func (f *File) recordName(tx *journal.Tx, e schema.Entity, values []gamesave.Value) []gamesave.Value {
	id := f.fileID(tx, e)
	name := tx.Name(e)
	r := f.rowOf(e)
	isNameValue := func(v gamesave.Value) bool { return v.Name == f.nameKey() }

	// A name replaces the component of the same key only if the user has changed the name.
	isRenamed := r == nil || r.name != name
	nameIsID := !isNumericID(id) && (name == id || (name == "" && isNegativeID(id)))
	if name != "" && !nameIsID && (isRenamed || !slices.ContainsFunc(values, isNameValue)) {
		values = withValue(values, f.nameKey(), name)
	}
	// A name that is empty, or that repeats a text id, is a component only in some readings.
	return slices.DeleteFunc(values, func(v gamesave.Value) bool {
		return strings.EqualFold(v.Name, defaultNameKey) && (v.Value == "" || (nameIsID && v.Value == id))
	})
}

// withValue returns values with the given one added, or in place of one of the same name.
func withValue(values []gamesave.Value, name string, value any) []gamesave.Value {
	values = slices.DeleteFunc(values, func(v gamesave.Value) bool { return v.Name == name })
	return append(values, gamesave.Value{Name: name, Value: value})
}

// Reference implements [gamesave.Save].
func (f *File) Reference(tx *journal.Tx, e schema.Entity) any {
	if id := f.fileID(tx, e); id != "" {
		return id
	}
	return nil
}
