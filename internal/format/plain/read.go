package plain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// addSingleEntities finds lone entities beside the lists, such as a player beside the enemies, and
// makes a list of each.
func (f *File) addSingleEntities() {
	for _, sibling := range f.siblings() {
		n := sibling.value
		switch {
		case strings.EqualFold(sibling.key, "resources"), !n.Is(jsondoc.Object), !f.sharesComponent(n):
		case f.hasOwnID(n):
			f.lists = append(f.lists, singleList(sibling.key, n))
		default:
			f.objectsBeside = append(f.objectsBeside, n)
		}
	}
}

// hasOwnID reports whether n has an id that no listed entity has.
func (f *File) hasOwnID(n node) bool {
	idNode := n.Member(f.idName)
	if !idNode.Is(scalar) {
		return false
	}
	id := idText(idNode)
	return !f.someEntity(func(e entry) bool {
		otherID := e.value.Member(f.idName)
		return e.key == id || (otherID.Exists() && idText(otherID) == id)
	})
}

// sharesComponent reports whether n has a key that a listed entity has too, besides its id and name.
func (f *File) sharesComponent(n node) bool {
	const maxKeys = 64
	var keys []string
	for child := range n.All {
		key := child.Key()
		if len(keys) < maxKeys && !strings.EqualFold(key, f.idName) && !strings.EqualFold(key, "name") {
			keys = append(keys, key)
		}
	}
	return keys != nil && f.someEntity(func(e entry) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return e.value.Member(key).Exists() })
	})
}

// someEntity reports whether an entry of some list satisfies test.
func (f *File) someEntity(test func(entry) bool) bool {
	return slices.ContainsFunc(f.lists, func(list *collection) bool { return list.some(test) })
}

// readRows builds the rows from the layout's lists, id list and stores.
func (f *File) readRows() error {
	f.chooseBags()
	for _, list := range f.lists {
		for e := range list.entries {
			if err := f.readRow(list, e); err != nil {
				return err
			}
		}
	}
	if err := f.readIDList(); err != nil {
		return err
	}
	for i, store := range f.stores {
		if err := f.readStore(i, store); err != nil {
			return err
		}
	}
	return nil
}

// readRow reads one entry of a list.
func (f *File) readRow(list *collection, e entry) error {
	if e.value.Is(jsondoc.Null) {
		return nil
	}
	if !e.value.Is(jsondoc.Object) {
		return e.item.Errorf("an entity must be an object")
	}
	id, idNode, err := f.readID(list, e)
	if err != nil {
		return err
	}
	r := f.rowFor(id, cmp.Or(idNode, list.keyNode(e)))
	if r.list != nil {
		err := f.duplicateIDError(id, cmp.Or(idNode, e.item), f.At(r.item))
		return f.withDuplicateAdvice(err, r.list, list)
	}
	r.list = list
	r.item = e.item.Ref()

	if bag := f.bagOf(r); bag != nil && (f.bagTemplate == nil || bag.isMap()) {
		f.bagTemplate = bag
	}
	cells := f.appendCells(nil, r)
	for i, c := range cells {
		c.inline = c.inline || c.parent == e.value
		if err := f.recordCell(r, c, cells[:i]); err != nil {
			return err
		}
	}
	return nil
}

// readID returns the id of an entry of a list, which is "" if there is none. If the entity's own
// object holds the id, idNode is that member.
func (f *File) readID(list *collection, e entry) (id string, idNode node, err error) {
	id = e.key
	if member := e.value.Member(f.idName); member.Is(scalar) {
		if list.isMap() && idText(member) != id {
			return "", node{}, member.Errorf("this entity has two ids, %s and %s", briefID(id), member.Raw())
		}
		id = idText(member)
		idNode = member
		f.idKey = member.Key()
	}
	if id == "" && (idNode.Exists() || list.isMap()) {
		return "", node{}, cmp.Or(idNode, e.item).Errorf("an id cannot be empty")
	}
	return id, idNode, nil
}

func (f *File) readIDList() error {
	if f.idList == nil {
		return nil
	}
	for e := range f.idList.entries {
		r := f.rowFor(e.key, e.item)
		if r.idListItem != 0 {
			return f.duplicateIDError(e.key, e.item, f.At(r.idListItem))
		}
		r.idListItem = e.item.Ref()
	}
	return nil
}

func (f *File) readStore(index int, store *collection) error {
	comp := f.componentNamed(store.name, store.node)
	if comp.store != nil {
		return store.Errorf("the key %q is given twice", store.name)
	}
	comp.store = store
	var cells []cell
	for e := range store.entries {
		if e.key == "" {
			return e.item.Errorf("an id cannot be empty")
		}
		r := f.rowFor(e.key, store.keyNode(e))
		cells = f.appendCells(cells[:0], r)
		if err := f.recordCell(r, cell{comp, e, store.node}, cells); err != nil {
			return err
		}
		r.storeItems = append(r.storeItems, storeItem{uint32(index), e.item.Ref()})
	}
	return nil
}

// rowFor returns the row that has the given id, and adds it if it is new. An empty id always gives
// a new row. If idNode exists, it shows whether the file quotes its numeric ids.
func (f *File) rowFor(id string, idNode node) *row {
	if idNode.Exists() && (isNumericID(id) || isNegativeID(id)) {
		f.quotedIDs = idNode.Is(jsondoc.String)
		f.idFraction = fractionOf(idNode)
	}
	r := f.byID[id]
	if r == nil {
		r = &row{id: id}
		f.rows = append(f.rows, r)
		if id != "" {
			f.byID[id] = r
		}
	}
	return r
}

// componentNamed returns the component that has the given name, and adds it if it is new.
func (f *File) componentNamed(name string, at node) *component {
	if f.components[name] == nil {
		f.components[name] = &component{name: name, firstSeen: at}
		f.order = append(f.order, f.components[name])
	}
	return f.components[name]
}

// recordCell checks c against the earlier cells of r, and records its value for type inference.
func (f *File) recordCell(r *row, c cell, earlier []cell) error {
	switch first := findCell(earlier, c.component); {
	case first != nil && first.parent == c.parent && c.store != nil:
		return f.duplicateIDError(r.id, c.item, first.item)
	case first != nil:
		return c.item.Errorf("the component %q is given twice; the first is at %s", c.name, f.Position(first.item))
	case len(earlier) >= infer.MaxComponents:
		return c.item.Errorf("a save can have at most %d kinds of component", infer.MaxComponents)
	}

	c.count++
	if c.value.Is(jsondoc.Null) {
		c.nullWhenAbsent = true
	} else if c.value.Exists() {
		c.values = append(c.values, c.value.Ref())
	}
	return nil
}

func (f *File) duplicateIDError(id string, at, first node) error {
	return at.Errorf("the id %s is used twice; the first is at %s", briefID(id), f.Position(first))
}

// withDuplicateAdvice adds the way on to err, which says that two lists, or one, repeat an id.
func (f *File) withDuplicateAdvice(err error, first, second *collection) error {
	if first != second {
		return f.withOffers(err, []*candidate{
			{pointer: f.PointerTo(first.node), first: first.node, hasIDs: true},
			{pointer: f.PointerTo(second.node), first: second.node, hasIDs: true},
		})
	}
	if first.isMap() {
		return err
	}
	options := gamesave.Options{ID: cmp.Or(otherID(objectsIn(f.lists...)), noIDKey)}
	return withAdvice(err, fmt.Sprintf("if %q is not the id, give %s", f.idKey, options.Flags()))
}

// briefID formats an id for an error message. Only a text id is quoted.
func briefID(id string) string {
	if n, ok := parseNumericID(id); ok {
		return schema.Brief(n)
	}
	return schema.Brief(id)
}
