package plain

// This file builds the layout from the pointers that the user gave to --entities.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// explicitLayout returns the layout in which the entities are at the given pointers.
func (f *File) explicitLayout(pointers []string) (*layout, error) {
	root := f.Top.First()
	if f.Top.Len() > 1 {
		if !slices.Equal(pointers, []string{""}) {
			return nil, root.Errorf("the file has several JSON values, so --entities cannot point into it")
		}
		return f.detectLayout()
	}

	l := &layout{explicit: true, grouped: true}
	for _, text := range pointers {
		flag := gamesave.Options{Entities: []string{text}}.Flags()
		pointer, err := jsondoc.ParsePointer(text)
		if err == nil {
			err = f.addListsAt(l, pointer)
		}
		if err != nil {
			return nil, root.Errorf("%s: %v", flag, err)
		}
	}
	if len(l.lists) == 1 && l.lists[0].single {
		l.lists[0].name = "" // An entity that is alone needs no tag to tell it from others.
	}
	if l.idList != nil && l.path != nil {
		return l, f.findAllStores(l, l.path[len(l.path)-1], l.idList)
	}
	return l, nil
}

// addListsAt adds to l a list for each value that the pointer matches.
func (f *File) addListsAt(l *layout, pointer jsondoc.Pointer) error {
	paths := f.findContainers(pointer)
	if paths == nil {
		return errors.New("there is no array or object there")
	}
	// A pointer to every entity means the same as a pointer to their list.
	last := len(pointer) - 1
	holdsList := func(path []jsondoc.Step) bool { return !f.isEntityObject(path[len(path)-1].Node) }
	if last >= 0 && pointer[last] == jsondoc.Wildcard && !slices.ContainsFunc(paths, holdsList) {
		pointer = pointer[:last]
		paths = f.findContainers(pointer)
	}
	if l.path == nil {
		l.path = wrappersOf(pointer, paths[0])
	}

	for _, path := range paths {
		n := path[len(path)-1].Node
		list := f.listOf(n)
		if len(paths) == 1 && l.resemblesEntity(n) {
			list = singleList("", n)
		}
		list.name = l.unusedName(groupName(pointer, path))
		list.untagged = len(paths) == 1 && (hasWrapperName(list) || strings.EqualFold(list.name, "entities"))
		overlaps := func(other *collection) bool { return other.Contains(list.node) || list.Contains(other.node) }
		switch {
		case slices.ContainsFunc(l.lists, overlaps):
			return errors.New("it overlaps entities that another pointer has named")
		case list.form == formSet && len(paths) == 1 && l.idList == nil:
			l.idList = list
			l.entitiesNode = list.node
		case list.form == formSet, list.form == formOther:
			return fmt.Errorf("the array at %s does not hold objects", f.Position(list.node))
		default:
			l.lists = append(l.lists, list)
		}
	}
	return nil
}

// resemblesEntity reports whether n is an object that has a struct in common with an entity of l's
// lists. The members of n are then its components, and not entities by name.
func (l *layout) resemblesEntity(n node) bool {
	const maxKeys = 64
	if !n.Is(jsondoc.Object) || n.Len() > maxKeys {
		return false
	}
	members := n.Children()
	sharesStruct := func(e entry) bool {
		return slices.ContainsFunc(members, func(member node) bool {
			other := e.value.Member(member.Key())
			return member.Is(jsondoc.Object) && other.Is(jsondoc.Object) && shareAKey(member, other)
		})
	}
	return slices.ContainsFunc(l.lists, func(list *collection) bool { return list.some(sharesStruct) })
}

// findContainers returns the path to each array or object that the pointer matches. It leaves out
// the empty ones, such as the tile layers of a level, unless all are empty.
func (f *File) findContainers(pointer jsondoc.Pointer) [][]jsondoc.Step {
	var filled, empty [][]jsondoc.Step
	for _, path := range pointer.Find(f.Top.First()) {
		switch n := path[len(path)-1]; {
		case n.First().Exists():
			filled = append(filled, path)
		case n.Is(container):
			empty = append(empty, path)
		}
	}
	if filled == nil {
		return empty
	}
	return filled
}

// listOf returns the list of the entities that n holds. An object is either one entity, or holds
// entities by id or name.
func (f *File) listOf(n node) *collection {
	if f.isEntityObject(n) {
		return singleList("", n)
	}
	list := newCollection("", n)
	list.onlyObjects = list.isMap()
	return list
}

// isEntityObject reports whether n is one entity, and not an object that holds entities. It is if it
// has an id or a bag, or if none of its members could be an entity.
func (f *File) isEntityObject(n node) bool {
	if content, _ := unwrapMapOrSet(n); content.Exists() || !n.Is(jsondoc.Object) || !n.First().Exists() {
		return false
	}
	hasGivenID := f.options.ID != "" && n.Member(f.options.ID).Is(scalar)
	return hasGivenID || anyID(n).Exists() || hasBag(n) || !hasChild(n, jsondoc.Object)
}

// wrappersOf returns the objects on a path that lie before the pointer's first wildcard.
func wrappersOf(pointer jsondoc.Pointer, path []jsondoc.Step) (wrappers []*collection) {
	for i, token := range pointer {
		if path[i].Is(jsondoc.Object) {
			wrappers = append(wrappers, newCollection(path[i].Token, path[i].Node))
		}
		if token == jsondoc.Wildcard {
			break
		}
	}
	return wrappers
}

// groupName returns the tag for the list at the end of a path. It is made of the names of the values
// that the wildcards matched, such as a level and its layer. With no wildcard, it is the list's key.
func groupName(pointer jsondoc.Pointer, path []jsondoc.Step) string {
	var parts []string
	for i, token := range pointer {
		if token != jsondoc.Wildcard {
			continue
		}
		step := path[i+1]
		label := cmp.Or(step.Member("name"), step.Member("identifier"), step.Member("__identifier"))
		switch {
		case path[i].Is(jsondoc.Object):
			parts = append(parts, step.Token)
		case label.Is(jsondoc.String) && label.Text() != "":
			parts = append(parts, label.Text())
		default:
			parts = append(parts, path[i].Token+step.Token)
		}
	}
	if parts == nil {
		return path[len(path)-1].Token
	}
	return strings.Join(parts, "_")
}

// unusedName returns name, with a number after it if some list has that name already.
func (l *layout) unusedName(name string) string {
	unused := name
	isTaken := func(list *collection) bool { return list.name == unused }
	for n := 2; slices.ContainsFunc(l.lists, isTaken); n++ {
		unused = name + "_" + strconv.Itoa(n)
	}
	return unused
}

// listPointers returns the values of --entities that give this file's layout, or nil if there are
// none.
func (f *File) listPointers() (pointers []string) {
	switch {
	case f.explicit:
		return f.options.Entities
	case f.isJSONLines():
		return []string{""}
	case f.storeParent != nil:
		return nil
	}
	for _, list := range f.lists {
		pointers = append(pointers, f.PointerTo(list.node).String())
	}
	return pointers
}
