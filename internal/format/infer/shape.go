// Package infer finds the types of JSON that has no schema, and converts values between such JSON
// and a world. It is the part that the JSON formats of other programs' saves share.
//
// To load, [Source.Infer] summarizes a component's values as a [Shape], and [Source.Value] converts
// each of them. To save, a [Writer] uses the same shapes to edit only the values that differ.
package infer

import (
	"iter"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxDepth is the nesting depth from which arrays and objects have the type any.
	maxDepth = 12
	// maxFields is the largest number of fields in a struct. An object with more keys is a map.
	maxFields = 256
	// maxSamples is the number of strings that a shape keeps.
	maxSamples = 64
)

// Source is a document, together with the way in which its values refer to entities.
type Source struct {
	*jsondoc.Doc
	// ParseEntity, if set, reports whether a value could be an entity reference. It returns 0 for a
	// reference to no entity.
	ParseEntity func(jsondoc.Node) (schema.Entity, bool)
	// IsSurelyReference, if set, reports whether a value that ParseEntity accepts shows that its field
	// holds references. Without it, only a [Hint] makes a field a reference.
	IsSurelyReference func(jsondoc.Node) bool
}

// Shape summarizes the values that a file has in one place, such as one field of one component
// across all entities. A nil *Shape stands for a place where the file has no values.
type Shape struct {
	Type *schema.Type
	// Kinds is the set of JSON kinds among the values.
	Kinds jsondoc.Kind
	// NoEntity is the JSON that the file has here for a reference to no entity, or "" if it has none.
	NoEntity string

	exact            bool              // whether Type was declared, and not inferred
	skip             string            // the key of a member that is not part of the value, or ""
	negative         bool              // whether some value is a negative integer
	samples          []jsondoc.Ref     // the first few values, if they are strings
	sometimesMissing bool              // whether this is a field that some objects lack
	writesPointZero  bool              // whether whole floats are always written as 2.0, never as 2
	elem             *Shape            // the shape of the items of a list or map
	fields           map[string]*Shape // the shapes of the fields of a struct
}

// Infer returns the shape of some values. The hint may be nil.
func (src Source) Infer(values []jsondoc.Ref, hint *Hint) *Shape { return src.infer(values, hint, 0) }

func (src Source) infer(values []jsondoc.Ref, hint *Hint, depth int) *Shape {
	s := &Shape{Type: &schema.Type{}} // The zero type is any.
	for n := range src.nodes(values) {
		s.Kinds |= n.Kind()
	}
	switch kind := s.Kinds &^ jsondoc.Null; {
	case src.applyHint(s, hint, values):
	case kind == jsondoc.Bool:
		s.Type.Kind = schema.KindBool
	case kind == jsondoc.String && src.areReferences(values):
		s.Type.Kind = schema.KindEntity
	case kind == jsondoc.String:
		s.Type.Kind = schema.KindString
		s.samples = slices.Clone(values[:min(len(values), maxSamples)])
	case kind == jsondoc.Number:
		src.inferNumber(s, values)
	case depth >= maxDepth:
	case kind == jsondoc.Array && src.areReferences(values):
		s.Type.Kind = schema.KindEntity
	case kind == jsondoc.Array:
		s.elem = src.infer(src.allChildren(values), hint, depth+1)
		s.Type = &schema.Type{Kind: schema.KindList, Elem: s.elem.Type}
		if src.hasFixedLength(hint, values) {
			s.Type = &schema.Type{Kind: schema.KindArray, Elem: s.elem.Type, Len: hint.Len}
		}
	case kind == jsondoc.Object:
		src.inferObject(s, values, hint, depth)
	}
	if s.Kinds&jsondoc.Null != 0 {
		s.Type = optional(s.Type)
	}
	return s
}

// ShapeOf returns the shape for a type that the file declares, but has no values of. The type must
// be made of structs, arrays and scalars.
func ShapeOf(t *schema.Type) *Shape {
	s := &Shape{Type: t, Kinds: jsondoc.Number, exact: true}
	switch t.Kind {
	case schema.KindBool:
		s.Kinds = jsondoc.Bool
	case schema.KindString, schema.KindEntity:
		s.Kinds = jsondoc.String
	case schema.KindArray:
		s.Kinds = jsondoc.Array
		s.elem = ShapeOf(t.Elem)
	case schema.KindStruct:
		s.Kinds = jsondoc.Object
		s.fields = map[string]*Shape{}
		for _, field := range t.Fields {
			s.fields[field.Name] = ShapeOf(field.Type)
		}
	}
	return s
}

// nodes yields the nodes that refs stand for.
func (src Source) nodes(refs []jsondoc.Ref) iter.Seq[jsondoc.Node] {
	return func(yield func(jsondoc.Node) bool) {
		for _, ref := range refs {
			if !yield(src.At(ref)) {
				return
			}
		}
	}
}

func optional(t *schema.Type) *schema.Type {
	if t.Nilable() {
		return t
	}
	return &schema.Type{Kind: schema.KindOptional, Elem: t}
}

func (src Source) allChildren(values []jsondoc.Ref) (all []jsondoc.Ref) {
	for n := range src.nodes(values) {
		for child := range n.All {
			all = append(all, child.Ref())
		}
	}
	return all
}

// areReferences reports whether all the values could be entity references, and at least one of them
// can be nothing else.
func (src Source) areReferences(values []jsondoc.Ref) bool {
	if src.IsSurelyReference == nil {
		return false
	}
	found := false
	for n := range src.nodes(values) {
		if _, ok := src.ParseEntity(n); !ok {
			return false
		}
		found = found || src.IsSurelyReference(n)
	}
	return found
}

// inferObject makes s a struct or, if the keys are very many or are all numbers, a map.
func (src Source) inferObject(s *Shape, values []jsondoc.Ref, hint *Hint, depth int) {
	if hint != nil {
		s.skip = hint.Skip
	}
	var keys []string // in the order in which they first appear
	byKey := map[string][]jsondoc.Ref{}
	objects := 0
	for n := range src.nodes(values) {
		if n.Is(jsondoc.Object) {
			objects++
		}
		for child := range n.All {
			key := child.Key()
			if s.skips(key) {
				continue
			}
			if byKey[key] == nil {
				keys = append(keys, key)
			}
			byKey[key] = append(byKey[key], child.Ref())
		}
	}

	// A component that is always {} is a tag, but a field that is always {} is an empty map.
	isTag := keys == nil && depth == 0
	if !isTag && s.skip == "" && (len(keys) > maxFields || allIntegers(keys)) {
		s.elem = src.infer(src.allChildren(values), hint, depth+1)
		s.Type = &schema.Type{Kind: schema.KindMap, Key: &schema.Type{Kind: schema.KindString}, Elem: s.elem.Type}
		return
	}

	s.Type.Kind = schema.KindStruct
	s.fields = map[string]*Shape{}
	for _, key := range keys {
		field := src.infer(byKey[key], hint.Child(key), depth+1)
		field.sometimesMissing = len(byKey[key]) < objects
		if field.sometimesMissing {
			field.Type = optional(field.Type)
		}
		s.fields[key] = field
		s.Type.Fields = append(s.Type.Fields, schema.Field{Name: key, Type: field.Type})
	}
}

func allIntegers(keys []string) bool {
	for _, key := range keys {
		if _, err := strconv.Atoi(key); err != nil {
			return false
		}
	}
	return true
}

// is reports whether the type of s has the given kind, or is an optional of that kind.
func (s *Shape) is(kind schema.Kind) bool { return s != nil && s.Type.Required().Kind == kind }

// childShape returns the shape of an item, or of the member with the given key.
func (s *Shape) childShape(key string) *Shape {
	switch {
	case s == nil:
		return nil
	case s.fields != nil:
		return s.fields[key]
	}
	return s.elem
}

// skips reports whether the member with the given key is not part of the value.
func (s *Shape) skips(key string) bool { return s != nil && s.skip != "" && key == s.skip }
