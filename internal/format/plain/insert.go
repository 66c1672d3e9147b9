package plain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

type member = jsondoc.Member

// encodeItem returns the JSON of m as an item of c, which is a typed list or an array of pairs. For a
// pair, encodeKey gives the key's JSON.
func (c *collection) encodeItem(m member, encodeKey func(string) string) string {
	if c.typed != nil {
		return c.typed.encode(m)
	}
	return jsondoc.EncodeArray([]string{encodeKey(m.Key), m.Text})
}

// appendEntry adds m to an object, a typed list or an array of pairs.
func (w *writer) appendEntry(c *collection, m member, encodeKey func(string) string) {
	if c.Is(jsondoc.Array) {
		m.Text = c.encodeItem(m, encodeKey)
	}
	w.Editor.Append(c.node, m.Key, m.Text)
}

// encodeEntries returns the JSON of a new map in the form of template. With no template, the map is
// an object.
func encodeEntries(template *collection, members []member, encodeKey func(string) string) string {
	if template == nil || (template.typed == nil && !template.Is(jsondoc.Array)) {
		return jsondoc.EncodeObject(members)
	}
	items := make([]string, len(members))
	for i, m := range members {
		items[i] = template.encodeItem(m, encodeKey)
	}
	return jsondoc.EncodeArray(items)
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
		w.newStores[v.name] = append(w.newStores[v.name], member{Key: r.id, Text: text})
	case comp.store.form == formSet && !v.tag:
		return errValueInIDList
	case comp.store.form == formSet, comp.store.form == formEmpty && w.becomesIDList(comp.store, v.name):
		w.Editor.Append(comp.store.node, "", w.encodeID(r.id))
	default:
		w.appendEntry(comp.store, member{Key: r.id, Text: text}, w.encodeID)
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
		w.appendEntry(w.storeParent, member{Key: name, Text: store}, jsondoc.Quote)
	}
}

// addToList writes the whole object of an entity into list, and removes it from its old list.
func (w *writer) addToList(r *row, list *collection, inline, bagged []member) error {
	if list.single && list.name == "" {
		return errOneEntity
	}
	if list.single {
		return fmt.Errorf("the key %q holds one entity, so %s cannot have that tag", list.name, w.tx.Label(r.Entity))
	}
	w.warnIfPositional(list)
	byKey := list.isMap() || (list.form == formEmpty && w.lists[0].isMap())
	objectHoldsID := w.idKey != "" || (!byKey && !w.hasNoIDs())
	if r.list == nil {
		w.warnOfMissingKeys(inline)
	}
	if r.id != "" && objectHoldsID {
		inline = slices.Insert(inline, 0, member{Key: cmp.Or(w.idKey, w.idName), Text: w.encodeID(r.id)})
	}
	if w.bagTemplate != nil {
		inline = append(inline, member{Key: w.bagTemplate.name, Text: w.encodeBag(bagged)})
	}
	text := jsondoc.EncodeObject(w.inFileOrder(inline))
	if byKey {
		w.appendEntry(list, member{Key: r.id, Text: text}, w.encodeID)
	} else {
		w.Editor.Append(list.node, "", text)
	}
	return w.removeFromList(r)
}

func (w *writer) encodeBag(components []member) string {
	return encodeEntries(w.bagTemplate, w.inFileOrder(components), jsondoc.Quote)
}

// addToObject adds components to the existing object of an entity, and to its bag.
func (w *writer) addToObject(r *row, inline, bagged []member) {
	switch bag := w.bagOf(r); {
	case bagged == nil:
	case bag == nil:
		inline = append(inline, member{Key: w.bagTemplate.name, Text: w.encodeBag(bagged)})
	case bag.Is(jsondoc.Null):
		w.Editor.Replace(bag.node, w.encodeBag(bagged))
	case bag.form == formObject:
		w.insertMembers(bag.node, bagged)
	default:
		for _, m := range bagged {
			w.appendEntry(bag, m, jsondoc.Quote)
		}
	}
	w.insertMembers(w.objectOf(r), inline)
}
