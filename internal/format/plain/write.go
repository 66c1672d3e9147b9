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
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer makes a file hold a world.
type writer struct {
	*File
	*infer.Writer
	tx       *journal.Tx
	allRows  []*row // the file's, and then the new ones
	byHandle map[schema.Entity]*row
	// newStores has the entries of the stores that the file lacks.
	newStores members
	checked   map[*collection]bool // by checkPositions
	isIDList  map[*collection]bool // what is settled of the stores that were []
}

// componentValue is a component that an entity has now.
type componentValue struct {
	name  string
	value any
	tag   bool
}

// member is a key and its JSON.
type member struct{ key, text string }

type members map[string][]member

// Write edits the document so that it holds the world that tx sees.
func (f *File) Write(tx *journal.Tx, editor *jsondoc.Editor) (warnings []string, err error) {
	w := &writer{File: f, tx: tx, byHandle: map[schema.Entity]*row{}, newStores: members{}, checked: map[*collection]bool{}, isIDList: map[*collection]bool{}}
	w.Writer = &infer.Writer{Source: f.Source, Editor: editor, EncodeEntity: w.encodeReference}
	for _, t := range tx.Tables() {
		if !t.Resource && !t.Inferred && f.components[t.Name] == nil && tx.Len(t) == 0 {
			return nil, fmt.Errorf("it has no place for the definition of %s, which no entity has", names.Quote(t.Name))
		}
	}
	rows := slices.Clip(f.rows)
	for _, r := range rows {
		w.byHandle[r.Entity] = r
	}
	for e := f.ids.Next(); e < tx.Meta.NextID; e++ {
		if tx.Alive(e) && w.byHandle[e] == nil {
			rows = append(rows, &row{Entity: e, id: w.newID(e)})
		}
	}
	w.allRows = rows
	living := 0
	for _, r := range rows {
		if tx.Alive(r.Entity) {
			living++
			err = w.update(r, w.byHandle[r.Entity] == nil)
		} else {
			err = w.delete(r)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(f.Top.Children) > 1 && !f.hasJSONLinesName && living == 1 {
		w.Warn("one line is left; end the file's name in .jsonl, so that ecsctl still reads it as JSON Lines")
	}
	w.removeFromFreeLists(rows[len(f.rows):])
	w.addStores()
	w.advanceCounters()
	err = f.resources.Write(tx, w.Writer, true)
	return w.Warnings, err
}

// encodeReference spells an entity in a value as its id.
func (w *writer) encodeReference(e schema.Entity) (string, error) {
	id := w.newID(e)
	if r := w.byHandle[e]; r != nil {
		id = r.id
	}
	if id == "" || w.hasNoIDs() {
		return "", fmt.Errorf("%s has no id in the file, so nothing there can refer to it", w.tx.Label(e))
	}
	return w.encodeID(id), nil
}

// hasNoIDs reports whether the file has entities, and no ids.
func (f *File) hasNoIDs() bool { return len(f.rows) > 0 && f.numericIDs+f.textIDs == 0 }

func (w *writer) delete(r *row) error {
	if r.idListItem != nil {
		w.warnIfPositional(w.idList)
		w.Editor.Delete(w.idList.node, r.idListItem)
	}
	for _, c := range r.cells {
		if c.inStore() {
			w.Editor.Delete(c.parent, c.item)
		}
	}
	return w.removeFromList(r)
}

func (c cell) inStore() bool { return c.store != nil && c.parent == c.store.node }

// componentsOf returns what the file must hold of an entity, in the file's order, and the list for it.
func (w *writer) componentsOf(r *row, isNew bool) (parts []componentValue, list *collection, err error) {
	label := func() string { return w.tx.Label(r.Entity) }
	for _, t := range w.tx.Components(r.Entity) {
		switch i := slices.IndexFunc(w.lists, func(c *collection) bool { return w.isGroup(c) && c.name == t.Name && t.IsTag() }); {
		case i >= 0 && list != nil:
			return nil, nil, fmt.Errorf("%s cannot be in both %s and %s", label(), names.Quote(list.name), names.Quote(t.Name))
		case i >= 0:
			list = w.lists[i]
		default:
			parts = append(parts, componentValue{t.Name, w.tx.Get(t, r.Entity, column.Whole), t.IsTag()})
		}
	}
	switch {
	case list != nil, w.lists == nil:
	case !isNew && !w.isGroup(r.list):
		list = r.list
	case isNew && (len(w.lists) == 1 || w.lists[1].single):
		list = w.lists[0]
	default:
		i := slices.IndexFunc(w.lists, func(c *collection) bool {
			return !w.isGroup(c) && slices.ContainsFunc(parts, func(p componentValue) bool { return p.name == c.name })
		})
		if i < 0 {
			return nil, nil, fmt.Errorf("%s is in no group; add a tag such as %s", label(), names.Quote(w.lists[0].name))
		}
		list = w.lists[i]
	}
	if parts, err = w.withName(r, isNew, parts); len(parts) > 1 && (isNew || list != r.list) {
		rank := func(p componentValue) uint { return uint(slices.Index(w.order, w.components[p.name])) }
		slices.SortStableFunc(parts, func(a, b componentValue) int { return cmp.Compare(rank(a), rank(b)) })
	}
	return parts, list, err
}

// withName returns parts with the entity's name among them, if it belongs there.
func (w *writer) withName(r *row, isNew bool, parts []componentValue) ([]componentValue, error) {
	name, key, label := w.tx.Name(r.Entity), "name", w.tx.Label(r.Entity)
	var held any // by the file
	if w.nameComponent != nil {
		key = w.nameComponent.name
		if r.cell(w.nameComponent) != nil {
			held = w.Value(nil, r.cell(w.nameComponent).value)
		}
	}
	textID := r.hasTextID() || (isNew && w.numericIDs == 0 && w.textIDs > 0)
	_, numeric := parseNumericID(name)
	switch {
	case isNew && textID && (name == "" || numeric):
		return nil, fmt.Errorf("its ids are text, so %s needs a name to be its id", label)
	case textID && name != r.id:
		return nil, fmt.Errorf("%q is an id, which other values may refer to, and cannot be renamed", r.id)
	}
	i, renamed := slices.IndexFunc(parts, func(p componentValue) bool { return p.name == key }), name != r.name && !textID
	switch {
	case i >= 0 && ((renamed && name != "") || (!w.nameIsComponent && !textID && name != "")) && parts[i].value != name:
		if !w.nameIsComponent || parts[i].value != held {
			return nil, fmt.Errorf("it has one place for both the name of %s and its component %s", label, key)
		}
		parts[i].value = name
	case i >= 0:
	case renamed && name != "":
		parts = append(parts, componentValue{name: key, value: name})
	case !renamed && held != nil && !w.nameIsComponent:
		parts = append(parts, componentValue{name: key, value: held})
	}
	return parts, nil
}

func (w *writer) update(r *row, isNew bool) error {
	parts, list, err := w.componentsOf(r, isNew)
	if err != nil {
		return err
	}
	hollow := slices.ContainsFunc(r.cells, func(c cell) bool { return c.value.Is(jsondoc.Null) })
	if parts == nil && list == nil && r.idListItem == nil && !hollow && (!isNew || w.idList == nil) {
		return fmt.Errorf("it has no place for %s, which has no components", w.tx.Label(r.Entity))
	}
	if isNew && w.idList != nil {
		w.warnIfPositional(w.idList)
		w.Editor.Append(w.idList.node, "", w.encodeID(r.id))
	}
	moved := list != r.list
	var inline, bagged []member
	leaving := infer.SourceTexts{} // the values that may come back under another key, or in another list
	for _, c := range r.cells {
		i := slices.IndexFunc(parts, func(p componentValue) bool { return p.name == c.name })
		if (moved || i < 0) && c.tagText == "" && c.value.Is(jsondoc.Array|jsondoc.Object) {
			leaving.Remember(w.File.Source, c.shape, c.value)
		}
		switch {
		case moved && !c.inStore():
			if i < 0 && c.value.Is(jsondoc.Null) {
				parts = append(parts, componentValue{name: c.name})
			}
		case i >= 0:
			err = infer.WrapError(w.tx, r.Entity, c.name, w.patch(c, parts[i]))
			parts = slices.Delete(parts, i, i+1)
		case !c.inStore() && c.component != w.nameComponent && w.tx.Table(c.name) == nil:
			w.Editor.Delete(c.parent, c.item)
		case c.value.Is(jsondoc.Null):
		case c.nullWhenAbsent && !c.inStore():
			w.Editor.Replace(c.value, "null")
		default:
			w.Editor.Delete(c.parent, c.item)
		}
		if err != nil {
			return err
		}
	}
	for _, p := range parts {
		k := w.components[p.name]
		text, err := w.encodeComponent(k, p, leaving)
		switch stored := (k != nil && k.store != nil) || list == nil || (k == nil && w.storeParent != nil && p.name != "name"); {
		case err != nil:
		case stored:
			err = w.addToStore(k, r, p, text)
		case w.bagTemplate != nil && ((k == nil && p.name != "name") || (k != nil && !k.inline)):
			bagged = append(bagged, member{p.name, text})
		case k == nil && (strings.EqualFold(p.name, "id") || strings.EqualFold(p.name, w.idName) || strings.EqualFold(p.name, "components")):
			err = errors.New("that key means something else in an entity")
		default:
			inline = append(inline, member{p.name, text})
		}
		if err != nil {
			return infer.WrapError(w.tx, r.Entity, p.name, err)
		}
	}
	if moved {
		return w.addToList(r, list, inline, bagged)
	} else if list != nil {
		w.addToObject(r, inline, bagged)
	}
	return nil
}

func (w *writer) patch(c cell, p componentValue) error {
	switch {
	case p.tag && c.tagText != "" && !c.value.Is(jsondoc.Null):
		return nil
	case c.value == nil:
		return errors.New("the file has a list of ids for it, with no place for a value")
	case p.tag && c.tagText != "":
		w.Editor.Replace(c.value, c.tagText)
		return nil
	}
	return w.Patch(c.shape, c.value, p.value)
}

func (w *writer) encodeComponent(k *component, p componentValue, leaving infer.SourceTexts) (string, error) {
	switch text, kept := leaving.Text(w.File.Source, p.value); {
	case p.tag && k != nil:
		return cmp.Or(k.tagText, "{}"), nil
	case p.tag:
		return cmp.Or(w.tagText, "true"), nil
	case kept:
		return text, nil
	case k == nil:
		return w.Encode(nil, p.value)
	}
	return w.Encode(k.shape, p.value)
}
