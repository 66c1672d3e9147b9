package codegen

import (
	"math"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/schema"
)

// object makes a JSON object of names and values in turn.
func object(members ...any) *schema.Object {
	o := &schema.Object{}
	for i := 0; i < len(members); i += 2 {
		o = o.With(members[i], members[i+1])
	}
	return o
}

func anyOf(choices ...any) *schema.Object { return object("anyOf", choices) }

// JSONSchema returns a schema for a world file, with one for each component and resource under $defs.
func JSONSchema(all []*schema.Component) (string, []string) {
	defs, components, resources := object(), object(), []any{}
	for _, c := range all {
		defs = defs.With(c.Name, fieldSchema(schema.Field{Type: c.Type, Default: c.Default}))
		ref := object("$ref", "#/$defs/"+url.PathEscape(strings.NewReplacer("~", "~0", "/", "~1").Replace(c.Name)))
		if c.Resource {
			resources = append(resources, object(
				"if", object("properties", object("name", object("const", c.Name))),
				"then", object("properties", object("value", ref))))
		} else {
			components = components.With(c.Name, ref)
		}
	}
	list := func(item *schema.Object) *schema.Object { return object("type", "array", "items", item) }
	sections := object("entities", list(object("type", "object", "properties", object("components", object("type", "object", "properties", components)))))
	if len(resources) > 0 {
		sections = sections.With("resources", list(object("type", "object", "allOf", resources)))
	}
	text := jsontext.Value(codec.Encoder{Plain: true}.Append(nil, nil, object(
		"$schema", "https://json-schema.org/draft/2020-12/schema", "$comment", Mark+".",
		"type", "object", "properties", sections, "$defs", defs)))
	_ = text.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)) // it is valid
	return string(text) + "\n", nil
}

func fieldSchema(f schema.Field) *schema.Object {
	s := typeSchema(f.Type)
	if f.Default != nil {
		s = s.With("default", f.Default)
	}
	if f.ReadOnly {
		s = s.With("readOnly", true)
	}
	return s
}

func closedObject(properties *schema.Object) *schema.Object {
	return object("type", "object", "properties", properties, "additionalProperties", false)
}

func typeSchema(t *schema.Type) *schema.Object {
	switch t.Kind {
	case schema.KindBool:
		return object("type", "boolean")
	case schema.KindInt, schema.KindUint, schema.KindFloat:
		return numberSchema(t)
	case schema.KindString, schema.KindOpaque:
		return anyOf(object("type", "string"), closedObject(object("$bytes", object("type", "string"))).With("required", []any{"$bytes"}))
	case schema.KindEntity:
		return object("type", []any{"string", "null"}, "pattern", "^@[0-9]")
	case schema.KindOptional:
		return anyOf(typeSchema(t.Elem), object("type", "null"))
	case schema.KindList:
		return object("type", "array", "items", typeSchema(t.Elem))
	case schema.KindArray:
		return object("type", "array", "items", typeSchema(t.Elem), "minItems", int64(t.Len), "maxItems", int64(t.Len))
	case schema.KindMap:
		pairs := object("type", "array", "items",
			object("type", "array", "prefixItems", []any{typeSchema(t.Key), typeSchema(t.Elem)}, "minItems", int64(2), "maxItems", int64(2)))
		if !keysAreText(t) {
			return pairs
		}
		// Pairs stand in for an object only if a key is not UTF-8.
		return anyOf(object("type", "object", "additionalProperties", typeSchema(t.Elem)), pairs.With("minItems", int64(1)))
	case schema.KindEnum:
		return enumSchema(t)
	case schema.KindStruct:
		properties := object()
		for _, f := range t.Fields {
			properties = properties.With(f.Name, fieldSchema(f))
		}
		if len(t.Fields) == 0 {
			return closedObject(properties)
		}
		return closedObject(properties).With("required", properties.Keys)
	}
	return object()
}

func enumSchema(t *schema.Type) *schema.Object {
	var plain, choices []any
	for _, f := range t.Fields {
		if hasData(f) {
			choices = append(choices, closedObject(object(f.Name, typeSchema(f.Type))).With("required", []any{f.Name}))
		} else {
			plain = append(plain, f.Name)
		}
	}
	if choices == nil {
		return object("enum", plain)
	}
	if plain != nil {
		choices = append(choices, object("enum", plain))
	}
	return anyOf(choices...)
}

// numberSchema also allows the strings that stand for what JSON cannot hold, if the range has any.
func numberSchema(t *schema.Type) *schema.Object {
	s, least, most := object("type", "integer"), t.Min, t.Max
	beyond := object("type", "string", "pattern", "^-?[0-9]{16,20}$")
	switch t.Kind {
	case schema.KindFloat:
		s, beyond = object("type", "number"), object("enum", []any{"NaN", "Infinity", "-Infinity"})
	case schema.KindUint:
		least, most = orDefault(least, int64(0)), orDefault(most, math.Exp2(float64(t.Bits))-1)
	default:
		least, most = orDefault(least, -math.Exp2(float64(t.Bits-1))), orDefault(most, math.Exp2(float64(t.Bits-1))-1)
	}
	bounded := 0
	for _, bound := range []struct {
		name string
		v    any
	}{{"minimum", least}, {"maximum", most}} {
		if bound.v != nil && (t.Kind == schema.KindFloat || (schema.Compare(bound.v, -0x1p53) >= 0 && schema.Compare(bound.v, 0x1p53) <= 0)) {
			s, bounded = s.With(bound.name, bound.v), bounded+1
		}
	}
	if bounded == 2 {
		return s
	}
	return anyOf(s, beyond)
}

func orDefault(v, otherwise any) any {
	if v == nil {
		return otherwise
	}
	return v
}
