package scene

import (
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/ron"
	"github.com/ecsctl/ecsctl/schema"
)

// form says how RON spells the values of a Rust type.
type form uint8

const (
	unknownForm    form = iota // The scene has no value here, as in a list that is always empty.
	opaqueForm                 // The values have no common type, and are shown as their text.
	scalarForm                 // true, 1, 1.0 or "text"
	charForm                   // 'c'
	entityForm                 // the bits of an entity
	optionForm                 // None or Some(1)
	newtypeForm                // (1), which stands for its only item
	tupleForm                  // (1, 2), which is a struct in the world
	arrayForm                  // (1, 2, 3, 4, 5)
	affineForm                 // the 12 numbers of a GlobalTransform, as a tuple
	hashedNameForm             // (hash: 1, name: "text"), which is a Name before Bevy 0.16
	structForm                 // (x: 1), or () for a tag
	enumForm                   // Idle, Chase(7) or Flee(speed: 2.5)
	listForm                   // [1, 2]
	mapForm                    // {"a": 1}
)

// shape summarizes the values that a scene has in one place, such as one field of one component across
// all entities.
type shape struct {
	*schema.Type
	form form
	// children holds the shapes of the fields, of the variants (nil for one without data), of a map's
	// key and value, or of a container's item.
	children []*shape

	name      string // the name that the scene puts in front of a struct, or ""
	multiline bool
	// omitsNil is set for a field that some structs lack, so that Bevy gives it its default.
	omitsNil bool
	// hasNone is set for an option that is None somewhere in the scene.
	hasNone bool
	// lowest and highest bound the integers that the scene has here. They are nil for a declared type.
	lowest, highest any
	onlyUUIDs       bool
	// names holds the values of a shape in hashedNameForm, from which a copy takes its hash.
	names []*ron.Node
}

func newShape(f form, kind schema.Kind) *shape {
	return &shape{Type: &schema.Type{Kind: kind}, form: f}
}

// containerShape returns the shape of an option, a newtype, an array or a list.
func containerShape(f form, item *shape) *shape {
	s := &shape{Type: &schema.Type{Elem: item.Type}, form: f, children: []*shape{item}}
	switch f {
	case optionForm:
		s.Type = optional(item.Type)
	case newtypeForm:
		s.Type = item.Type
	case arrayForm:
		s.Kind = schema.KindArray
	default:
		s.Kind = schema.KindList
	}
	return s
}

func mapShape(key, value *shape) *shape {
	t := &schema.Type{Kind: schema.KindMap, Key: key.Type, Elem: value.Type}
	return &shape{Type: t, form: mapForm, children: []*shape{key, value}}
}

// optional returns the type of t or nil. An optional entity stays distinct from an entity, because a
// scene spells the first as None and the second as a placeholder.
func optional(t *schema.Type) *schema.Type {
	if t.Kind == schema.KindOptional || t.Kind == schema.KindAny {
		return t
	}
	return &schema.Type{Kind: schema.KindOptional, Elem: t}
}

// addField adds a field or a variant. child is nil for a variant without data.
func (s *shape) addField(name string, child *shape) {
	field := schema.Field{Name: name}
	if child != nil {
		field.Type = child.Type
		if child.omitsNil {
			field.Type = optional(child.Type)
		}
	}
	s.Fields = append(s.Fields, field)
	s.children = append(s.children, child)
}

// fieldIndex returns the position of a field or a variant, or -1.
func fieldIndex(t *schema.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
}

func tupleField(i int) string { return "_" + strconv.Itoa(i) }

// declaredShape returns the shape that Bevy's reflection gives to a type that the user has defined.
func declaredShape(t *schema.Type) *shape {
	switch t.Kind {
	case schema.KindAny, schema.KindOpaque:
		return newShape(unknownForm, schema.KindAny)
	case schema.KindEntity:
		return newShape(entityForm, t.Kind)
	case schema.KindOptional:
		return containerShape(optionForm, declaredShape(t.Elem))
	case schema.KindList:
		return containerShape(listForm, declaredShape(t.Elem))
	case schema.KindArray:
		s := containerShape(arrayForm, declaredShape(t.Elem))
		s.Len = t.Len
		return s
	case schema.KindMap:
		return mapShape(declaredShape(t.Key), declaredShape(t.Elem))
	case schema.KindEnum:
		s := newShape(enumForm, t.Kind)
		for _, variant := range t.Fields {
			s.addField(variant.Name, declaredItems(variant.Type))
		}
		return s
	case schema.KindStruct:
		s := newShape(structForm, t.Kind)
		if fieldIndex(t, tupleField(0)) == 0 {
			s.form = tupleForm
		}
		for _, field := range t.Fields {
			s.addField(field.Name, declaredShape(field.Type))
		}
		return s
	}
	return &shape{Type: t, form: scalarForm}
}

// declaredItems is like declaredShape for what stands between the brackets of a variant or a component.
// Anything but a struct is then the only item of a tuple. It returns nil for nil.
func declaredItems(t *schema.Type) *shape {
	switch {
	case t == nil:
		return nil
	case t.Kind == schema.KindStruct:
		return declaredShape(t)
	}
	return containerShape(newtypeForm, declaredShape(t))
}

// withDeclared returns s with what the user's definition t adds to it: new variants, the types of
// numbers, and the types of places where the scene has no value. The scene decides everything else.
func (s *shape) withDeclared(t *schema.Type) *shape {
	isVariant := s.isAlwaysNone() && t.Kind == schema.KindEnum && fieldIndex(t, "None") >= 0
	t = t.Required()
	var out *shape
	switch {
	case isVariant, s.form == unknownForm, s.isNumber() && declaredShape(t).isNumber():
		out = declaredShape(t)
	case s.form == optionForm || s.form == newtypeForm:
		out = containerShape(s.form, s.children[0].withDeclared(t))
	case s.Kind != t.Kind:
		return s
	case s.form == listForm:
		out = containerShape(listForm, s.children[0].withDeclared(t.Elem))
	case s.form == mapForm:
		out = mapShape(s.children[0].withDeclared(t.Key), s.children[1].withDeclared(t.Elem))
	case s.form == structForm || s.form == tupleForm || s.form == enumForm:
		out = s.withDeclaredFields(t)
	default:
		return s
	}
	out.name = s.name
	out.multiline = s.multiline
	out.omitsNil = s.omitsNil
	out.hasNone = s.hasNone
	return out
}

func (s *shape) withDeclaredFields(t *schema.Type) *shape {
	out := newShape(s.form, s.Kind)
	for i, field := range s.Fields {
		child := s.children[i]
		if j := fieldIndex(t, field.Name); j >= 0 && child != nil && t.Fields[j].Type != nil {
			child = child.withDeclared(t.Fields[j].Type)
		}
		out.addField(field.Name, child)
	}
	for _, variant := range t.Fields {
		if s.form == enumForm && fieldIndex(s.Type, variant.Name) < 0 {
			out.addField(variant.Name, declaredItems(variant.Type))
		}
	}
	return out
}

// isAlwaysNone reports whether the scene has only None here, which may be an option or a variant.
func (s *shape) isAlwaysNone() bool { return s.form == optionForm && s.children[0].form == unknownForm }

func (s *shape) isNumber() bool {
	return s.form == scalarForm && s.Kind != schema.KindBool && s.Kind != schema.KindString
}

// isNone reports whether n is the None of an option.
func isNone(n *ron.Node) bool { return n.Kind == ron.Identifier && n.Name == "None" }

// isSome reports whether n is the Some of an option.
func isSome(n *ron.Node) bool { return n.Kind == ron.Tuple && n.Name == "Some" && len(n.Children) == 1 }

// withoutSome returns the value of an option that is not None. RON's extension implicit_some lets a
// scene leave out the Some.
func withoutSome(n *ron.Node) *ron.Node {
	if isSome(n) {
		return n.Children[0]
	}
	return n
}
