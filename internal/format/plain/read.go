package plain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// addSingleEntities finds lone entities beside the lists, such as a player beside the enemies, and
// makes a list of each.
func (f *File) addSingleEntities() {
	for _, sibling := range f.siblings() {
		n := sibling.value
		if strings.EqualFold(sibling.key, "resources") || !f.isSingleEntity(n) {
			continue
		}
		f.lists = append(f.lists, &collection{
			node:    n,
			name:    sibling.key,
			form:    formRows,
			entries: []entry{{item: n, value: n}},
			single:  true,
		})
	}
}

// isSingleEntity reports whether n has an id that no listed entity has, and shares a component with
// a listed entity.
func (f *File) isSingleEntity(n *node) bool {
	idNode := n.Member(f.idName)
	if !idNode.Is(scalar) {
		return false
	}
	id := f.idText(idNode)
	sharesComponent := false
	for _, list := range f.lists {
		for _, e := range list.entries {
			otherID := e.value.Member(f.idName)
			if e.key == id || (otherID != nil && f.idText(otherID) == id) {
				return false
			}
			sharesComponent = sharesComponent || slices.ContainsFunc(n.Children, func(child node) bool {
				isComponent := child.Key != idNode.Key && !strings.EqualFold(child.Key, "name")
				return isComponent && e.value.Member(child.Key) != nil
			})
		}
	}
	return sharesComponent
}

// readRows builds the rows from the layout's lists, id list and stores.
func (f *File) readRows() error {
	useBags := !slices.ContainsFunc(f.lists, hasInvalidBag)
	for _, list := range f.lists {
		for _, e := range list.entries {
			if err := f.readRow(list, e, useBags); err != nil {
				return err
			}
		}
	}
	if err := f.readIDList(); err != nil {
		return err
	}
	for _, store := range f.stores {
		if err := f.readStore(store); err != nil {
			return err
		}
	}
	return nil
}

// hasInvalidBag reports whether an entity in list has a "components" member that cannot be a bag.
// In such a file, "components" is an ordinary component.
func hasInvalidBag(list *collection) bool {
	return list.some(func(e entry) bool {
		bag := e.value.Member("components")
		if bag == nil || bag.Is(jsondoc.Null) {
			return false
		}
		return !slices.Contains([]form{formObject, formPairs, formEmpty}, formOf(bag))
	})
}

// readRow reads one entry of a list.
func (f *File) readRow(list *collection, e entry, useBags bool) error {
	if e.value.Is(jsondoc.Null) {
		return nil
	}
	if !e.value.Is(jsondoc.Object) {
		return f.Errorf(e.item, "an entity must be an object")
	}
	id, idNode, err := f.readID(list, e)
	if err != nil {
		return err
	}
	r := f.rowFor(id, cmp.Or(idNode, list.keyNode(e)))
	if r.list != nil {
		return f.duplicateIDError(id, cmp.Or(idNode, e.item), r.entry.item)
	}
	r.list = list
	r.entry = e

	bag := e.value.Member("components")
	for child := range e.value.All {
		switch {
		case child == idNode:
			continue
		case child == bag && useBags:
			err = f.readBag(r, child)
		default:
			comp := f.componentNamed(child.Key, child)
			comp.inline = true
			err = f.addCell(r, cell{comp, memberEntry(child), e.value})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readID returns the id of an entry of a list, which is "" if there is none. If the entity's own
// object holds the id, idNode is that member.
func (f *File) readID(list *collection, e entry) (id string, idNode *node, err error) {
	id = e.key
	if member := e.value.Member(f.idName); member.Is(scalar) {
		if list.isMap() && f.idText(member) != id {
			return "", nil, f.Errorf(member, "this entity has two ids, %s and %s", briefID(id), f.Raw(member))
		}
		id = f.idText(member)
		idNode = member
		f.idKey = member.Key
	}
	if id == "" && (idNode != nil || list.isMap()) {
		return "", nil, f.Errorf(cmp.Or(idNode, e.item), "an id cannot be empty")
	}
	return id, idNode, nil
}

func (f *File) readBag(r *row, n *node) error {
	r.bag = f.newCollection(n.Key, n)
	if f.bagTemplate == nil || r.bag.isMap() {
		f.bagTemplate = r.bag
	}
	for _, e := range r.bag.entries {
		if err := f.addCell(r, cell{f.componentNamed(e.key, e.item), e, r.bag.node}); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) readIDList() error {
	if f.idList == nil {
		return nil
	}
	for _, e := range f.idList.entries {
		r := f.rowFor(e.key, e.item)
		if r.idListItem != nil {
			return f.duplicateIDError(e.key, e.item, r.idListItem)
		}
		r.idListItem = e.item
	}
	return nil
}

func (f *File) readStore(store *collection) error {
	comp := f.componentNamed(store.name, store.node)
	if comp.store != nil {
		return f.Errorf(store.node, "the key %q is given twice", store.name)
	}
	comp.store = store
	for _, e := range store.entries {
		if e.key == "" {
			return f.Errorf(e.item, "an id cannot be empty")
		}
		r := f.rowFor(e.key, store.keyNode(e))
		if err := f.addCell(r, cell{comp, e, store.node}); err != nil {
			return err
		}
	}
	return nil
}

// rowFor returns the row that has the given id, and adds it if it is new. An empty id always gives
// a new row. If idNode is not nil, it shows whether the file quotes its numeric ids.
func (f *File) rowFor(id string, idNode *node) *row {
	if idNode != nil && isNumericID(id) {
		f.quotedIDs = idNode.Is(jsondoc.String)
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
func (f *File) componentNamed(name string, at *node) *component {
	if f.components[name] == nil {
		f.components[name] = &component{name: name, firstSeen: at}
		f.order = append(f.order, f.components[name])
	}
	return f.components[name]
}

// addCell adds c to r, and records its value for type inference.
func (f *File) addCell(r *row, c cell) error {
	switch first := r.cell(c.component); {
	case first != nil && first.parent == c.parent && c.store != nil:
		return f.duplicateIDError(r.id, c.item, first.item)
	case first != nil:
		return f.Errorf(c.item, "the component %q is given twice; the first is at %s", c.name, f.Position(first.item))
	case len(r.cells) >= infer.MaxComponents:
		return f.Errorf(c.item, "a save can have at most %d kinds of component", infer.MaxComponents)
	}

	r.cells = append(r.cells, c)
	if c.value.Is(jsondoc.Null) {
		c.nullWhenAbsent = true
	} else if c.value != nil {
		c.values = append(c.values, c.value)
	}
	return nil
}

func (f *File) duplicateIDError(id string, at, first *node) error {
	return f.Errorf(at, "the id %s is used twice; the first is at %s", briefID(id), f.Position(first))
}

// briefID formats an id for an error message. Only a text id is quoted.
func briefID(id string) string {
	if n, ok := parseNumericID(id); ok {
		return schema.Brief(n)
	}
	return schema.Brief(id)
}
