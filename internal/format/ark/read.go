package ark

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// load reads a save into an empty world.
func load(tx *journal.Tx, in *gamesave.Input) (gamesave.Save, error) {
	doc, err := in.JSON()
	if err != nil {
		return nil, err
	}
	root := doc.Top.First()
	world := root.Member("World")
	f := &File{
		Source:    infer.Source{Doc: doc},
		dialect:   dialectOf(world.Member("Entities")),
		slots:     world.Member("Entities"),
		alive:     world.Member("Alive"),
		next:      world.Member("Next"),
		available: world.Member("Available"),
		rows:      root.Member("Components"),
		resources: infer.Resources{Node: root.Member("Resources")},
		types:     map[string]*componentType{},
	}
	f.ParseEntity = f.parseEntity
	f.IsSurelyReference = f.isSurelyReference
	if n := f.resources.Node; n.Exists() && !n.Is(jsondoc.Object) {
		return nil, n.Errorf(`"Resources" must be an object`)
	}

	if err := f.readEntities(world); err != nil {
		return nil, err
	}
	for n := range root.Member("Types").All {
		if !n.Is(jsondoc.String) {
			return nil, n.Errorf("the name of a type must be a string")
		}
		f.typeNamed(n.Text(), n)
	}
	for row := range f.rows.All {
		if err := f.readRow(row); err != nil {
			return nil, err
		}
	}
	if err := f.findRelations(); err != nil {
		return nil, err
	}

	infer.UseIDs(tx, f.ids)
	for _, typ := range f.order {
		if err := f.define(tx, typ); err != nil {
			return nil, err
		}
	}
	for i, row := range f.rows.Children() {
		f.loadEntity(tx, f.entities[i], row)
	}
	return f, f.resources.Load(tx, f.Source)
}

// readEntities reads the member "World", which may be missing, and sets the file's ids and entities.
func (f *File) readEntities(world node) error {
	if !world.Exists() {
		f.ids = backend.NewRankedIDs(backend.Generations, nil, f.reservedSlots)
		return nil
	}
	if err := f.checkWorld(world); err != nil {
		return err
	}
	for n := range f.slots.All {
		_, generation, ok := f.parsePair(n)
		if !ok {
			return n.Errorf("an entity must be [id, generation]")
		}
		f.generations = append(f.generations, generation)
	}
	living, err := f.readAlive()
	if err != nil {
		return err
	}

	known := f.appendMentionedIDs(slices.Clone(living), f.Top)
	f.ids = backend.NewRankedIDs(backend.Generations, known, uint64(len(f.generations)))
	for _, id := range living {
		f.entities = append(f.entities, f.ids.Handle(id))
	}
	return nil
}

// checkWorld checks the kinds and lengths of the members that describe the entities.
func (f *File) checkWorld(world node) error {
	_, nextOK := f.parseUint32(f.next)
	_, availableOK := f.parseUint32(f.available)
	slotsOK := f.slots.Is(jsondoc.Array) && uint64(f.slots.Len()) >= f.reservedSlots
	if !slotsOK || !f.alive.Is(jsondoc.Array) || !nextOK || !availableOK {
		return world.Errorf(`an Ark world needs the arrays "Entities" and "Alive", and "Next" and "Available" as plain whole numbers`)
	}
	if !f.rows.Is(jsondoc.Array) || f.rows.Len() != f.alive.Len() {
		return f.alive.Errorf(`"Components" must be an array with a row for each of the %d ids in "Alive"`, f.alive.Len())
	}
	return nil
}

// readAlive returns the ids of the living entities, in the order of their rows.
func (f *File) readAlive() (ids []uint64, _ error) {
	seen := make([]node, len(f.generations))
	for n := range f.alive.All {
		index, ok := f.parseUint32(n)
		if !ok || index < f.reservedSlots || index >= uint64(len(seen)) {
			return nil, n.Errorf(`%.20s is not the id of a slot in "Entities"`, n.Raw())
		}
		if seen[index].Exists() {
			return nil, n.Errorf("the id %d is used twice; the first is at %s", index, f.Position(seen[index]))
		}
		seen[index] = n
		ids = append(ids, packID(index, f.generations[index]))
	}
	return ids, nil
}

// typeNamed returns the component type that has the given name, and adds it if it is new.
func (f *File) typeNamed(name string, at node) *componentType {
	if f.types[name] == nil {
		f.types[name] = &componentType{name: name, firstSeen: at}
		f.order = append(f.order, f.types[name])
	}
	return f.types[name]
}

// readRow checks one entity's components, and records their values for type inference.
func (f *File) readRow(row node) error {
	if !row.Is(jsondoc.Object) {
		return row.Errorf("a row of components must be an object")
	}
	for n := range row.All {
		if isTargetKey(n.Key()) {
			if _, ok := f.parseID(n); !ok {
				return n.Errorf("the target of a relation must be an entity of this world, or [0,0]")
			}
			continue
		}
		typ := f.typeNamed(n.Key(), n)
		if !n.Is(jsondoc.Null) {
			typ.values = append(typ.values, n.Ref())
		}
	}
	return nil
}

// define infers the fields of typ, and defines it in the world. A type with no values is a tag.
func (f *File) define(tx *journal.Tx, typ *componentType) error {
	t := &schema.Type{Kind: schema.KindStruct}
	if typ.values != nil {
		typ.shape = f.Infer(typ.values, nil)
		typ.values = nil
		t = typ.shape.Type
	}

	if typ.targetField != "" {
		if t.Kind != schema.KindStruct {
			return typ.firstSeen.Errorf("the relation %s must be a struct", typ.name)
		}
		clashes := func(field schema.Field) bool { return strings.EqualFold(field.Name, typ.targetField) }
		for slices.ContainsFunc(t.Fields, clashes) {
			typ.targetField += "_"
		}
		target := schema.Field{Name: typ.targetField, Type: &schema.Type{Kind: schema.KindEntity}}
		t = &schema.Type{Kind: t.Kind, Fields: append(slices.Clip(t.Fields), target)}
	}
	_, err := infer.Define(tx, &schema.Component{Name: typ.name, Type: t}, typ.firstSeen)
	return err
}

// loadEntity adds e to the world, with the components in its row.
func (f *File) loadEntity(tx *journal.Tx, e schema.Entity, row node) {
	tx.Revive(e)
	for n := range row.All {
		typ := f.types[n.Key()]
		if typ == nil || n.Is(jsondoc.Null) {
			continue
		}
		v := f.Value(typ.shape, n)
		if typ.targetField != "" {
			var targetValue any
			if target, _ := f.parseEntity(row.ExactMember(f.targetKey(typ))); target != 0 {
				targetValue = target
			}
			v = v.(*schema.Object).With(typ.targetField, targetValue)
		}
		tx.Set(tx.Table(typ.name), e, column.Whole, v)
	}
}
