// Package ark reads the saves that ark-serde makes of a world of the Ark ECS,
// and writes changes back into them.
package ark

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

type node = jsondoc.Node

const (
	// targetSuffix makes the key of a relation's target from that of its data.
	targetSuffix = ".ark.relation.Target"
	// reservedSlots is how many slots never hold an entity.
	reservedSlots = 2
)

// File is a save as it was opened.
type File struct {
	infer.Source
	// The members of "World", which a save of resources alone lacks.
	slots, alive, next, available *node
	rows                          *node
	resources                     infer.Resources

	generations []uint64 // by slot
	entities    []schema.Entity
	ids         *backend.RankedIDs
	types       map[string]*componentType
	order       []*componentType
}

// componentType is one of the game's component types.
type componentType struct {
	name      string
	firstSeen *node
	values    []*node
	shape     *infer.Shape // nil if no entity has it
	// targetField is the field that stands for the target, in a relation.
	targetField string
}

// Is reports whether doc is an Ark save.
func Is(doc *jsondoc.Doc) bool {
	root := &doc.Top.Children[0]
	world := root.Member("World")
	return len(doc.Top.Children) == 1 && ((world.Member("Alive") != nil && world.Member("Available") != nil && world.Member("Entities") != nil) ||
		(world == nil && root.Member("Types").Is(jsondoc.Array) && root.Member("Resources").Is(jsondoc.Object) &&
			root.Member("Components").Is(jsondoc.Array) && len(root.Member("Components").Children) == 0 && root.Member("Entities") == nil))
}

// Load reads a save into an empty world.
func Load(tx *journal.Tx, doc *jsondoc.Doc) (*File, error) {
	root := &doc.Top.Children[0]
	world := root.Member("World")
	f := &File{
		Source: infer.Source{Doc: doc}, types: map[string]*componentType{},
		slots: world.Member("Entities"), alive: world.Member("Alive"), next: world.Member("Next"), available: world.Member("Available"),
		rows: root.Member("Components"), resources: infer.Resources{Node: root.Member("Resources")},
	}
	f.Ref = f.reference
	if n := f.resources.Node; n != nil && !n.Is(jsondoc.Object) {
		return nil, f.Errorf(n, `"Resources" must be an object`)
	}
	if err := f.readEntities(world); err != nil {
		return nil, err
	}
	for n := range root.Member("Types").All {
		if !n.Is(jsondoc.String) {
			return nil, f.Errorf(n, "the name of a type must be a string")
		}
		f.typeNamed(f.Text(n), n)
	}
	if err := f.readRows(); err != nil {
		return nil, err
	}
	infer.UseIDs(tx, f.ids)
	if err := f.populate(tx); err != nil {
		return nil, err
	}
	return f, f.resources.Load(tx, f.Source)
}

func (f *File) parseUint32(n *node) (uint64, bool) {
	if !n.Is(jsondoc.Number) {
		return 0, false
	}
	v, err := strconv.ParseUint(f.Text(n), 10, 32)
	return v, err == nil
}

func (f *File) parsePair(n *node) (index, generation uint64, ok bool) {
	if !n.Is(jsondoc.Array) || len(n.Children) != 2 {
		return 0, 0, false
	}
	index, ok = f.parseUint32(&n.Children[0])
	generation, good := f.parseUint32(&n.Children[1])
	return index, generation, ok && good
}

// parseID reads a pair that is an entity that has existed, or 0 for none.
func (f *File) parseID(n *node) (uint64, bool) {
	index, generation, ok := f.parsePair(n)
	id := generation<<32 | index
	return id, ok && (id == 0 || (index >= reservedSlots && index < uint64(len(f.generations)) && generation <= f.generations[index]))
}

func (f *File) reference(n *node) (schema.Entity, bool) {
	id, ok := f.parseID(n)
	if !ok || id == 0 {
		return 0, ok
	}
	return f.ids.Handle(id), true
}

func (f *File) readEntities(world *node) error {
	if world == nil {
		f.ids = backend.NewRankedIDs(backend.Generations, nil, reservedSlots)
		return nil
	}
	_, nextOK := f.parseUint32(f.next)
	_, availableOK := f.parseUint32(f.available)
	switch {
	case !f.slots.Is(jsondoc.Array) || len(f.slots.Children) < reservedSlots || !f.alive.Is(jsondoc.Array) || !nextOK || !availableOK:
		return f.Errorf(world, `an Ark world needs the arrays "Entities" and "Alive", and "Next" and "Available" as plain whole numbers`)
	case !f.rows.Is(jsondoc.Array) || len(f.rows.Children) != len(f.alive.Children):
		return f.Errorf(f.alive, `"Components" must be an array with a row for each of the %d ids in "Alive"`, len(f.alive.Children))
	}
	for n := range f.slots.All {
		_, generation, ok := f.parsePair(n)
		f.generations = append(f.generations, generation)
		if !ok {
			return f.Errorf(n, "an entity must be [id, generation]")
		}
	}
	var living []uint64
	seen := make([]*node, len(f.generations))
	for n := range f.alive.All {
		index, ok := f.parseUint32(n)
		if !ok || index < reservedSlots || index >= uint64(len(seen)) {
			return f.Errorf(n, `%.20s is not the id of a slot in "Entities"`, f.Raw(n))
		} else if seen[index] != nil {
			return f.Errorf(n, "the id %d is used twice; the first is at %s", index, f.Position(seen[index]))
		}
		seen[index], living = n, append(living, f.generations[index]<<32|index)
	}
	f.ids = backend.NewRankedIDs(backend.Generations, f.mentionedIDs(slices.Clone(living), &f.Top), uint64(len(seen)))
	for _, id := range living {
		f.entities = append(f.entities, f.ids.Handle(id))
	}
	return nil
}

// mentionedIDs appends all that could be an entity in n, since a reference may be stale.
func (f *File) mentionedIDs(ids []uint64, n *node) []uint64 {
	if id, ok := f.parseID(n); ok && id != 0 {
		return append(ids, id)
	}
	for child := range n.All {
		if child != f.slots {
			ids = f.mentionedIDs(ids, child)
		}
	}
	return ids
}

func (f *File) typeNamed(name string, at *node) *componentType {
	if f.types[name] == nil {
		f.types[name] = &componentType{name: name, firstSeen: at}
		f.order = append(f.order, f.types[name])
	}
	return f.types[name]
}

func (f *File) readRows() error {
	for row := range f.rows.All {
		if !row.Is(jsondoc.Object) {
			return f.Errorf(row, "a row of components must be an object")
		}
		for n := range row.All {
			name, isTarget := strings.CutSuffix(n.Key, targetSuffix)
			k := f.typeNamed(name, n)
			switch {
			case isTarget:
				if _, ok := f.parseID(n); !ok {
					return f.Errorf(n, "the target of a relation must be an entity of this world, or [0,0]")
				} else if !exactMember(row, name).Is(jsondoc.Object) {
					return f.Errorf(n, "this target has no object %q beside it", name)
				}
				k.targetField = "target"
			case !n.Is(jsondoc.Null):
				k.values = append(k.values, n)
			}
		}
	}
	return nil
}

// exactMember is like Member, but in exactly that case.
func exactMember(row *node, key string) *node {
	if n := row.Member(key); n != nil && n.Key == key {
		return n
	}
	return nil
}

func (f *File) define(tx *journal.Tx, k *componentType) error {
	t := &schema.Type{Kind: schema.KindStruct}
	if k.values != nil {
		k.shape, k.values = f.Infer(k.values), nil
		t = k.shape.Type
	}
	if k.targetField != "" {
		if t.Kind != schema.KindStruct {
			return f.Errorf(k.firstSeen, "the relation %s must be a struct", k.name)
		}
		for slices.ContainsFunc(t.Fields, func(field schema.Field) bool { return strings.EqualFold(field.Name, k.targetField) }) {
			k.targetField += "_"
		}
		t = &schema.Type{Kind: t.Kind, Fields: append(slices.Clip(t.Fields), schema.Field{Name: k.targetField, Type: &schema.Type{Kind: schema.KindEntity}})}
	}
	_, err := f.Define(tx, &schema.Component{Name: k.name, Type: t}, k.firstSeen)
	return err
}

func (f *File) populate(tx *journal.Tx) error {
	for _, k := range f.order {
		if err := f.define(tx, k); err != nil {
			return err
		}
	}
	for i, e := range f.entities {
		tx.Revive(e)
		row := &f.rows.Children[i]
		for n := range row.All {
			k := f.types[n.Key]
			if k == nil || n.Is(jsondoc.Null) || strings.HasSuffix(n.Key, targetSuffix) {
				continue
			}
			v := f.Value(k.shape, n)
			if k.targetField != "" {
				var target any
				if e, _ := f.reference(exactMember(row, k.name+targetSuffix)); e != 0 {
					target = e
				}
				v = v.(*schema.Object).With(k.targetField, target)
			}
			tx.Set(tx.Table(k.name), e, column.Whole, v)
		}
	}
	return nil
}

// Facts says how the file was read.
func (f *File) Facts() []core.Fact {
	facts := []core.Fact{{Name: "format", Text: "Ark save"}, {Name: "ids", Text: "index and generation, as in @4v1"}}
	var relations, unused []string
	for _, k := range f.order {
		if k.targetField != "" {
			relations = append(relations, fmt.Sprintf("%s (%s)", names.Quote(k.name), k.targetField))
		} else if k.shape == nil {
			unused = append(unused, names.Quote(k.name))
		}
	}
	if relations != nil {
		facts = append(facts, core.Fact{Name: "relations", Text: strings.Join(relations, ", ")})
	}
	if unused != nil {
		facts = append(facts, core.Fact{Name: "fields unknown", Text: strings.Join(unused, ", ")})
	}
	return facts
}
