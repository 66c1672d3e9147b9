package scene

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxDepth is the nesting depth from which values are opaque. It is within the schema's limit.
	maxDepth = 28
	// maxFields is the largest number of fields or variants in one place.
	maxFields = 1024
)

// vectorFields has the names of the items of a vector or a quaternion.
var vectorFields = []string{"x", "y", "z", "w"}

// inference finds the shapes of a scene's values.
type inference struct {
	*File
	references []uint64 // the bits of every reference found so far
}

// place is where some values lie within a component.
type place struct {
	path  string // as in a command, such as "Bag.owner"
	hint  *infer.Hint
	depth int
}

func (p place) field(name string) place {
	return place{p.path + names.Member(name), p.hint.Child(name), p.depth + 1}
}

// item returns the place of the items of a container, which have the same path and hint.
func (p place) item() place { return place{p.path, p.hint, p.depth + 1} }

func every(nodes []*ron.Node, test func(*ron.Node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *ron.Node) bool { return !test(n) })
}

func allOfKind(nodes []*ron.Node, kinds ...ron.Kind) bool {
	return every(nodes, func(n *ron.Node) bool { return slices.Contains(kinds, n.Kind) })
}

func isNamed(n *ron.Node) bool { return n.Name != "" }

func childrenOf(nodes []*ron.Node) (children []*ron.Node) {
	for _, n := range nodes {
		children = append(children, n.Children...)
	}
	return children
}

func opaqueShape() *shape {
	s := newShape(opaqueForm, schema.KindOpaque)
	s.Name = "RON"
	return s
}

// inferComponent returns the shape of a component or a resource. Its brackets may follow the name of
// its type, which is then not a variant.
func (in *inference) inferComponent(t *rustType, hint *infer.Hint) *shape {
	at := place{path: names.Quote(t.name), hint: hint}
	typeName := names.Short(t.path)
	isStruct := every(t.values, func(n *ron.Node) bool { return n.Name == "" || n.Name == typeName })
	if !isStruct && every(t.values, isNamed) {
		return in.inferEnum(t.values, at) // An Option cannot be a component, so even None is a variant here.
	}
	if !isStruct || !allOfKind(t.values, ron.Tuple, ron.Struct, ron.Identifier) {
		return in.infer(t.values, at)
	}
	s := in.inferItems(t.values, at, false)
	s.name = t.values[0].Name
	return s
}

// infer returns the shape of all the values in one place.
func (in *inference) infer(values []*ron.Node, at place) *shape {
	var s *shape
	switch {
	case len(values) == 0:
		return newShape(unknownForm, schema.KindAny)
	case at.depth >= maxDepth:
		return opaqueShape()
	case allOfKind(values, ron.Bool):
		return newShape(scalarForm, schema.KindBool)
	case allOfKind(values, ron.Char):
		return newShape(charForm, schema.KindString)
	case allOfKind(values, ron.String):
		s = newShape(scalarForm, schema.KindString)
		s.onlyUUIDs = every(values, func(n *ron.Node) bool { return infer.UUIDs.Matches(n.Value.(string)) })
		return s
	case allOfKind(values, ron.Integer, ron.Float):
		return in.inferNumber(values, at)
	case allOfKind(values, ron.List):
		s = containerShape(listForm, in.infer(childrenOf(values), at.item()))
	case allOfKind(values, ron.Map):
		s = in.inferMap(values, at)
	case in.areOptions(values):
		return in.inferOption(values, at)
	case every(values, isNamed):
		return in.inferEnum(values, at)
	case allOfKind(values, ron.Tuple, ron.Struct) && haveOneName(values):
		return in.inferItems(values, at, true)
	default:
		return opaqueShape()
	}
	s.multiline = slices.ContainsFunc(values, in.doc.IsMultiline)
	return s
}

// haveOneName reports whether the values that have a name all have the same one.
func haveOneName(values []*ron.Node) bool {
	i := slices.IndexFunc(values, func(n *ron.Node) bool { return n.Name != "" })
	return i < 0 || every(values, func(n *ron.Node) bool { return n.Name == "" || n.Name == values[i].Name })
}

func (in *inference) inferNumber(values []*ron.Node, at place) *shape {
	if in.areReferences(values, at) {
		for _, n := range values {
			bits, _ := bitsOf(n)
			in.references = append(in.references, bits)
		}
		return newShape(entityForm, schema.KindEntity)
	}

	s := newShape(scalarForm, schema.KindFloat)
	s.Bits = 64
	if allOfKind(values, ron.Integer) {
		byValue := func(a, b *ron.Node) int { return schema.Compare(a.Value, b.Value) }
		s.lowest = slices.MinFunc(values, byValue).Value
		s.highest = slices.MaxFunc(values, byValue).Value
		s.Kind = schema.KindInt
		if _, needsUint := s.highest.(uint64); needsUint {
			s.Kind = schema.KindUint
		}
	}
	fits := func(n *ron.Node) bool {
		v, err := s.Coerce(n.Value)
		return err == nil && schema.Compare(v, n.Value) == 0
	}
	if !every(values, fits) {
		return opaqueShape()
	}
	return s
}

// areReferences reports whether some numbers are entities, by the hint or else by their look.
func (in *inference) areReferences(numbers []*ron.Node, at place) bool {
	couldBeEntity := func(n *ron.Node) bool {
		_, ok := bitsOf(n)
		return ok
	}
	if at.hint.IsReference() && every(numbers, couldBeEntity) {
		at.hint.Applied = true
		return true
	}
	if !in.ids.lookLikeReferences(numbers) {
		return false
	}
	in.guessedReferences = append(in.guessedReferences, at.path)
	return true
}

func (in *inference) inferMap(maps []*ron.Node, at place) *shape {
	entries := childrenOf(maps)
	keys := make([]*ron.Node, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	key := in.infer(keys, place{path: "the keys of " + at.path, depth: at.depth + 1})
	if key.form == opaqueForm {
		return key
	}
	return mapShape(key, in.infer(entries, at.item()))
}

// areOptions reports whether the values are those of an Option. An enum of the game's may also have a
// variant called None.
func (in *inference) areOptions(values []*ron.Node) bool {
	isOption := func(n *ron.Node) bool { return isNone(n) || isSome(n) }
	if in.doc.HasExtensions && slices.ContainsFunc(values, isOption) {
		return every(values, func(n *ron.Node) bool { return isOption(n) || n.Name == "" })
	}
	return every(values, isOption)
}

func (in *inference) inferOption(options []*ron.Node, at place) *shape {
	var values []*ron.Node
	for _, n := range options {
		if !isNone(n) {
			values = append(values, withoutSome(n))
		}
	}
	s := containerShape(optionForm, in.infer(values, at.item()))
	s.hasNone = len(values) < len(options)
	return s
}

func (in *inference) inferEnum(values []*ron.Node, at place) *shape {
	order, byName := groupBy(values, func(n *ron.Node) string { return n.Name })
	if len(order) > maxFields {
		return opaqueShape()
	}
	s := newShape(enumForm, schema.KindEnum)
	for _, name := range order {
		if allOfKind(byName[name], ron.Identifier) {
			s.addField(name, nil)
			continue
		}
		data := in.inferItems(byName[name], at.field(name), false)
		if data.form == opaqueForm {
			return data
		}
		s.addField(name, data)
	}
	return s
}

// groupBy groups nodes by a key, and returns the keys in the order in which they first appear.
func groupBy(nodes []*ron.Node, keyOf func(*ron.Node) string) (order []string, groups map[string][]*ron.Node) {
	groups = map[string][]*ron.Node{}
	for _, n := range nodes {
		key := keyOf(n)
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], n)
	}
	return order, groups
}

// inferItems returns the shape of what stands between the round brackets of the values.
// mayBeVector is set unless the brackets are those of a component or of a variant.
func (in *inference) inferItems(values []*ron.Node, at place, mayBeVector bool) *shape {
	length := len(values[0].Children)
	var s *shape
	switch {
	case every(values, func(n *ron.Node) bool { return n.Kind == ron.Struct || n.Children == nil }):
		s = in.inferStruct(values, at)
	case !every(values, func(n *ron.Node) bool { return n.Kind == ron.Tuple && len(n.Children) == length }):
		return opaqueShape()
	case length == 1:
		s = containerShape(newtypeForm, in.infer(childrenOf(values), at.item()))
	default:
		s = in.inferTuple(values, at, mayBeVector)
	}
	s.multiline = slices.ContainsFunc(values, in.doc.IsMultiline)
	return s
}

func (in *inference) inferStruct(structs []*ron.Node, at place) *shape {
	order, byName := groupBy(childrenOf(structs), func(n *ron.Node) string { return n.Key.Name })
	if len(order) > maxFields {
		return opaqueShape()
	}
	s := newShape(structForm, schema.KindStruct)
	for _, name := range order {
		field := in.infer(byName[name], at.field(name))
		field.omitsNil = len(byName[name]) < len(structs)
		s.addField(name, field)
	}
	return s
}

// inferTuple returns the shape of tuples that have the same length, of two or more. RON spells a Rust
// tuple, an array and a vector alike. Up to four numbers of one kind are taken for a vector.
func (in *inference) inferTuple(tuples []*ron.Node, at place, mayBeVector bool) *shape {
	length := len(tuples[0].Children)
	items := childrenOf(tuples)
	isUniform := mayBeVector && allOfKind(items, items[0].Kind)
	if (isUniform && length > len(vectorFields)) || length > maxFields {
		s := containerShape(arrayForm, in.infer(items, at.item()))
		s.Len = length
		return s
	}

	isVector := isUniform && allOfKind(items, ron.Float, ron.Integer)
	s := newShape(tupleForm, schema.KindStruct)
	for i := range length {
		name := tupleField(i)
		if isVector && length <= len(vectorFields) {
			name = vectorFields[i]
		}
		column := make([]*ron.Node, len(tuples))
		for j, tuple := range tuples {
			column[j] = tuple.Children[i]
		}
		s.addField(name, in.infer(column, at.field(name)))
	}
	return s
}
