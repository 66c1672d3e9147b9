// Package plain reads the JSON that a home-made ECS dumps, and writes changes
// back into it. docs/saves.md lists the shapes.
package plain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// File is a save as it was opened.
type File struct {
	infer.Source
	*layout
	idScheme
	resources infer.Resources

	rows       []*row
	byID       map[string]*row
	components map[string]*component
	order      []*component // as first seen
	// nameComponent is the key that names entities, if any. With shared, it is a component too.
	nameComponent   *component
	nameIsComponent bool
	// hasJSONLinesName is set if the file's name says that it is JSON Lines.
	hasJSONLinesName bool

	// How the file writes things, for new ones to follow.
	idKey       string      // "" if rows do not hold their ids
	quotedIDs   bool        // ids that are not keys are strings
	bagTemplate *collection // the "components" of some row
	tagText     string
}

// row is one entity.
type row struct {
	schema.Entity
	id    string // as the file has it; "" if it has none
	name  string
	cells []cell

	list       *collection // where its object is, if it has one
	entry      entry
	bag        *collection
	idListItem *node // in the roster
}

// cell is one component of an entity. Its value may be null, for a component that is absent.
type cell struct {
	*component
	entry
	parent *node
}

// component is a component, in all rows.
type component struct {
	name           string
	firstSeen      *node
	values         []*node // but for nulls
	shape          *infer.Shape
	tagText        string // how it is written, if it is a tag
	inline         bool   // beside "components", in some row
	nullWhenAbsent bool   // some row says with null that it is absent
	store          *collection
}

var jsonLinesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson)(\.gz)?$`)

// Load reads a document into an empty world. The path, which may be empty, settles only whether one line is JSON Lines.
func Load(tx *journal.Tx, doc *jsondoc.Doc, path string) (f *File, err error) {
	f = &File{Source: infer.Source{Doc: doc}, byID: map[string]*row{}, components: map[string]*component{}, hasJSONLinesName: jsonLinesName.MatchString(path)}
	if f.layout, err = f.detectLayout(); err != nil {
		return nil, err
	}
	f.resolveEmptyStores()
	f.chooseIDName()
	f.addSingleEntities()
	if err := f.readRows(); err != nil {
		return nil, err
	}
	f.assignIDs(tx)
	f.assignNames()
	return f, f.populate(tx)
}

// addSingleEntities makes an entity of each object beside the lists that has an id of its own and a component like theirs.
func (f *File) addSingleEntities() {
	for _, m := range f.siblings() {
		n := m.value
		id := n.Member(f.idName)
		if !id.Is(scalar) {
			continue
		}
		var alike, taken bool
		for _, list := range f.lists {
			for _, e := range list.entries {
				own := e.value.Member(f.idName)
				taken = taken || e.key == f.idText(id) || (own != nil && f.idText(own) == f.idText(id))
				alike = alike || slices.ContainsFunc(n.Children, func(child node) bool {
					return child.Key != id.Key && !strings.EqualFold(child.Key, "name") && e.value.Member(child.Key) != nil
				})
			}
		}
		if alike && !taken && !strings.EqualFold(m.key, "resources") {
			f.lists = append(f.lists, &collection{node: n, name: m.key, form: formRows, entries: []entry{{"", n, n}}, single: true})
		}
	}
}

func (f *File) readRows() error {
	bags := !slices.ContainsFunc(f.lists, func(list *collection) bool {
		return list.some(func(e entry) bool {
			bag := e.value.Member("components")
			return bag != nil && !bag.Is(jsondoc.Null) && !slices.Contains([]form{formObject, formPairs, formEmpty}, formOf(bag))
		})
	})
	for _, list := range f.lists {
		for _, e := range list.entries {
			if err := f.readRow(list, e, bags); err != nil {
				return err
			}
		}
	}
	for i := 0; f.idList != nil && i < len(f.idList.entries); i++ {
		e := f.idList.entries[i]
		r := f.rowFor(e.key, e.item)
		if r.idListItem != nil {
			return f.duplicateIDError(e.key, e.item, r.idListItem)
		}
		r.idListItem = e.item
	}
	for _, store := range f.stores {
		k := f.componentNamed(store.name, store.node)
		if k.store != nil {
			return f.Errorf(store.node, "the key %q is given twice", store.name)
		}
		k.store = store
		for _, e := range store.entries {
			if e.key == "" {
				return f.Errorf(e.item, "an id cannot be empty")
			}
			if err := f.addCell(f.rowFor(e.key, keyNode(store, e)), cell{k, e, store.node}); err != nil {
				return err
			}
		}
	}
	return nil
}

// keyNode returns the key of an entry, unless it is the key of an object.
func keyNode(c *collection, e entry) *node {
	switch c.form {
	case formPairs:
		return &e.item.Children[0]
	case formSet:
		return e.item
	}
	return nil
}

func (f *File) duplicateIDError(id string, at, first *node) error {
	return f.Errorf(at, "the id %s is used twice; the first is at %s", schema.Brief(idValue(id)), f.Position(first))
}

func idValue(id string) any {
	if n, ok := parseNumericID(id); ok {
		return n
	}
	return id
}

// rowFor returns the entity with an id, which it adds if need be. spelled may be nil.
func (f *File) rowFor(id string, spelled *node) *row {
	if spelled != nil {
		_, numeric := parseNumericID(id)
		f.quotedIDs = (numeric && spelled.Is(jsondoc.String)) || (!numeric && f.quotedIDs)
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

func (f *File) componentNamed(name string, at *node) *component {
	if f.components[name] == nil {
		f.components[name] = &component{name: name, firstSeen: at}
		f.order = append(f.order, f.components[name])
	}
	return f.components[name]
}

func (f *File) readRow(list *collection, e entry, bags bool) error {
	if e.value.Is(jsondoc.Null) {
		return nil
	} else if !e.value.Is(jsondoc.Object) {
		return f.Errorf(e.item, "an entity must be an object")
	}
	id, own := e.key, e.value.Member(f.idName)
	switch {
	case !own.Is(scalar):
		own = nil
	case list.isMap() && f.idText(own) != id:
		return f.Errorf(own, "this entity has two ids, %s and %s", schema.Brief(idValue(id)), f.Raw(own))
	default:
		id, f.idKey = f.idText(own), own.Key
	}
	if id == "" && (own != nil || list.isMap()) {
		return f.Errorf(cmp.Or(own, e.item), "an id cannot be empty")
	}
	r := f.rowFor(id, cmp.Or(own, keyNode(list, e)))
	if r.list != nil {
		return f.duplicateIDError(id, cmp.Or(own, e.item), r.entry.item)
	}
	r.list, r.entry = list, e
	bag := e.value.Member("components")
	for child := range e.value.All {
		var err error
		switch {
		case child == own:
		case child == bag && bags:
			err = f.readBag(r, child)
		default:
			k := f.componentNamed(child.Key, child)
			k.inline, err = true, f.addCell(r, cell{k, entry{child.Key, child, child}, e.value})
		}
		if err != nil {
			return err
		}
	}
	return nil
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

func (f *File) addCell(r *row, c cell) error {
	if first := r.cell(c.component); first != nil && first.parent == c.parent && c.store != nil {
		return f.duplicateIDError(r.id, c.item, first.item)
	} else if first != nil {
		return f.Errorf(c.item, "the component %q is given twice; the first is at %s", c.name, f.Position(first.item))
	} else if len(r.cells) >= infer.MaxComponents {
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

func (r *row) cell(k *component) *cell {
	for i := range r.cells {
		if r.cells[i].component == k {
			return &r.cells[i]
		}
	}
	return nil
}
