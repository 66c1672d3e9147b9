package bevy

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

// encode returns the JSON for a value of sh's type. A struct always has every
// field, as the game panics over one that it cannot complete.
func (c codec) encode(sh *shape, v any) (any, error) {
	if _, opaque := v.(schema.Opaque); opaque || sh.form == sealedForm {
		return nil, errUnreadable
	}
	switch sh.form {
	case charForm:
		if utf8.RuneCountInString(v.(string)) != 1 {
			return nil, fmt.Errorf("want one character, got %s", schema.Brief(v))
		}
	case entityForm:
		return c.encodeEntity(v)
	case unitForm:
		return nil, nil
	case structForm, tupleForm, flatForm:
		return c.encodeFields(sh, v.(*schema.Object))
	case enumForm:
		if o, ok := v.(*schema.Object); ok {
			name := o.Keys[0].(string)
			i := slices.IndexFunc(sh.Fields, func(f schema.Field) bool { return f.Name == name })
			data, err := c.encode(sh.parts[i], o.Values[0])
			return members{name: data}, schema.At(names.Member(name), err)
		}
	case optionForm:
		if v != nil {
			return c.encode(sh.parts[0], v)
		}
	case listForm, setForm:
		return encodeItems(v.([]any), func(item any) (any, error) { return c.encode(sh.parts[0], item) })
	case mapForm:
		return encodeMembers(v.(*schema.Object),
			func(key any) (any, error) { return c.encode(sh.parts[0], key) },
			func(member any) (any, error) { return c.encode(sh.parts[1], member) })
	case looseForm:
		fitted, err := sh.parts[0].Coerce(v)
		if err != nil {
			return nil, err
		}
		return c.encode(sh.parts[0], fitted)
	case freeForm:
		if sh.closed {
			return nil, fmt.Errorf("the game cannot take a %s back, as it does not reflect Deserialize", shortPath(sh.path))
		}
	}
	return c.encodeFree(v)
}

func (c codec) encodeEntity(v any) (any, error) {
	e, _ := v.(schema.Entity)
	if e == 0 {
		return uint64(placeholder), nil
	}
	id, alive := c.ids.ID(e)
	if e&backend.Rewound != 0 || (!alive && c.ids.Handle(id) != e) {
		return nil, fmt.Errorf("%s is dead, and its id no longer stands for it", c.ids.Format(e))
	}
	return flip(id), nil
}

func (c codec) encodeFields(sh *shape, o *schema.Object) (any, error) {
	object, array := members{}, []any{}
	for i, part := range sh.parts {
		field, err := c.encode(part, o.Values[i])
		if err != nil {
			return nil, schema.At(names.Member(sh.Fields[i].Name), err)
		}
		object[sh.Fields[i].Name] = field
		if sh.form == flatForm && part.form == flatForm {
			array = append(array, field.([]any)...)
		} else {
			array = append(array, field)
		}
	}
	if sh.form == structForm {
		return object, nil
	}
	return array, nil
}

type encoder func(any) (any, error)

func encodeItems(items []any, encode encoder) (_ any, err error) {
	out := make([]any, len(items))
	for i, item := range items {
		if out[i], err = encode(item); err != nil {
			return nil, schema.At(value.Step(int64(i)), err)
		}
	}
	return out, nil
}

func encodeMembers(o *schema.Object, encodeKey, encode encoder) (any, error) {
	out := members{}
	for i, key := range o.Keys {
		text, err := encodeKey(key)
		switch text.(type) {
		case nil, members, []any:
			return nil, fmt.Errorf("JSON cannot have the key %s", schema.Brief(key))
		}
		if err == nil {
			out[fmt.Sprint(text)], err = encode(o.Values[i])
		}
		if err != nil {
			return nil, schema.At(value.Step(key), err)
		}
	}
	return out, nil
}

func (c codec) encodeFree(v any) (any, error) {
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
		return encodeItems(v, c.encodeFree)
	case *schema.Object:
		return encodeMembers(v, c.encodeFree, c.encodeFree)
	}
	return v, nil
}
