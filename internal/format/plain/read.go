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
	numbering
	resources infer.Resources

	rows  []*row
	byID  map[string]*row
	kinds map[string]*kind
	order []*kind // as first seen
	// names is the key that names entities, if any. With shared, it is a component too.
	names  *kind
	shared bool
	// namedLines is set if the file's name says that it is JSON Lines.
	namedLines bool

	// How the file writes things, for new ones to follow.
	idKey  string      // "" if rows do not hold their ids
	quoted bool        // ids that are not keys are strings
	bag    *collection // the "components" of some row
	tag    string
}

// row is one entity.
type row struct {
	schema.Entity
	id    string // as the file has it; "" if it has none
	name  string
	cells []cell

	list   *collection // where its object is, if it has one
	entry  entry
	bag    *collection
	listed *node // in the roster
}

// cell is one component of an entity. Its value may be null, for a component that is absent.
type cell struct {
	*kind
	entry
	parent *node
}

// kind is a component, in all rows.
type kind struct {
	name   string
	first  *node
	values []*node // but for nulls
	shape  *infer.Shape
	tag    string // how it is written, if it is a tag
	inline bool   // beside "components", in some row
	nulled bool   // some row says with null that it is absent
	store  *collection
}

var linesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson)(\.gz)?$`)

// Load reads a document into an empty world. The path, which may be empty, settles only whether one line is JSON Lines.
func Load(tx *journal.Tx, doc *jsondoc.Doc, path string) (f *File, err error) {
	f = &File{Source: infer.Source{Doc: doc}, byID: map[string]*row{}, kinds: map[string]*kind{}, namedLines: linesName.MatchString(path)}
	if f.layout, err = f.find(); err != nil {
		return nil, err
	}
	f.settleStores()
	f.chooseIDName()
	f.adoptSingles()
	if err := f.gather(); err != nil {
		return nil, err
	}
	f.number(tx)
	f.name()
	return f, f.fill(tx)
}

// adoptSingles makes an entity of each object beside the lists that has an id of its own and a component like theirs.
func (f *File) adoptSingles() {
	for _, m := range f.beside() {
		n := m.value
		id := n.Member(f.idName)
		if !id.Is(scalar) {
			continue
		}
		var alike, taken bool
		for _, list := range f.lists {
			for _, e := range list.entries {
				own := e.value.Member(f.idName)
				taken = taken || e.key == f.idOf(id) || (own != nil && f.idOf(own) == f.idOf(id))
				alike = alike || slices.ContainsFunc(n.Kids, func(kid node) bool {
					return kid.Key != id.Key && !strings.EqualFold(kid.Key, "name") && e.value.Member(kid.Key) != nil
				})
			}
		}
		if alike && !taken && !strings.EqualFold(m.key, "resources") {
			f.lists = append(f.lists, &collection{node: n, name: m.key, form: rows, entries: []entry{{"", n, n}}, single: true})
		}
	}
}

func (f *File) gather() error {
	bags := !slices.ContainsFunc(f.lists, func(list *collection) bool {
		return list.some(func(e entry) bool {
			bag := e.value.Member("components")
			return bag != nil && !bag.Is(jsondoc.Null) && !slices.Contains([]form{keyed, pairs, empty}, formOf(bag))
		})
	})
	for _, list := range f.lists {
		for _, e := range list.entries {
			if err := f.readRow(list, e, bags); err != nil {
				return err
			}
		}
	}
	for i := 0; f.roster != nil && i < len(f.roster.entries); i++ {
		e := f.roster.entries[i]
		r := f.row(e.key, e.item)
		if r.listed != nil {
			return f.twice(e.key, e.item, r.listed)
		}
		r.listed = e.item
	}
	for _, store := range f.stores {
		k := f.kind(store.name, store.node)
		if k.store != nil {
			return f.Errorf(store.node, "the key %q is given twice", store.name)
		}
		k.store = store
		for _, e := range store.entries {
			if e.key == "" {
				return f.Errorf(e.item, "an id cannot be empty")
			}
			if err := f.add(f.row(e.key, keyNode(store, e)), cell{k, e, store.node}); err != nil {
				return err
			}
		}
	}
	return nil
}

// keyNode returns the key of an entry, unless it is the key of an object.
func keyNode(c *collection, e entry) *node {
	switch c.form {
	case pairs:
		return &e.item.Kids[0]
	case set:
		return e.item
	}
	return nil
}

func (f *File) twice(id string, at, first *node) error {
	return f.Errorf(at, "the id %s is used twice; the first is at %s", schema.Brief(idValue(id)), f.Where(first))
}

func idValue(id string) any {
	if n, ok := number(id); ok {
		return n
	}
	return id
}

// row returns the entity with an id, which it adds if need be. spelled may be nil.
func (f *File) row(id string, spelled *node) *row {
	if spelled != nil {
		_, numeric := number(id)
		f.quoted = (numeric && spelled.Is(jsondoc.String)) || (!numeric && f.quoted)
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

func (f *File) kind(name string, at *node) *kind {
	if f.kinds[name] == nil {
		f.kinds[name] = &kind{name: name, first: at}
		f.order = append(f.order, f.kinds[name])
	}
	return f.kinds[name]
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
	case list.isMap() && f.idOf(own) != id:
		return f.Errorf(own, "this entity has two ids, %s and %s", schema.Brief(idValue(id)), f.Raw(own))
	default:
		id, f.idKey = f.idOf(own), own.Key
	}
	if id == "" && (own != nil || list.isMap()) {
		return f.Errorf(cmp.Or(own, e.item), "an id cannot be empty")
	}
	r := f.row(id, cmp.Or(own, keyNode(list, e)))
	if r.list != nil {
		return f.twice(id, cmp.Or(own, e.item), r.entry.item)
	}
	r.list, r.entry = list, e
	bag := e.value.Member("components")
	for kid := range e.value.All {
		var err error
		switch {
		case kid == own:
		case kid == bag && bags:
			err = f.readBag(r, kid)
		default:
			k := f.kind(kid.Key, kid)
			k.inline, err = true, f.add(r, cell{k, entry{kid.Key, kid, kid}, e.value})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) readBag(r *row, n *node) error {
	r.bag = f.collect(n.Key, n)
	if f.bag == nil || r.bag.isMap() {
		f.bag = r.bag
	}
	for _, e := range r.bag.entries {
		if err := f.add(r, cell{f.kind(e.key, e.item), e, r.bag.node}); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) add(r *row, c cell) error {
	if first := r.cell(c.kind); first != nil && first.parent == c.parent && c.store != nil {
		return f.twice(r.id, c.item, first.item)
	} else if first != nil {
		return f.Errorf(c.item, "the component %q is given twice; the first is at %s", c.name, f.Where(first.item))
	} else if len(r.cells) >= infer.MaxComponents {
		return f.Errorf(c.item, "a save can have at most %d kinds of component", infer.MaxComponents)
	}
	r.cells = append(r.cells, c)
	if c.value.Is(jsondoc.Null) {
		c.nulled = true
	} else if c.value != nil {
		c.values = append(c.values, c.value)
	}
	return nil
}

func (r *row) cell(k *kind) *cell {
	for i := range r.cells {
		if r.cells[i].kind == k {
			return &r.cells[i]
		}
	}
	return nil
}
