package brp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

var errUnreadable = errors.New("it is unreadable, so Bevy's protocol cannot write it")

// encodeFunc converts a value to the form in which it is marshalled as JSON.
type encodeFunc func(any) (any, error)

// encoderFor returns the encodeFunc for values of type t.
func (c codec) encoderFor(t *rustType) encodeFunc {
	return func(v any) (any, error) { return c.encode(t, v) }
}

// encode converts a value of type t to Bevy's JSON.
func (c codec) encode(t *rustType, v any) (any, error) {
	if _, isOpaque := v.(schema.Opaque); isOpaque || t.form == opaqueForm {
		return nil, errUnreadable
	}
	switch t.form {
	case charForm:
		if utf8.RuneCountInString(v.(string)) != 1 {
			return nil, fmt.Errorf("want one character, got %s", schema.Brief(v))
		}
	case entityForm:
		return c.encodeEntity(v)
	case unitForm:
		return nil, nil
	case structForm, tupleForm, flatForm:
		return c.encodeFields(t, v.(*schema.Object))
	case enumForm:
		if variant, hasPayload := v.(*schema.Object); hasPayload {
			return c.encodeVariant(t, variant)
		}
	case optionForm:
		if v != nil {
			return c.encode(t.children[0], v)
		}
	case listForm, setForm:
		return encodeList(v.([]any), c.encoderFor(t.children[0]))
	case mapForm:
		return encodeMap(v.(*schema.Object), c.encoderFor(t.children[0]), c.encoderFor(t.children[1]))
	case dynamicForm:
		// The schema accepted any value, so the value is checked against the real type here.
		coerced, err := t.children[0].Coerce(v)
		if err != nil {
			return nil, err
		}
		return c.encode(t.children[0], coerced)
	case customForm:
		if t.lacksDeserialize {
			return nil, fmt.Errorf("the game cannot take a %s back, as it does not reflect Deserialize", names.ShortRustPath(t.path))
		}
	}
	return c.encodeUntyped(v)
}

func (c codec) encodeEntity(v any) (any, error) {
	e, _ := v.(schema.Entity)
	if e == 0 {
		return uint64(placeholderEntity), nil
	}
	id, alive := c.ids.ID(e)
	if e&backend.Rewound != 0 || (!alive && c.ids.Handle(id) != e) {
		return nil, fmt.Errorf("%s is dead, and its id no longer stands for it", c.ids.Format(e))
	}
	return toWireID(id), nil
}

// encodeFields encodes a struct or a tuple. It always writes every field, because the game panics
// on a value that it cannot complete.
func (c codec) encodeFields(t *rustType, v *schema.Object) (any, error) {
	object := jsonObject{}
	array := []any{}
	for i, child := range t.children {
		name := t.Fields[i].Name
		field, err := c.encode(child, v.Values[i])
		if err != nil {
			return nil, schema.At(names.Member(name), err)
		}
		switch {
		case t.form == structForm:
			object[name] = field
		case t.form == flatForm && child.form == flatForm:
			array = append(array, field.([]any)...)
		default:
			array = append(array, field)
		}
	}
	if t.form == structForm {
		return object, nil
	}
	return array, nil
}

// encodeVariant encodes an enum variant that carries data.
func (c codec) encodeVariant(t *rustType, variant *schema.Object) (any, error) {
	name := variant.Keys[0].(string)
	i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
	payload, err := c.encode(t.children[i], variant.Values[0])
	return jsonObject{name: payload}, schema.At(names.Member(name), err)
}

func encodeList(items []any, encodeItem encodeFunc) (any, error) {
	out := make([]any, len(items))
	for i, item := range items {
		encoded, err := encodeItem(item)
		if err != nil {
			return nil, schema.At(value.Step(int64(i)), err)
		}
		out[i] = encoded
	}
	return out, nil
}

func encodeMap(m *schema.Object, encodeKey, encodeValue encodeFunc) (any, error) {
	out := jsonObject{}
	for i, key := range m.Keys {
		encodedKey, err := encodeKey(key)
		switch encodedKey.(type) {
		case nil, jsonObject, []any:
			return nil, fmt.Errorf("JSON cannot have the key %s", schema.Brief(key))
		}
		if err == nil {
			out[fmt.Sprint(encodedKey)], err = encodeValue(m.Values[i])
		}
		if err != nil {
			return nil, schema.At(value.Step(key), err)
		}
	}
	return out, nil
}

// encodeUntyped encodes a value by its Go type alone. It rejects what JSON or Rust cannot hold.
func (c codec) encodeUntyped(v any) (any, error) {
	switch v := v.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, errors.New("it is NaN or infinite, which Bevy's protocol cannot carry")
		}
	case string:
		if !utf8.ValidString(v) {
			return nil, errors.New("a Rust string must be UTF-8")
		}
	case schema.Entity:
		return c.encodeEntity(v)
	case schema.Opaque:
		return nil, errUnreadable
	case []any:
		return encodeList(v, c.encodeUntyped)
	case *schema.Object:
		return encodeMap(v, c.encodeUntyped, c.encodeUntyped)
	}
	return v, nil
}
