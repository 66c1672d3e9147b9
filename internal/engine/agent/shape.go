package agent

import (
	"fmt"
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// maxFields is the most fields that an inferred struct has. An object with more is a dictionary.
const maxFields = 128

// opaqueTypeName names the type of every value that an agent can only show.
const opaqueTypeName = "game value"

// shape is what is known of the values at one place in a component. It only ever widens.
// The zero shape has seen no value.
type shape struct {
	// known is set once kind has a meaning.
	known bool
	kind  schema.Kind
	// nullable is set if the place has held null, and omitted if its struct has lacked it.
	nullable bool
	omitted  bool

	// hadSet and hadArray say which kinds of list the place has held.
	hadSet   bool
	hadArray bool
	// initial is the value that a field has in a new component, or nil for its zero value.
	initial any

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
	case []any, setValue:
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
		changed = changed || s.isSet()
		s.hadArray = true
		return s.elem.widenAll(value, isFirst) || changed
	case setValue:
		changed = changed || !s.hadSet
		s.hadSet = true
		return s.elem.widenAll(value, isFirst) || changed
	case mapValue:
		keysChanged := s.key.widenAll(value.Keys, isFirst)
		return s.elem.widenAll(value.Values, isFirst) || keysChanged || changed
	case *schema.Object:
		return s.widenStruct(value, isFirst) || changed
	}
	return changed
}

func (s *shape) isSet() bool { return s.hadSet && !s.hadArray }

// setDefaults makes s cover the fields of a new component, and keeps their bools, numbers and strings as defaults.
func (s *shape) setDefaults(component *schema.Object) {
	if !s.known {
		s.widen(component, true)
	}
	for i, key := range component.Keys {
		field := s.fields[key.(string)]
		if field == nil {
			continue
		}
		switch value := component.Values[i].(type) {
		case bool, float64, string:
			field.widen(value, true)
			field.initial = value
		}
	}
}

// defaultAs returns the default of a field that has the type t, or nil if that is its zero value.
func (s *shape) defaultAs(t *schema.Type) any {
	if s.initial == nil || t.Nilable() {
		return nil
	}
	value, err := t.Coerce(s.initial)
	if err != nil || schema.Equal(value, t.Zero()) {
		return nil
	}
	return value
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

// componentType returns the type of a component that has the shape s. One with no values yet may be anything.
func (s *shape) componentType() *schema.Type {
	if !s.known || (s.nullable && s.kind != schema.KindEntity) {
		return &schema.Type{Kind: schema.KindAny}
	}
	return s.schemaType()
}

func (s *shape) schemaType() *schema.Type {
	t := &schema.Type{Kind: s.kind}
	switch s.kind {
	case schema.KindInt, schema.KindFloat:
		t.Bits = 64
	case schema.KindOpaque:
		t.Name = opaqueTypeName
	case schema.KindList:
		t.Elem = s.elem.schemaType()
		if s.isSet() {
			t.Name = "Set"
		}
	case schema.KindMap:
		t.Key = s.key.schemaType()
		t.Elem = s.elem.schemaType()
	case schema.KindStruct:
		for _, name := range s.order {
			field := s.fields[name]
			fieldType := field.schemaType()
			t.Fields = append(t.Fields, schema.Field{Name: name, Type: fieldType, Default: field.defaultAs(fieldType)})
		}
	}
	if (s.nullable || s.omitted) && !t.Nilable() {
		return &schema.Type{Kind: schema.KindOptional, Elem: t}
	}
	return t
}
