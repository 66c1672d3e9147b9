package plain

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// row is one entity of the file. A file may have millions, so a row holds only what cannot be read
// again from the entity's object.
type row struct {
	schema.Entity
	id   string // the id in the file, or "" if there is none
	name string

	list       *collection // the list that holds the entity's object, or nil if it has no object
	item       jsondoc.Ref // the entity's item in list
	idListItem jsondoc.Ref // the entity's item in the layout's id list, if it has one
	storeItems []storeItem
}

// storeItem is an entity's item in the store of one component.
type storeItem struct {
	store uint32 // the index in the layout's stores
	item  jsondoc.Ref
}

// cell is one component of one entity.
type cell struct {
	*component
	entry
	parent node // the object, bag or store that holds the entry
}

// isAbsent reports whether the cell is a null that stands for no component, rather than for a tag.
func (c cell) isAbsent() bool { return c.value.Is(jsondoc.Null) && c.tagText != "null" }

// inStore reports whether the cell lies in a store, rather than in the entity's object or bag.
func (c cell) inStore() bool { return c.store != nil && c.parent == c.store.node }

// objectOf returns the object of r, or the zero node if it has none.
func (f *File) objectOf(r *row) node {
	if r.list == nil {
		return node{}
	}
	return r.list.entryOf(f.At(r.item)).value
}

// bagOf returns the bag of r, or nil if it has none.
func (f *File) bagOf(r *row) *collection {
	n := f.objectOf(r).Member("components")
	if !f.usesBags || !n.Exists() {
		return nil
	}
	return f.newBag(n)
}

// appendCells appends the cells of r: first those in its object and bag, then those in stores.
func (f *File) appendCells(cells []cell, r *row) []cell {
	object := f.objectOf(r)
	id := object.Member(f.idName)
	bag := object.Member("components")
	for child := range object.All {
		switch {
		case child == id && id.Is(scalar):
		case child == bag && f.usesBags:
			content := f.newBag(bag)
			for e := range content.entries {
				cells = append(cells, cell{f.componentNamed(e.key, e.item), e, content.node})
			}
		default:
			e := entry{key: child.Key(), item: child, value: child}
			cells = append(cells, cell{f.componentNamed(e.key, child), e, object})
		}
	}
	for _, stored := range r.storeItems {
		store := f.stores[stored.store]
		cells = append(cells, cell{f.components[store.name], store.entryOf(f.At(stored.item)), store.node})
	}
	return cells
}

// findCell returns the cell of comp, or nil if there is none.
func findCell(cells []cell, comp *component) *cell {
	i := slices.IndexFunc(cells, func(c cell) bool { return c.component == comp })
	if i < 0 {
		return nil
	}
	return &cells[i]
}

// nameValue returns the string that the file has under the key for names, or nil if r has none.
func (f *File) nameValue(r *row) any {
	if f.nameComponent == nil {
		return nil
	}
	c := findCell(f.appendCells(nil, r), f.nameComponent)
	if c == nil || !c.value.Is(jsondoc.String) {
		return nil
	}
	return c.value.Text()
}
