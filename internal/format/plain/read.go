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
			node:   n,
			name:   sibling.key,
			form:   formRows,
			single: true,
		})
	}
}

// isSingleEntity reports whether n has an id that no listed entity has, and shares a component with
// a listed entity.
func (f *File) isSingleEntity(n node) bool {
	idNode := n.Member(f.idName)
	if !idNode.Is(scalar) {
		return false
	}
	id := idText(idNode)
	sharesComponent := false
	for _, list := range f.lists {
		for e := range list.entries {
			otherID := e.value.Member(f.idName)
			if e.key == id || (otherID.Exists() && idText(otherID) == id) {
				return false
			}
			sharesComponent = sharesComponent || slices.ContainsFunc(n.Children(), func(child node) bool {
				isComponent := child.Key() != idNode.Key() && !strings.EqualFold(child.Key(), "name")
				return isComponent && e.value.Member(child.Key()).Exists()
			})
		}
	}
	return sharesComponent
}

// readRows builds the rows from the layout's lists, id list and stores.
func (f *File) readRows() error {
	f.usesBags = !slices.ContainsFunc(f.lists, hasInvalidBag)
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

// hasInvalidBag reports whether an entity in list has a "components" member that cannot be a bag.
// In such a file, "components" is an ordinary component.
func hasInvalidBag(list *collection) bool {
	return list.some(func(e entry) bool {
		bag := e.value.Member("components")
		if !bag.Exists() || bag.Is(jsondoc.Null) {
			return false
		}
		return !slices.Contains([]form{formObject, formPairs, formEmpty}, formOf(bag))
	})
}

// readRow reads one entry of a list.
func (f *File) readRow(list *collection, e entry) error {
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
		return f.duplicateIDError(id, cmp.Or(idNode, e.item), f.At(r.item))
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
			return "", node{}, f.Errorf(member, "this entity has two ids, %s and %s", briefID(id), member.Raw())
		}
		id = idText(member)
		idNode = member
		f.idKey = member.Key()
	}
	if id == "" && (idNode.Exists() || list.isMap()) {
		return "", node{}, f.Errorf(cmp.Or(idNode, e.item), "an id cannot be empty")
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
		return f.Errorf(store.node, "the key %q is given twice", store.name)
	}
	comp.store = store
	var cells []cell
	for e := range store.entries {
		if e.key == "" {
			return f.Errorf(e.item, "an id cannot be empty")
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
	if idNode.Exists() && isNumericID(id) {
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
		return f.Errorf(c.item, "the component %q is given twice; the first is at %s", c.name, f.Position(first.item))
	case len(earlier) >= infer.MaxComponents:
		return f.Errorf(c.item, "a save can have at most %d kinds of component", infer.MaxComponents)
	}

	if c.value.Is(jsondoc.Null) {
		c.nullWhenAbsent = true
	} else if c.value.Exists() {
		c.values = append(c.values, c.value.Ref())
	}
	return nil
}

func (f *File) duplicateIDError(id string, at, first node) error {
	return f.Errorf(at, "the id %s is used twice; the first is at %s", briefID(id), f.Position(first))
}

// briefID formats an id for an error message. Only a text id is quoted.
func briefID(id string) string {
	if n, ok := parseNumericID(id); ok {
		return schema.Brief(n)
	}
	return schema.Brief(id)
}
