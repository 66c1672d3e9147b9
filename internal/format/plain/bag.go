package plain

// An entity may keep its components in a bag, under the key "components". A bag is a map from name
// to value, or a typed list such as [{"type":"life","hp":9}].

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

var (
	// typeKeys are the keys under which an item of a typed list may name its component.
	typeKeys = []string{"type", "$type", "__type", "_type", "@type", "typeName", "componentType", "component", "class"}
	// fieldsKeys are the keys under which such an item may keep its fields.
	fieldsKeys = []string{"properties", "props", "data", "fields", "values"}
)

// typedList says how the items of a typed list are spelled.
type typedList struct {
	typeKey string
	// fieldsKey is the key of the object that holds the fields, or "" if they lie beside the type.
	fieldsKey string
}

// typedListOf returns the spelling that the first item of n shows, or nil if n is not a typed list.
func typedListOf(n node) *typedList {
	if !n.Is(jsondoc.Array) {
		return nil
	}
	item := n.First()
	for _, key := range typeKeys {
		name := item.Member(key)
		if !name.Is(jsondoc.String) {
			continue
		}
		list := &typedList{typeKey: name.Key()}
		for member := range item.All {
			if slices.Contains(fieldsKeys, strings.ToLower(member.Key())) {
				list.fieldsKey = member.Key()
			}
		}
		return list
	}
	return nil
}

// hasBag reports whether n is an object whose member "components" is a map or a typed list.
func hasBag(n node) bool {
	bag := n.Member("components")
	return bag.Is(jsondoc.Object) || typedListOf(bag) != nil
}

// entryOf returns the component that an item holds.
func (t *typedList) entryOf(item node) entry {
	e := entry{key: item.ExactMember(t.typeKey).Text(), item: item, value: item}
	if t.fieldsKey != "" {
		e.value = item.ExactMember(t.fieldsKey)
	}
	return e
}

// encode returns the item for a component, whose JSON must be an object.
func (t *typedList) encode(m member) string {
	item := "{" + jsondoc.Quote(t.typeKey) + ":" + jsondoc.Quote(m.Key)
	switch {
	case t.fieldsKey != "":
		return item + "," + jsondoc.Quote(t.fieldsKey) + ":" + m.Text + "}"
	case m.Text == "{}":
		return item + "}"
	}
	return item + "," + strings.TrimPrefix(m.Text, "{")
}

// chooseBags decides whether the entities' member "components" is a bag. It is an ordinary
// component unless it is a map in every entity, or a typed list in every entity.
func (f *File) chooseBags() {
	var typed *typedList
	hasMaps := false
	for bag := range f.bagNodes {
		switch form := formOf(bag); {
		case form == formEmpty:
		case form == formObject, form == formPairs:
			hasMaps = true
		case typedListOf(bag) == nil:
			return
		case typed == nil:
			typed = typedListOf(bag)
		}
	}
	if typed == nil || (!hasMaps && f.fitsAllBags(typed)) {
		f.usesBags = true
		f.typedBags = typed
	}
}

// bagNodes yields the member "components" of each entity that has one, unless it is null.
func (f *File) bagNodes(yield func(node) bool) {
	for _, list := range f.lists {
		for e := range list.entries {
			bag := e.value.Member("components")
			if bag.Exists() && !bag.Is(jsondoc.Null) && !yield(bag) {
				return
			}
		}
	}
}

// fitsAllBags reports whether every item of every bag names its type as t does, and no entity has a
// type twice. It clears t's fieldsKey unless every item has its fields there.
func (f *File) fitsAllBags(t *typedList) bool {
	for bag := range f.bagNodes {
		seen := map[string]bool{}
		for item := range bag.All {
			name := item.ExactMember(t.typeKey)
			if !name.Is(jsondoc.String) || name.Text() == "" {
				f.warn("the item at %s has no %q, so \"components\" is read as one list", f.Position(item), t.typeKey)
				return false
			}
			if seen[name.Text()] {
				f.warn("an entity has a second %q at %s, so \"components\" is read as one list", name.Text(), f.Position(item))
				return false
			}
			seen[name.Text()] = true
			if item.Len() != 2 || !item.ExactMember(t.fieldsKey).Is(jsondoc.Object) {
				t.fieldsKey = ""
			}
		}
	}
	return true
}

// newBag returns the collection for an entity's member "components".
func (f *File) newBag(n node) *collection {
	bag := newCollection(n.Key(), n)
	bag.typed = f.typedBags
	return bag
}

// skippedKey returns the key in each value of comp that is not one of its fields, or "".
func (f *File) skippedKey(comp *component) string {
	if f.typedBags == nil || f.typedBags.fieldsKey != "" || comp.inline || comp.store != nil {
		return ""
	}
	return f.typedBags.typeKey
}
