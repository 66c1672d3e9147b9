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
)

// appendEntry adds an entry to an object, or to pairs. quote spells the key of a pair.
func (w *writer) appendEntry(c *collection, m member, quote func(string) string) {
	if c.Is(jsondoc.Array) {
		m.text = "[" + quote(m.key) + "," + m.text + "]"
	}
	w.Editor.Append(c.node, m.key, m.text)
}

// encodeEntries returns a new object, or new pairs if like is an array.
func encodeEntries(like *collection, all []member, quote func(string) string) string {
	items := make([]string, len(all))
	if like != nil && like.Is(jsondoc.Array) {
		for i, m := range all {
			items[i] = "[" + quote(m.key) + "," + m.text + "]"
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	for i, m := range all {
		items[i] = jsondoc.Quote(m.key) + ":" + m.text
	}
	return "{" + strings.Join(items, ",") + "}"
}

// addToStore puts a component in its store, which may have to be made.
func (w *writer) addToStore(k *component, r *row, p componentValue, text string) error {
	switch {
	case r.id == "":
		return errors.New("an entity with no id cannot be in a store")
	case w.storeParent == nil:
		return errors.New("the file has no stores")
	case k == nil || k.store == nil:
		if w.storeParent.some(func(e entry) bool { return e.key == p.name }) {
			return errors.New("the file uses that key for something else")
		}
		w.newStores[p.name] = append(w.newStores[p.name], member{r.id, text})
	case k.store.form == formSet && !p.tag:
		return errors.New("the file has a list of ids for it, with no place for a value")
	case k.store.form == formSet, k.store.form == formEmpty && w.becomesIDList(k.store, p.name):
		w.Editor.Append(k.store.node, "", w.encodeID(r.id))
	default:
		w.appendEntry(k.store, member{r.id, text}, w.encodeID)
	}
	return nil
}

// becomesIDList settles whether a store that was [] becomes a list of ids, or else pairs.
func (w *writer) becomesIDList(store *collection, component string) bool {
	ids, settled := w.isIDList[store]
	if settled {
		return ids
	}
	t := w.tx.Table(component)
	ids = t != nil && (w.hasStore(formSet) || !w.hasStore(formPairs))
	for _, r := range w.allRows {
		if ids && !t.IsTag() && w.tx.Has(t, r.Entity) {
			ids = w.tx.Get(t, r.Entity, column.Whole) == true
		}
	}
	w.isIDList[store] = ids
	if ids && (w.hasStore(formPairs) || !w.hasStore(formSet)) {
		w.Warn(fmt.Sprintf("%q was empty, and is now a list of ids; the game may want [id, value] pairs there", store.name))
	}
	return ids
}

func (w *writer) addStores() {
	var like *collection
	if i := slices.IndexFunc(w.stores, (*collection).isMap); i >= 0 {
		like = w.stores[i]
	}
	for _, name := range slices.Sorted(maps.Keys(w.newStores)) {
		w.appendEntry(w.storeParent, member{name, encodeEntries(like, w.newStores[name], w.encodeID)}, jsondoc.Quote)
	}
}

// removeFromList takes an entity out of its list, if it has one. An array with holes gets another, so that the rest stay in place.
func (w *writer) removeFromList(r *row) error {
	switch {
	case r.list == nil:
	case r.list.single:
		return fmt.Errorf("the key %q must keep its entity", r.list.name)
	case r.list.hasNullRows:
		w.Editor.Replace(r.entry.item, "null")
	default:
		w.warnIfPositional(r.list)
		w.Editor.Delete(r.list.node, r.entry.item)
	}
	return nil
}

// addToList writes the whole object of an entity that is new to a list.
func (w *writer) addToList(r *row, list *collection, inline, bagged []member) error {
	if list.single {
		return fmt.Errorf("the key %q holds one entity, so %s cannot have that tag", list.name, w.tx.Label(r.Entity))
	}
	w.warnIfPositional(list)
	byKey := list.isMap() || (list.form == formEmpty && w.lists[0].isMap())
	if r.id != "" && (w.idKey != "" || (!byKey && !w.hasNoIDs())) {
		inline = slices.Insert(inline, 0, member{cmp.Or(w.idKey, "id"), w.encodeID(r.id)})
	}
	if w.bagTemplate != nil {
		inline = append(inline, member{w.bagTemplate.name, encodeEntries(w.bagTemplate, bagged, jsondoc.Quote)})
	}
	text := encodeEntries(nil, inline, nil)
	if byKey {
		w.appendEntry(list, member{r.id, text}, w.encodeID)
	} else {
		w.Editor.Append(list.node, "", text)
	}
	return w.removeFromList(r)
}

// addToObject adds components to the object of an entity.
func (w *writer) addToObject(r *row, inline, bagged []member) {
	switch {
	case bagged == nil:
	case r.bag == nil:
		inline = append(inline, member{w.bagTemplate.name, encodeEntries(w.bagTemplate, bagged, jsondoc.Quote)})
	case r.bag.Is(jsondoc.Null):
		w.Editor.Replace(r.bag.node, encodeEntries(w.bagTemplate, bagged, jsondoc.Quote))
	default:
		for _, m := range bagged {
			w.appendEntry(r.bag, m, jsondoc.Quote)
		}
	}
	for _, m := range inline {
		w.Editor.Append(r.entry.value, m.key, m.text)
	}
}
