package plain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// member is a key and the JSON of its value.
type member struct{ key, text string }

// appendEntry adds m to an object or an array of pairs. For a pair, encodeKey gives the key's JSON.
func (w *writer) appendEntry(c *collection, m member, encodeKey func(string) string) {
	if c.Is(jsondoc.Array) {
		m.text = "[" + encodeKey(m.key) + "," + m.text + "]"
	}
	w.Editor.Append(c.node, m.key, m.text)
}

// encodeEntries returns the JSON of a new map. The map is an array of pairs if template is an
// array, and otherwise an object.
func encodeEntries(template *collection, members []member, encodeKey func(string) string) string {
	items := make([]string, len(members))
	if template != nil && template.Is(jsondoc.Array) {
		for i, m := range members {
			items[i] = "[" + encodeKey(m.key) + "," + m.text + "]"
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	for i, m := range members {
		items[i] = jsondoc.Quote(m.key) + ":" + m.text
	}
	return "{" + strings.Join(items, ",") + "}"
}

// addToStore puts a component in its store. If the file has no such store, the entry is kept for
// [writer.addStores].
func (w *writer) addToStore(comp *component, r *row, v componentValue, text string) error {
	switch {
	case r.id == "":
		return errors.New("an entity with no id cannot be in a store")
	case w.storeParent == nil:
		return errors.New("the file has no stores")
	case comp == nil || comp.store == nil:
		if w.storeParent.some(func(e entry) bool { return e.key == v.name }) {
			return errors.New("the file uses that key for something else")
		}
		w.newStores[v.name] = append(w.newStores[v.name], member{r.id, text})
	case comp.store.form == formSet && !v.tag:
		return errValueInIDList
	case comp.store.form == formSet, comp.store.form == formEmpty && w.becomesIDList(comp.store, v.name):
		w.Editor.Append(comp.store.node, "", w.encodeID(r.id))
	default:
		w.appendEntry(comp.store, member{r.id, text}, w.encodeID)
	}
	return nil
}

// becomesIDList decides whether a store that was [] becomes an id list, rather than pairs. It does
// if the component's values are only tags or true, unless the other arrays are all pairs.
func (w *writer) becomesIDList(store *collection, component string) bool {
	if isIDList, decided := w.isIDList[store]; decided {
		return isIDList
	}
	hasIDLists := w.hasStore(formSet)
	hasPairs := w.hasStore(formPairs)
	t := w.tx.Table(component)
	isIDList := t != nil && (hasIDLists || !hasPairs) && w.actsAsTag(t)
	w.isIDList[store] = isIDList
	if isIDList && (hasPairs || !hasIDLists) {
		w.Warn(fmt.Sprintf("%q was empty, and is now a list of ids; the game may want [id, value] pairs there", store.name))
	}
	return isIDList
}

// actsAsTag reports whether t is a tag, or a component whose every value is true.
func (w *writer) actsAsTag(t *journal.Table) bool {
	return t.IsTag() || !slices.ContainsFunc(w.allRows, func(r *row) bool {
		return w.tx.Has(t, r.Entity) && w.tx.Get(t, r.Entity, column.Whole) != true
	})
}

// addStores writes the stores that the file lacked, in the form of its first store of values.
func (w *writer) addStores() {
	var template *collection
	if i := slices.IndexFunc(w.stores, (*collection).isMap); i >= 0 {
		template = w.stores[i]
	}
	for _, name := range slices.Sorted(maps.Keys(w.newStores)) {
		store := encodeEntries(template, w.newStores[name], w.encodeID)
		w.appendEntry(w.storeParent, member{name, store}, jsondoc.Quote)
	}
}

// addToList writes the whole object of an entity into list, and removes it from its old list.
func (w *writer) addToList(r *row, list *collection, inline, bagged []member) error {
	if list.single {
		return fmt.Errorf("the key %q holds one entity, so %s cannot have that tag", list.name, w.tx.Label(r.Entity))
	}
	w.warnIfPositional(list)
	byKey := list.isMap() || (list.form == formEmpty && w.lists[0].isMap())
	objectHoldsID := w.idKey != "" || (!byKey && !w.hasNoIDs())
	if r.id != "" && objectHoldsID {
		inline = slices.Insert(inline, 0, member{cmp.Or(w.idKey, "id"), w.encodeID(r.id)})
	}
	if w.bagTemplate != nil {
		inline = append(inline, member{w.bagTemplate.name, w.encodeBag(bagged)})
	}
	text := encodeEntries(nil, inline, nil)
	if byKey {
		w.appendEntry(list, member{r.id, text}, w.encodeID)
	} else {
		w.Editor.Append(list.node, "", text)
	}
	return w.removeFromList(r)
}

func (f *File) encodeBag(components []member) string {
	return encodeEntries(f.bagTemplate, components, jsondoc.Quote)
}

// addToObject adds components to the existing object of an entity, and to its bag.
func (w *writer) addToObject(r *row, inline, bagged []member) {
	switch bag := w.bagOf(r); {
	case bagged == nil:
	case bag == nil:
		inline = append(inline, member{w.bagTemplate.name, w.encodeBag(bagged)})
	case bag.Is(jsondoc.Null):
		w.Editor.Replace(bag.node, w.encodeBag(bagged))
	default:
		for _, m := range bagged {
			w.appendEntry(bag, m, jsondoc.Quote)
		}
	}
	for _, m := range inline {
		w.Editor.Append(w.objectOf(r), m.key, m.text)
	}
}
