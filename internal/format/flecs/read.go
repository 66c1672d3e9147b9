package flecs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// firstFreeID is the lowest id that a new entity gets. Flecs uses those below it for itself.
const firstFreeID = 600

// load reads a Flecs world into an empty world.
func load(tx *journal.Tx, in *gamesave.Input) (gamesave.Save, error) {
	doc, err := in.JSON()
	if err != nil {
		return nil, err
	}
	f := &File{
		results:  in.Root().ExactMember("results"),
		refs:     infer.NewRefPaths(in.Refs),
		byPath:   map[string]*row{},
		byEntity: map[schema.Entity]*row{},
		byKey:    map[componentKey]*component{},
		byName:   map[string]*component{},
	}
	f.Source = infer.Source{Doc: doc, ParseEntity: f.parseEntity, IsSurelyReference: isSurelyReference}
	f.parent = f.componentAt(componentKey{parentKey, parentKey}, f.results)

	for n := range f.results.All {
		if err := f.readRow(n); err != nil {
			return nil, err
		}
	}
	if err := f.assignIDs(tx); err != nil {
		return nil, err
	}
	f.assignNames()
	if err := f.defineComponents(tx); err != nil {
		return nil, err
	}
	for _, r := range f.rows {
		if err := f.addEntity(tx, r); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// cells yields each component that a row has, with its value. A tag's value is its path.
func cells(row node) func(yield func(componentKey, node) bool) {
	return func(yield func(componentKey, node) bool) {
		if parent := row.Member(parentKey); parent.Exists() && !yield(componentKey{parentKey, parentKey}, parent) {
			return
		}
		for _, section := range []string{tagsKey, pairsKey, componentsKey} {
			for n := range row.Member(section).All {
				if !yield(componentKey{section, keyOf(section, n)}, n) {
					return
				}
			}
		}
	}
}

// keyOf returns the key of the component that n, a child of a section, stands for.
func keyOf(section string, n node) string {
	if section == tagsKey {
		return n.Text()
	}
	return n.Key()
}

// targetNodes returns the paths in the value of a parent or a relationship.
func targetNodes(n node) []node {
	if n.Is(jsondoc.Array) {
		return n.Children()
	}
	return []node{n}
}

// readRow adds a row, and records its values so that their types can be inferred.
func (f *File) readRow(n node) error {
	r := &row{node: n}
	switch name := n.Member("name"); {
	case !name.Exists():
		r.path = "#" + n.Member("id").Text()
	case isAnonymous(name.Text()):
		r.path = name.Text()
	case name.Text() == "":
		return name.Errorf("a name cannot be empty")
	default:
		r.name = name.Text()
		r.path = joinPath(textOf(n.Member(parentKey)), r.name)
	}
	if first := f.byPath[r.path]; first != nil {
		return n.Errorf("the path %q is used twice; the first is at %s", r.path, f.Position(first.node))
	}
	f.rows = append(f.rows, r)
	f.byPath[r.path] = r

	isNotPath := func(n node) bool { return !n.Is(jsondoc.String) }
	for key, value := range cells(n) {
		if key.section != componentsKey && slices.ContainsFunc(targetNodes(value), isNotPath) {
			return value.Errorf("a tag or a target must be the path of an entity")
		}
		c := f.componentAt(key, value)
		if value.Is(jsondoc.Null) {
			c.hasNull = true
		} else {
			c.values = append(c.values, value.Ref())
		}
	}
	return nil
}

// textOf returns the text of n, or "" if n does not exist.
func textOf(n node) string {
	if !n.Exists() {
		return ""
	}
	return n.Text()
}

// componentAt returns the component with the given key, and adds it if it is new. A path that is used
// in two sections gets an underscore after its second name.
func (f *File) componentAt(key componentKey, at node) *component {
	if c := f.byKey[key]; c != nil {
		return c
	}
	c := &component{componentKey: key, name: key.key, firstSeen: at}
	for f.byName[c.name] != nil {
		c.name += "_"
	}
	f.components = append(f.components, c)
	f.byKey[key] = c
	f.byName[c.name] = c
	return c
}

// id returns the id that the file has for r, if any.
func (r *row) id() (uint64, bool) {
	text := textOf(r.Member("id"))
	if text == "" && r.name == "" {
		text = strings.TrimPrefix(r.path, "#")
	}
	id, err := strconv.ParseUint(text, 10, 63)
	return id, err == nil
}

// assignIDs gives each row its entity. The rows that have no id are numbered after the others.
func (f *File) assignIDs(tx *journal.Tx) error {
	next := uint64(firstFreeID)
	byID := map[uint64]*row{}
	for _, r := range f.rows {
		id, ok := r.id()
		if !ok {
			continue
		}
		if first := byID[id]; first != nil {
			return r.Errorf("the id %d is used twice; the first is at %s", id, f.Position(first.node))
		}
		byID[id] = r
		next = max(next, id+1)
	}

	ids := make([]uint64, len(f.rows))
	for i, r := range f.rows {
		id, ok := r.id()
		if !ok {
			id = next
			next++
		}
		ids[i] = id
	}
	f.ids = backend.NewRankedIDs(backend.Numbers, slices.Clone(ids), next)
	infer.UseIDs(tx, f.ids)
	for i, r := range f.rows {
		r.entity = f.ids.Handle(ids[i])
		f.byEntity[r.entity] = r
	}
	return nil
}

// assignNames sets the worldName of each row.
func (f *File) assignNames() {
	uses := map[string]int{}
	for _, r := range f.rows {
		uses[r.name]++
	}
	for _, r := range f.rows {
		r.worldName = r.name
		if r.name != "" && (uses[r.name] > 1 || strings.Contains(r.name, ".")) {
			r.worldName = r.path
		}
	}
}

// addEntity adds the entity of r to the world, with its name and components.
func (f *File) addEntity(tx *journal.Tx, r *row) error {
	tx.Revive(r.entity)
	if err := tx.SetName(r.entity, r.worldName); err != nil {
		return r.Errorf("%v", err)
	}
	for key, n := range cells(r.node) {
		c := f.byKey[key]
		t := tx.Table(c.name)
		var v any
		switch {
		case t.IsTag():
			v = infer.Tag
		case c.section == componentsKey:
			v = f.Value(c.shape, n)
		default:
			v = f.targetsValue(t.Type, n)
		}
		tx.Set(t, r.entity, column.Whole, v)
	}
	return nil
}

// targetsValue returns the value of a parent or a relationship of type t. A target that has no row,
// such as one of Flecs's own entities, stays a path.
func (f *File) targetsValue(t *schema.Type, n node) any {
	targets := []any{}
	for _, target := range targetNodes(n) {
		if r := f.byPath[target.Text()]; r != nil {
			targets = append(targets, r.entity)
		} else {
			targets = append(targets, target.Text())
		}
	}
	if t.Kind == schema.KindList {
		return targets
	}
	return targets[0]
}
