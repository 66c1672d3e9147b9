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

// put adds an entry to an object, or to pairs. quote spells the key of a pair.
func (w *writer) put(c *collection, m member, quote func(string) string) {
	if c.Is(jsondoc.Array) {
		m.text = "[" + quote(m.key) + "," + m.text + "]"
	}
	w.Editor.Append(c.node, m.key, m.text)
}

// join returns a new object, or new pairs if like is an array.
func join(like *collection, all []member, quote func(string) string) string {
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

// store puts a component in its store, which may have to be made.
func (w *writer) store(k *kind, r *row, p part, text string) error {
	switch {
	case r.id == "":
		return errors.New("an entity with no id cannot be in a store")
	case w.home == nil:
		return errors.New("the file has no stores")
	case k == nil || k.store == nil:
		if w.home.some(func(e entry) bool { return e.key == p.name }) {
			return errors.New("the file uses that key for something else")
		}
		w.fresh[p.name] = append(w.fresh[p.name], member{r.id, text})
	case k.store.form == set && !p.tag:
		return errors.New("the file has a list of ids for it, with no place for a value")
	case k.store.form == set, k.store.form == empty && w.listsIDs(k.store, p.name):
		w.Editor.Append(k.store.node, "", w.spell(r.id))
	default:
		w.put(k.store, member{r.id, text}, w.spell)
	}
	return nil
}

// listsIDs settles whether a store that was [] becomes a list of ids, or else pairs.
func (w *writer) listsIDs(store *collection, component string) bool {
	ids, settled := w.asIDs[store]
	if settled {
		return ids
	}
	t := w.tx.Table(component)
	ids = t != nil && (w.hasStore(set) || !w.hasStore(pairs))
	for _, r := range w.all {
		if ids && !t.IsTag() && w.tx.Has(t, r.Entity) {
			ids = w.tx.Get(t, r.Entity, column.Whole) == true
		}
	}
	w.asIDs[store] = ids
	if ids && (w.hasStore(pairs) || !w.hasStore(set)) {
		w.Warn(fmt.Sprintf("%q was empty, and is now a list of ids; the game may want [id, value] pairs there", store.name))
	}
	return ids
}

func (w *writer) addStores() {
	var like *collection
	if i := slices.IndexFunc(w.stores, (*collection).isMap); i >= 0 {
		like = w.stores[i]
	}
	for _, name := range slices.Sorted(maps.Keys(w.fresh)) {
		w.put(w.home, member{name, join(like, w.fresh[name], w.spell)}, jsondoc.Quote)
	}
}

// unlist takes an entity out of its list, if it has one. An array with holes gets another, so that the rest stay in place.
func (w *writer) unlist(r *row) error {
	switch {
	case r.list == nil:
	case r.list.single:
		return fmt.Errorf("the key %q must keep its entity", r.list.name)
	case r.list.holed:
		w.Editor.Replace(r.entry.item, "null")
	default:
		w.checkPositions(r.list)
		w.Editor.Delete(r.list.node, r.entry.item)
	}
	return nil
}

// place writes the whole object of an entity that is new to a list.
func (w *writer) place(r *row, list *collection, inline, bagged []member) error {
	if list.single {
		return fmt.Errorf("the key %q holds one entity, so %s cannot have that tag", list.name, w.tx.Label(r.Entity))
	}
	w.checkPositions(list)
	byKey := list.isMap() || (list.form == empty && w.lists[0].isMap())
	if r.id != "" && (w.idKey != "" || (!byKey && !w.idless())) {
		inline = slices.Insert(inline, 0, member{cmp.Or(w.idKey, "id"), w.spell(r.id)})
	}
	if w.bag != nil {
		inline = append(inline, member{w.bag.name, join(w.bag, bagged, jsondoc.Quote)})
	}
	text := join(nil, inline, nil)
	if byKey {
		w.put(list, member{r.id, text}, w.spell)
	} else {
		w.Editor.Append(list.node, "", text)
	}
	return w.unlist(r)
}

// extend adds components to the object of an entity.
func (w *writer) extend(r *row, inline, bagged []member) {
	switch {
	case bagged == nil:
	case r.bag == nil:
		inline = append(inline, member{w.bag.name, join(w.bag, bagged, jsondoc.Quote)})
	case r.bag.Is(jsondoc.Null):
		w.Editor.Replace(r.bag.node, join(w.bag, bagged, jsondoc.Quote))
	default:
		for _, m := range bagged {
			w.put(r.bag, m, jsondoc.Quote)
		}
	}
	for _, m := range inline {
		w.Editor.Append(r.entry.value, m.key, m.text)
	}
}
