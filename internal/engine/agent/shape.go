package agent

import (
	"fmt"
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// maxFields is the most fields that an inferred struct has. An object with more is a dictionary.
const maxFields = 128

// shape is what is known of the values at one place in a component. It only ever widens.
// The zero shape has seen no value.
type shape struct {
	// known is set once kind has a meaning.
	known bool
	kind  schema.Kind
	// nullable is set if the place has held null, and omitted if its struct has lacked it.
	nullable bool
	omitted  bool

	// key and elem describe the contents of a map or a list.
	key  *shape
	elem *shape
	// fields describes a struct, and order lists its fields as they first appeared.
	fields map[string]*shape
	order  []string
}

var declaredKinds = map[string]schema.Kind{
	"any":    schema.KindAny,
	"bool":   schema.KindBool,
	"int":    schema.KindInt,
	"float":  schema.KindFloat,
	"string": schema.KindString,
	"entity": schema.KindEntity,
}

// declaredShape returns the shape that a game has declared. A nil declaration says nothing.
func declaredShape(declaration any) (*shape, error) {
	switch declaration := declaration.(type) {
	case nil:
		return &shape{}, nil
	case string:
		if kind, ok := declaredKinds[declaration]; ok {
			return &shape{known: true, kind: kind}, nil
		}
	case []any:
		if len(declaration) == 1 {
			elem, err := declaredShape(declaration[0])
			return &shape{known: true, kind: schema.KindList, elem: elem}, err
		}
	case *schema.Object:
		s := &shape{known: true, kind: schema.KindStruct}
		for i, key := range declaration.Keys {
			field, err := declaredShape(declaration.Values[i])
			if err != nil {
				return nil, err
			}
			s.addField(key.(string), field)
		}
		return s, nil
	}
	return nil, fmt.Errorf("%.40q is not a type", fmt.Sprint(declaration))
}

func (s *shape) addField(name string, field *shape) {
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	s.fields[name] = field
	s.order = append(s.order, name)
}

// kindOf returns the kind of a wire value that is not nil. A number is a float, however whole it looks.
func kindOf(value any) schema.Kind {
	switch value.(type) {
	case bool:
		return schema.KindBool
	case float64:
		return schema.KindFloat
	case string:
		return schema.KindString
	case entityID:
		return schema.KindEntity
	case []any:
		return schema.KindList
	case mapValue:
		return schema.KindMap
	case *schema.Object:
		return schema.KindStruct
	}
	return schema.KindOpaque
}

// widen makes s cover a wire value. isFirst is set if no earlier row can lack a field that it has.
// It reports whether the type may have changed.
func (s *shape) widen(value any, isFirst bool) (changed bool) {
	if value == nil {
		changed = !s.nullable
		s.nullable = true
		return changed
	}
	kind := kindOf(value)
	switch {
	case !s.known:
		s.known = true
		s.kind = kind
		s.key = &shape{}
		s.elem = &shape{}
		isFirst = true
		changed = true
	case s.kind == schema.KindAny:
		return false
	case s.kind == schema.KindInt && kind == schema.KindFloat:
		if number := value.(float64); number == math.Trunc(number) && math.Abs(number) <= 1<<53 {
			return false
		}
		s.kind = schema.KindFloat
		return true
	case s.kind != kind:
		s.becomeAny()
		return true
	}

	switch value := value.(type) {
	case []any:
		return s.elem.widenAll(value, isFirst) || changed
	case mapValue:
		keysChanged := s.key.widenAll(value.Keys, isFirst)
		return s.elem.widenAll(value.Values, isFirst) || keysChanged || changed
	case *schema.Object:
		return s.widenStruct(value, isFirst) || changed
	}
	return changed
}

func (s *shape) widenAll(values []any, isFirst bool) (changed bool) {
	for i, value := range values {
		changed = s.widen(value, isFirst && i == 0) || changed
	}
	return changed
}

func (s *shape) widenStruct(object *schema.Object, isFirst bool) (changed bool) {
	for i, key := range object.Keys {
		name := key.(string)
		if s.fields[name] == nil {
			if name == "" || len(s.order) == maxFields {
				s.becomeAny()
				return true
			}
			s.addField(name, &shape{omitted: !isFirst})
			changed = true
		}
		changed = s.fields[name].widen(object.Values[i], isFirst) || changed
	}
	if len(object.Keys) == len(s.order) {
		return changed
	}
	for name, field := range s.fields {
		if !field.omitted && !slices.Contains(object.Keys, any(name)) {
			field.omitted = true
			changed = true
		}
	}
	return changed
}

func (s *shape) becomeAny() {
	*s = shape{known: true, kind: schema.KindAny, nullable: s.nullable, omitted: s.omitted}
}

// componentType returns the type of a component that has the shape s. One with no values yet is a tag.
func (s *shape) componentType() *schema.Type {
	switch {
	case s.nullable && s.kind != schema.KindEntity:
		return &schema.Type{Kind: schema.KindAny}
	case !s.known:
		return &schema.Type{Kind: schema.KindStruct}
	}
	return s.schemaType()
}

func (s *shape) schemaType() *schema.Type {
	t := &schema.Type{Kind: s.kind}
	switch s.kind {
	case schema.KindInt, schema.KindFloat:
		t.Bits = 64
	case schema.KindOpaque:
		t.Name = "opaque"
	case schema.KindList:
		t.Elem = s.elem.schemaType()
	case schema.KindMap:
		t.Key = s.key.schemaType()
		t.Elem = s.elem.schemaType()
	case schema.KindStruct:
		for _, name := range s.order {
			t.Fields = append(t.Fields, schema.Field{Name: name, Type: s.fields[name].schemaType()})
		}
	}
	if (s.nullable || s.omitted) && !t.Nilable() {
		return &schema.Type{Kind: schema.KindOptional, Elem: t}
	}
	return t
}
