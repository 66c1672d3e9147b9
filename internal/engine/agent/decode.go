package agent

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/schema"
)

// maxValueDepth is how deep an agent's values may nest.
const maxValueDepth = 12

// wireValue is a value as an agent has sent it. It is a schema value, except that it may hold an
// [entityID], a [setValue] or a [mapValue].
type wireValue struct{ value any }

// entityID is a reference to an entity, by the game's id for it.
type entityID string

// setValue is a list that the game keeps as a set.
type setValue []any

// mapValue is an object whose keys are data, and not the names of fields.
type mapValue struct{ *schema.Object }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (w *wireValue) UnmarshalJSONFrom(dec *jsontext.Decoder) (err error) {
	w.value, err = readValue(dec, 0)
	return err
}

func readValue(dec *jsontext.Decoder, depth int) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 'n':
		return nil, nil
	case 't', 'f':
		return token.Bool(), nil
	case '"':
		return token.String(), nil
	case '0':
		return strconv.ParseFloat(token.String(), 64)
	case '[':
		return readList(dec, depth)
	}
	return readObject(dec, depth)
}

var errTooDeep = fmt.Errorf("a value nests more than %d deep", maxValueDepth)

// readList reads the rest of an array.
func readList(dec *jsontext.Decoder, depth int) (any, error) {
	if depth > maxValueDepth {
		return nil, errTooDeep
	}
	list := []any{}
	for dec.PeekKind() != ']' {
		item, err := readValue(dec, depth+1)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := dec.ReadToken()
	return list, err
}

// readObject reads the rest of an object, which is either a struct or a special value.
func readObject(dec *jsontext.Decoder, depth int) (any, error) {
	if depth > maxValueDepth {
		return nil, errTooDeep
	}
	object := &schema.Object{}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		key := token.String()
		name, hasDollar := strings.CutPrefix(key, "$")
		if hasDollar && !strings.HasPrefix(name, "$") {
			return readSpecial(dec, key, depth)
		}
		value, err := readValue(dec, depth+1)
		if err != nil {
			return nil, err
		}
		object.Keys = append(object.Keys, name)
		object.Values = append(object.Values, value)
	}
	_, err := dec.ReadToken()
	return object, err
}

// readSpecial reads the rest of an object whose only key is a marker, such as $entity.
func readSpecial(dec *jsontext.Decoder, marker string, depth int) (any, error) {
	content, err := readValue(dec, depth)
	if err != nil {
		return nil, err
	}
	if end, err := dec.ReadToken(); err != nil || end.Kind() != '}' {
		return nil, fmt.Errorf("%.40q must be the only key of its object", marker)
	}
	text, isText := content.(string)
	list, isList := content.([]any)
	switch {
	case marker == "$entity" && isText:
		return entityID(text), nil
	case marker == "$opaque" && isText:
		return schema.Opaque{Text: text}, nil
	case marker == "$number" && isText:
		return strconv.ParseFloat(text, 64)
	case marker == "$set" && isList:
		return setValue(list), nil
	case marker == "$map" && isList:
		return pairUp(list)
	}
	return nil, fmt.Errorf("%.40q is not a valid special value", marker)
}

// pairUp returns the map whose keys and values alternate in list.
func pairUp(list []any) (any, error) {
	if len(list)%2 != 0 {
		return nil, errors.New("a map has a key without a value")
	}
	object := &schema.Object{}
	for i := 0; i < len(list); i += 2 {
		object.Keys = append(object.Keys, list[i])
		object.Values = append(object.Values, list[i+1])
	}
	return mapValue{object}, nil
}

// unpack fills Values from Numbers, which has a little-endian float64 for each field of each row.
func (c *componentChanges) unpack() error {
	if len(c.Fields) == 0 {
		return nil
	}
	if len(c.Numbers) != 8*len(c.Fields)*len(c.IDs) {
		return errors.New("its numbers do not match its fields and ids")
	}
	keys := make([]any, len(c.Fields))
	for i, name := range c.Fields {
		keys[i] = name
	}
	c.Values = make([]wireValue, 0, len(c.IDs))
	for row := range slices.Chunk(c.Numbers, 8*len(keys)) {
		values := make([]any, len(keys))
		for i := range values {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(row[8*i:]))
		}
		c.Values = append(c.Values, wireValue{&schema.Object{Keys: slices.Clone(keys), Values: values}})
	}
	return nil
}

// resolve turns a wire value into a schema value, in place.
func (t *translator) resolve(value any) any {
	switch value := value.(type) {
	case entityID:
		return t.ids.Handle(string(value))
	case setValue:
		return t.resolve([]any(value))
	case mapValue:
		t.resolve(value.Keys)
		return t.resolve(value.Object)
	case *schema.Object:
		t.resolve(value.Values)
	case []any:
		for i, item := range value {
			value[i] = t.resolve(item)
		}
	}
	return value
}
