package plain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file writes one entity back into the document. The package comment defines the terms
// list, group, store, id list and bag.

var (
	errValueInIDList = errors.New("the file has a list of ids for it, with no place for a value")
	errOneEntity     = errors.New("it is one entity, and can hold neither more nor fewer")
	errNotAnObject   = errors.New("the file lists components as objects, with no place for another value")
)

// componentValue is a component that an entity has in the world.
type componentValue struct {
	name  string
	value any
	tag   bool
}

func indexOfComponent(values []componentValue, name string) int {
	return slices.IndexFunc(values, func(v componentValue) bool { return v.name == name })
}

// writeEntity edits the file so that it holds a living entity as it is now.
func (w *writer) writeEntity(r *row) error {
	isNew := w.rowOf(r.Entity) == nil
	values, list, err := w.planEntity(r, isNew)
	if err != nil {
		return err
	}

	w.warnIfDangling(r, values)

	joinsIDList := isNew && w.idList != nil
	w.cells = w.appendCells(w.cells[:0], r)
	hasNullCell := slices.ContainsFunc(w.cells, func(c cell) bool { return c.value.Is(jsondoc.Null) })
	appearsInFile := values != nil || list != nil || r.idListItem != 0 || joinsIDList || hasNullCell
	if !appearsInFile {
		return fmt.Errorf("it has no place for %s, which has no components", w.tx.Label(r.Entity))
	}
	if joinsIDList {
		w.warnIfPositional(w.idList)
		w.Editor.Append(w.idList.node, "", w.encodeID(r.id))
	}

	changesList := list != r.list
	oldTexts := w.displacedTexts(values, changesList)
	added, err := w.updateCells(r, values, changesList)
	if err != nil {
		return err
	}
	return w.addComponents(r, list, added, oldTexts)
}

// planEntity returns the components that the file must hold for r, and the list that must hold its
// object. The list is nil in a file that has only stores.
func (w *writer) planEntity(r *row, isNew bool) (values []componentValue, list *collection, err error) {
	values, list, err = w.componentsAndGroup(r)
	if err != nil {
		return nil, nil, err
	}
	if list == nil && w.lists != nil {
		if list, err = w.listForUngrouped(r, isNew, values); err != nil {
			return nil, nil, err
		}
	}
	if isNew {
		if err := w.checkNewID(r); err != nil {
			return nil, nil, err
		}
	}
	if values, err = w.withName(r, isNew, values); err != nil {
		return nil, nil, err
	}

	if isNew || list != r.list {
		// A new object has its keys in the file's order. Keys that are new to the file go last.
		rank := func(v componentValue) int {
			if i := slices.Index(w.order, w.components[v.name]); i >= 0 {
				return i
			}
			return len(w.order)
		}
		slices.SortStableFunc(values, func(a, b componentValue) int { return cmp.Compare(rank(a), rank(b)) })
	}
	return values, list, nil
}

// componentsAndGroup returns the components that r has in the world. A tag that stands for a group
// is returned as that group instead.
func (w *writer) componentsAndGroup(r *row) (values []componentValue, group *collection, err error) {
	for _, t := range w.tx.Components(r.Entity) {
		i := slices.IndexFunc(w.lists, func(list *collection) bool {
			return w.isGroup(list) && list.name == t.Name && t.IsTag()
		})
		switch {
		case i < 0:
			values = append(values, componentValue{name: t.Name, value: w.tx.Get(t, r.Entity, column.Whole), tag: t.IsTag()})
		case group != nil:
			return nil, nil, fmt.Errorf("%s cannot be in both %s and %s", w.tx.Label(r.Entity), names.Quote(group.name), names.Quote(t.Name))
		default:
			group = w.lists[i]
		}
	}
	return values, group, nil
}

// listForUngrouped chooses the list for an entity that has no group's tag.
func (w *writer) listForUngrouped(r *row, isNew bool, values []componentValue) (*collection, error) {
	switch {
	case !isNew && !w.isGroup(r.list):
		return r.list, nil
	case isNew && (w.takesUngrouped() || (!w.isGroup(w.lists[0]) && w.hasOneOpenList())):
		return w.lists[0], nil
	}
	// A list that has the name of a component takes the entities that have that component.
	for _, list := range w.lists {
		if !w.isGroup(list) && indexOfComponent(values, list.name) >= 0 {
			return list, nil
		}
	}
	return nil, fmt.Errorf("%s is in no group; add a tag such as %s", w.tx.Label(r.Entity), names.Quote(w.lists[0].name))
}

// hasOneOpenList reports whether only the first list can take another entity. The lists that hold a
// single entity come last.
func (w *writer) hasOneOpenList() bool { return len(w.lists) == 1 || w.lists[1].single }

// displacedTexts returns the source texts of the values that leave their place in the file. Such a
// value may come back under another key or in another list.
func (w *writer) displacedTexts(values []componentValue, changesList bool) infer.SourceTexts {
	texts := infer.SourceTexts{}
	for _, c := range w.cells {
		leaves := changesList || indexOfComponent(values, c.name) < 0
		isTag := c.tagText != ""
		// Only objects and arrays are remembered, since they have formatting to preserve.
		if leaves && !isTag && c.hint.Skip == "" && c.value.Is(container) {
			texts.Remember(w.File.Source, c.shape, c.value)
		}
	}
	return texts
}

// updateCells patches or removes each cell of r, and returns the values that still need a place.
func (w *writer) updateCells(r *row, values []componentValue, changesList bool) ([]componentValue, error) {
	for _, c := range w.cells {
		switch i := indexOfComponent(values, c.name); {
		case changesList && !c.inStore():
			// The entity moves to another list, so its object is written again from values. A key
			// that held null is added to values, so that the new object keeps it.
			if i < 0 && c.isAbsent() {
				values = append(values, componentValue{name: c.name})
			}
		case i >= 0:
			if err := w.patchCell(c, values[i]); err != nil {
				return nil, infer.WrapError(w.tx, r.Entity, c.name, err)
			}
			values = slices.Delete(values, i, i+1)
		default:
			w.removeCell(c)
		}
	}
	return values, nil
}

func (w *writer) patchCell(c cell, v componentValue) error {
	isTag := v.tag && c.tagText != ""
	switch {
	case isTag && c.isAbsent():
		w.Editor.Replace(c.value, c.tagText)
		return nil
	case isTag:
		return nil
	case !c.value.Exists():
		return errValueInIDList
	case c.hint.Skip != "" && c.shape == nil:
		// The component was a tag, so no shape tells Patch to keep the key of its type.
		return w.replaceTypedItem(c, v)
	case c.hint.Skip != "" && !isObject(v.value):
		return errNotAnObject
	}
	return w.Patch(c.shape, c.value, v.value)
}

func isObject(v any) bool {
	_, ok := v.(*schema.Object)
	return ok
}

// replaceTypedItem writes a whole item of a typed list again.
func (w *writer) replaceTypedItem(c cell, v componentValue) error {
	if !isObject(v.value) {
		return errNotAnObject
	}
	text, err := w.Encode(nil, v.value)
	if err == nil {
		w.Editor.Replace(c.item, w.typedBags.encode(member{Key: c.name, Text: text}))
	}
	return err
}

// removeCell marks a component as absent in the way that the file does: with null, or by leaving
// out the key.
func (w *writer) removeCell(c cell) {
	// If the component's definition was dropped from the world, its key is deleted even where the
	// file would use null. The name key is exempt, because it need not be a component in the world.
	definitionDropped := c.component != w.nameComponent && w.tx.Table(c.name) == nil
	switch {
	case definitionDropped && !c.inStore():
		w.Editor.Delete(c.parent, c.item)
	case c.isAbsent():
	case c.nullWhenAbsent && !c.inStore():
		w.Editor.Replace(c.value, "null")
	default:
		w.Editor.Delete(c.parent, c.item)
	}
}

// addComponents writes the values that have no cell yet, each to a store, the bag or the entity's
// object. If list is not the entity's old list, it also moves the object there.
func (w *writer) addComponents(r *row, list *collection, values []componentValue, oldTexts infer.SourceTexts) error {
	var inline, bagged []member
	for _, v := range values {
		comp := w.components[v.name] // nil if the file does not have the component yet
		text, err := w.encodeComponent(comp, v, oldTexts)
		if err != nil {
			return infer.WrapError(w.tx, r.Entity, v.name, err)
		}
		switch {
		case list == nil || w.belongsInStore(comp, v.name):
			err = w.addToStore(comp, r, v, text)
		case w.belongsInBag(comp, v.name) && w.typedBags != nil && text[0] != '{':
			err = errNotAnObject
		case w.belongsInBag(comp, v.name):
			bagged = append(bagged, member{Key: v.name, Text: text})
		case comp == nil && w.isReservedKey(v.name):
			err = errors.New("that key means something else in an entity")
		default:
			inline = append(inline, member{Key: v.name, Text: text})
		}
		if err != nil {
			return infer.WrapError(w.tx, r.Entity, v.name, err)
		}
	}

	if list != r.list {
		return w.addToList(r, list, inline, bagged)
	}
	if list != nil {
		w.addToObject(r, inline, bagged)
	}
	return nil
}

// belongsInStore reports whether a component goes in a store. If comp is nil, the component is new.
func (f *File) belongsInStore(comp *component, name string) bool {
	if comp != nil {
		return comp.store != nil
	}
	return f.storeParent != nil && name != defaultNameKey
}

// belongsInBag reports whether a component goes in a bag. If comp is nil, the component is new.
func (f *File) belongsInBag(comp *component, name string) bool {
	switch {
	case f.bagTemplate == nil:
		return false
	case comp != nil:
		return !comp.inline
	}
	return name != defaultNameKey
}

// isReservedKey reports whether key would be read back as an entity's id or bag.
func (f *File) isReservedKey(key string) bool {
	return strings.EqualFold(key, "id") || strings.EqualFold(key, f.idName) || strings.EqualFold(key, "components")
}

// encodeComponent returns the JSON of v. If comp is nil, the component is new to the file.
func (w *writer) encodeComponent(comp *component, v componentValue, oldTexts infer.SourceTexts) (string, error) {
	switch {
	case v.tag && comp != nil:
		return cmp.Or(comp.tagText, "{}"), nil
	case v.tag:
		return w.newTagText(v.name), nil
	case comp != nil && comp.shape == nil && comp.tagText == "" && comp.nullWhenAbsent && v.value == true:
		w.Warn(fmt.Sprintf("%q was only ever null, so the file does not show whether true is a value for it", v.name))
	}
	if text, ok := oldTexts.Text(v.value); ok {
		return text, nil
	}
	if comp == nil {
		return w.Encode(nil, v.value)
	}
	return w.Encode(comp.shape, v.value)
}

// newTagText returns the JSON of a tag that the file does not have yet.
func (f *File) newTagText(name string) string {
	switch {
	case f.typedBags != nil:
		return "{}"
	case f.tagText == "null" && !f.isNullTag(name, 0, f.bagTemplate == nil && f.storeParent == nil):
		return "true" // A null under this key would be read as absent.
	}
	return cmp.Or(f.tagText, "true")
}
