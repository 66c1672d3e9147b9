package plain

import (
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// positionalError returns the refusal of an array that may have a value for each entity in turn.
func (f *File) positionalError(m *collection, or string) error {
	return f.Errorf(m.node, `this is ambiguous, and could be read two ways: %q could be %s, or a component by position, which is not read. `+
		`Key each store by id, as in {"1":…}, or list whole entities or their ids under "entities"`, m.name, or)
}

// checkStores refuses a home in which some array may go by position. l has the entities, if the file lists them.
func (f *File) checkStores(all []*collection, l *layout) error {
	maps := slices.DeleteFunc(slices.Clone(all), func(m *collection) bool { return !m.isMap() })
	for _, m := range all {
		switch {
		case ((m.form == formRows && !f.holdsEntities(m)) || m.form == formOther) && l.lists == nil:
			return f.positionalError(m, "a list of entities")
		case m.form != formSet || m.isEmpty():
		case len(maps) == 0 && l.entitiesNode == nil,
			len(maps) == 0 && l.idList != nil && !subset(m, l.idList),
			m.some(func(e entry) bool { _, ok := parseNumericID(e.key); return !ok && e.item.Is(jsondoc.Number) }),
			!m.hasNumericKeys() && slices.ContainsFunc(maps, (*collection).hasNumericKeys) && !f.sharesID(m, &layout{lists: slices.Concat(maps, l.lists), idList: l.idList}):
			return f.positionalError(m, "a list of ids")
		}
	}
	return nil
}

func subset(part, whole *collection) bool {
	keys := make(map[string]bool, len(whole.entries))
	for _, e := range whole.entries {
		keys[e.key] = true
	}
	return part.every(func(e entry) bool { return keys[e.key] })
}

// resolveEmptyStores takes [] for a list of ids where the stores that have values are all objects.
func (f *File) resolveEmptyStores() {
	if !f.hasStore(formObject) || f.hasStore(formPairs) {
		return
	}
	for _, m := range f.stores {
		if m.form == formEmpty {
			m.form = formSet
		}
	}
}

func (l *layout) hasStore(like form) bool {
	return slices.ContainsFunc(l.stores, func(m *collection) bool { return m.form == like })
}

// warnIfPositional warns if c, which gains or loses an entity, has an array beside it that may be matched to it by position.
func (w *writer) warnIfPositional(c *collection) {
	if w.checked[c] || c.isMap() || len(c.Children) < 2 || w.path == nil {
		return
	}
	w.checked[c] = true
	for _, m := range w.childCollections(w.path[len(w.path)-1]) {
		if m.node != c.node && !m.isMap() && len(m.Children) == len(c.Children) && (w.hasNoIDs() || (!w.uses(m.node) && !freeKey.MatchString(m.name))) {
			w.Warn(fmt.Sprintf("%q and %q were equally long; if the game matches them by position, they no longer agree", c.name, m.name))
		}
	}
}
