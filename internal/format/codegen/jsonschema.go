package codegen

import (
	"math"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/schema"
)

// object returns a JSON object, given alternating names and values.
func object(members ...any) *schema.Object {
	o := &schema.Object{}
	for i := 0; i < len(members); i += 2 {
		o = o.With(members[i], members[i+1])
	}
	return o
}

func anyOf(choices ...any) *schema.Object { return object("anyOf", choices) }

func arrayOf(item *schema.Object) *schema.Object { return object("type", "array", "items", item) }

// openObject returns the schema of an object that may have more than the given properties.
func openObject(properties *schema.Object) *schema.Object {
	return object("type", "object", "properties", properties)
}

// pointerEscaper escapes a key for use in a JSON Pointer.
var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// JSONSchema is the [Generator] of a JSON Schema for a world file. Each component and resource has
// its own schema under $defs.
func JSONSchema(all []*schema.Component) (string, []string) {
	defs := object()
	components := object()
	var resources []any
	for _, c := range all {
		defs = defs.With(c.Name, fieldSchema(schema.Field{Type: c.Type, Default: c.Default}))
		ref := object("$ref", "#/$defs/"+url.PathEscape(pointerEscaper.Replace(c.Name)))
		if c.Resource {
			resources = append(resources, object(
				"if", object("properties", object("name", object("const", c.Name))),
				"then", object("properties", object("value", ref)),
			))
		} else {
			components = components.With(c.Name, ref)
		}
	}

	entity := openObject(object("components", openObject(components)))
	sections := object("entities", arrayOf(entity))
	if len(resources) > 0 {
		sections = sections.With("resources", arrayOf(object("type", "object", "allOf", resources)))
	}
	root := object(
		"$schema", "https://json-schema.org/draft/2020-12/schema",
		"$comment", Mark+".",
		"type", "object",
		"properties", sections,
		"$defs", defs,
	)
	text := jsontext.Value(codec.Encoder{Plain: true}.Append(nil, nil, root))
	_ = text.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)) // Valid JSON cannot fail.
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

// closedObject returns the schema of an object that may have only the given properties.
func closedObject(properties *schema.Object) *schema.Object {
	return openObject(properties).With("additionalProperties", false)
}

// singleMemberObject returns the schema of an object that has exactly one member.
func singleMemberObject(name string, member *schema.Object) *schema.Object {
	return closedObject(object(name, member)).With("required", []any{name})
}

func typeSchema(t *schema.Type) *schema.Object {
	switch t.Kind {
	case schema.KindBool:
		return object("type", "boolean")
	case schema.KindInt, schema.KindUint, schema.KindFloat:
		return numberSchema(t)
	case schema.KindString, schema.KindOpaque:
		return anyOf(object("type", "string"), singleMemberObject("$bytes", object("type", "string")))
	case schema.KindEntity:
		return object("type", []any{"string", "null"}, "pattern", "^@[0-9]")
	case schema.KindOptional:
		return anyOf(typeSchema(t.Elem), object("type", "null"))
	case schema.KindList:
		return arrayOf(typeSchema(t.Elem))
	case schema.KindArray:
		return arrayOf(typeSchema(t.Elem)).With("minItems", int64(t.Len)).With("maxItems", int64(t.Len))
	case schema.KindMap:
		return mapSchema(t)
	case schema.KindEnum:
		return enumSchema(t)
	case schema.KindStruct:
		return structSchema(t)
	}
	return object()
}

func mapSchema(t *schema.Type) *schema.Object {
	pairs := arrayOf(object(
		"type", "array",
		"prefixItems", []any{typeSchema(t.Key), typeSchema(t.Elem)},
		"minItems", int64(2),
		"maxItems", int64(2),
	))
	if !keysAreText(t) {
		return pairs
	}
	// A map with text keys is written as pairs only if some key is not UTF-8.
	return anyOf(object("type", "object", "additionalProperties", typeSchema(t.Elem)), pairs.With("minItems", int64(1)))
}

func structSchema(t *schema.Type) *schema.Object {
	properties := object()
	for _, f := range t.Fields {
		properties = properties.With(f.Name, fieldSchema(f))
	}
	if len(t.Fields) == 0 {
		return closedObject(properties)
	}
	return closedObject(properties).With("required", properties.Keys)
}

func enumSchema(t *schema.Type) *schema.Object {
	var plain, choices []any
	for _, f := range t.Fields {
		if hasData(f) {
			choices = append(choices, singleMemberObject(f.Name, typeSchema(f.Type)))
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

// numberSchema returns the schema of a numeric type. Unless the type has a bound on both sides, it
// also allows the strings that a world file uses for NaN, infinities and very large integers.
func numberSchema(t *schema.Type) *schema.Object {
	number := object("type", "integer")
	asString := object("type", "string", "pattern", "^-?[0-9]{16,20}$")
	minimum, maximum := t.Min, t.Max
	switch t.Kind {
	case schema.KindFloat:
		number = object("type", "number")
		asString = object("enum", []any{"NaN", "Infinity", "-Infinity"})
	case schema.KindUint:
		minimum = orDefault(minimum, int64(0))
		maximum = orDefault(maximum, math.Exp2(float64(t.Bits))-1)
	default:
		minimum = orDefault(minimum, -math.Exp2(float64(t.Bits-1)))
		maximum = orDefault(maximum, math.Exp2(float64(t.Bits-1))-1)
	}

	hasMinimum := isExactBound(t, minimum)
	if hasMinimum {
		number = number.With("minimum", minimum)
	}
	hasMaximum := isExactBound(t, maximum)
	if hasMaximum {
		number = number.With("maximum", maximum)
	}
	if hasMinimum && hasMaximum {
		return number
	}
	return anyOf(number, asString)
}

// isExactBound reports whether a bound of t is set, and a JSON number can hold it exactly.
func isExactBound(t *schema.Type, bound any) bool {
	if bound == nil {
		return false
	}
	return t.Kind == schema.KindFloat || (schema.Compare(bound, -0x1p53) >= 0 && schema.Compare(bound, 0x1p53) <= 0)
}

func orDefault(v, otherwise any) any {
	if v == nil {
		return otherwise
	}
	return v
}
