package agent

import (
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/schema"
)

// encode returns the wire form of a schema value. The shape s may be nil.
func (t *translator) encode(s *shape, value any) any {
	if s == nil {
		s = &shape{}
	}
	switch value := value.(type) {
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return special("$number", strings.Replace(fmt.Sprint(value), "Inf", "Infinity", 1))
		}
	case schema.Entity:
		if value == 0 {
			return nil
		}
		return special("$entity", t.wireID(value))
	case schema.Opaque:
		if value.Text == opaqueTypeName {
			return special("$opaque", "") // This is the type's zero value.
		}
		return special("$opaque", value.Text)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = t.encode(s.elem, item)
		}
		if s.isSet() {
			return special("$set", list)
		}
		return list
	case *schema.Object:
		if s.kind == schema.KindMap || !hasTextKeys(value) {
			return t.encodeMap(s, value)
		}
		return t.encodeStruct(s, value)
	}
	return value
}

func special(marker string, content any) any { return map[string]any{marker: content} }

func hasTextKeys(object *schema.Object) bool {
	for _, key := range object.Keys {
		if _, ok := key.(string); !ok {
			return false
		}
	}
	return true
}

func (t *translator) encodeMap(s *shape, object *schema.Object) any {
	list := make([]any, 0, 2*len(object.Keys))
	for i, key := range object.Keys {
		list = append(list, t.encode(s.key, key), t.encode(s.elem, object.Values[i]))
	}
	return special("$map", list)
}

// encodeStruct leaves out a nil field if the game has only ever left that field out, and never set it to null.
func (t *translator) encodeStruct(s *shape, object *schema.Object) any {
	var members orderedObject
	for i, key := range object.Keys {
		name := key.(string)
		field := s.fields[name]
		if object.Values[i] == nil && field != nil && field.omitted && !field.nullable {
			continue
		}
		if strings.HasPrefix(name, "$") {
			name = "$" + name
		}
		members = append(members, member{name, t.encode(field, object.Values[i])})
	}
	return members
}

// orderedObject is a JSON object that keeps the order of its members.
type orderedObject []member

type member struct {
	name  string
	value any
}

// MarshalJSONTo implements json.MarshalerTo.
func (o orderedObject) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, m := range o {
		if err := enc.WriteToken(jsontext.String(m.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, &m.value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}
