package scene

import (
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// load reads a scene into an empty world.
func load(tx *journal.Tx, in *gamesave.Input) (gamesave.Save, error) {
	doc, err := ron.Parse(in.Text)
	if err != nil {
		return nil, err
	}
	f := &File{doc: doc, types: map[string]*rustType{}, typeOf: map[*ron.Node]*rustType{}}
	if err := f.readOutline(); err != nil {
		return nil, err
	}
	types, err := f.collectTypes()
	if err != nil {
		return nil, err
	}
	f.nameTypes(types)
	f.inferShapes(types, in.Refs)
	f.rules = newRules(types)

	infer.UseIDs(tx, f.ids.RankedIDs)
	for _, t := range types {
		if err := tx.Define(t.layout()); err != nil {
			return nil, doc.Errorf(doc.Root, "%v", err)
		}
	}
	return f, f.populate(tx)
}

// readOutline finds the entities and the resources, and checks everything outside their values.
func (f *File) readOutline() error {
	root := f.doc.Root
	f.entities = root.Field("entities")
	f.resources = root.Field("resources")
	if root.Kind == ron.List || (f.entities != nil && f.entities.Kind == ron.List) {
		return f.doc.Errorf(root, "the entities are a list, as in a scene from before Bevy 0.9, and ecsctl reads those of 0.9 and later")
	}
	if err := f.checkMaps(root, "a Bevy scene", "entities", "resources"); err != nil {
		return err
	}
	var all []uint64
	for _, entity := range f.entities.Children {
		bits, ok := bitsOf(entity.Key)
		if !ok {
			return f.doc.Errorf(entity, "the id of an entity must be a whole number, and not %.60s", f.doc.Compact(entity.Key))
		}
		if err := f.checkMaps(entity, "an entity", "components"); err != nil {
			return err
		}
		all = append(all, bits)
	}
	f.ids = newIDs(all, f.resources == nil)
	return nil
}

// checkMaps returns an error unless n is a struct of maps, with the required field and no others but
// the optional ones. what names n in the error.
func (f *File) checkMaps(n *ron.Node, what, required string, optional ...string) error {
	if n.Field(required) == nil {
		return f.doc.Errorf(n, "%s needs the field %s", what, required)
	}
	for _, field := range n.Children {
		switch name := field.Key.Name; {
		case name != required && !slices.Contains(optional, name):
			return f.doc.Errorf(field, "%s has no field %s", what, names.Quote(name))
		case field.Kind != ron.Map:
			return f.doc.Errorf(field, "%s must be a map between { and }, as it is from Bevy 0.9 on", name)
		}
	}
	return nil
}

// collectTypes returns the scene's components and resources with their values, and the implied types.
func (f *File) collectTypes() ([]*rustType, error) {
	components := map[string]*rustType{}
	resources := map[string]*rustType{}
	var types []*rustType
	collect := func(values *ron.Node, byPath map[string]*rustType) error {
		for _, n := range values.Children {
			path, _ := n.Key.Value.(string)
			if path == "" {
				return f.doc.Errorf(n, `want the path of a type, such as "game::Health"`)
			}
			if byPath[path] == nil {
				byPath[path] = &rustType{path: path, resource: values == f.resources}
				types = append(types, byPath[path])
			}
			if len(types) > infer.MaxComponents {
				return f.doc.Errorf(n, "a save can have at most %d kinds of component", infer.MaxComponents)
			}
			byPath[path].values = append(byPath[path].values, n)
			f.typeOf[n] = byPath[path]
		}
		return nil
	}
	for _, entity := range f.entities.Children {
		if err := collect(entity.Field("components"), components); err != nil {
			return nil, err
		}
	}
	if f.resources != nil {
		if err := collect(f.resources, resources); err != nil {
			return nil, err
		}
	}
	return append(types, f.impliedTypes(slices.Collect(maps.Keys(components)))...), nil
}

// nameTypes gives each type its short name, or its path if that name is ambiguous.
func (f *File) nameTypes(types []*rustType) {
	shortName := func(t *rustType) string {
		if t.path == oldParentPath {
			return names.RustName(childOfPath)
		}
		return names.RustName(t.path)
	}
	uses := map[string]int{"self": 1} // The command language reserves "self".
	for _, t := range types {
		uses[shortName(t)]++
	}
	for _, t := range types {
		t.name = shortName(t)
		if uses[t.name] > 1 {
			t.name = t.path
		}
		for f.types[t.name] != nil {
			t.name += "_"
		}
		f.types[t.name] = t
	}
}

// inferShapes gives each type its shape, and each entity and reference its handle. refs has the paths
// that the user gave to --ref.
func (f *File) inferShapes(types []*rustType, refs []string) {
	in := &inference{File: f}
	refPaths := infer.NewRefPaths(refs)
	for _, t := range types {
		if t.values == nil {
			continue
		}
		hint := &infer.Hint{}
		if isParentPath(t.path) || isChildrenPath(t.path) {
			hint.Type = &schema.Type{Kind: schema.KindEntity}
		}
		refPaths.Mark(t.name, hint)
		t.shape = in.inferComponent(t, hint)
		if !t.resource {
			t.shape = refine(t)
		}
	}
	f.notices = refPaths.Notices()
	f.ids.rank(in.references)
}

// layout returns the definition of t in the world.
func (t *rustType) layout() *column.Layout {
	definition := &schema.Component{Name: t.name, Type: t.shape.Type, Resource: t.resource}
	if definition.Check() != nil {
		definition.Type = &schema.Type{Kind: schema.KindAny} // For example, a whole component cannot be optional.
	}
	l := column.NewLayout(definition)
	l.Inferred = true
	l.Aliases = []string{t.path}
	if t.path == oldParentPath {
		short := names.RustName(t.path)
		l.Aliases = append(l.Aliases, short, strings.ToLower(short))
	}
	return l
}

// populate gives the world the scene's entities and resources.
func (f *File) populate(tx *journal.Tx) error {
	set := func(e schema.Entity, values *ron.Node) {
		for _, n := range values.Children {
			t := f.typeOf[n]
			tx.Set(tx.Table(t.name), e, column.Whole, f.decode(t.shape, n))
		}
	}
	for _, entity := range f.entities.Children {
		e := f.ids.entity(entity.Key)
		if e >= f.ids.Next() {
			return f.doc.Errorf(entity, "this id is in the range that ecsctl keeps for new entities")
		}
		tx.Revive(e)
		set(e, entity.Field("components"))
	}
	if f.resources != nil {
		set(0, f.resources)
	}
	f.oneSided = f.rules.oneSidedLinks(tx)
	return f.rules.assignNames(tx)
}
