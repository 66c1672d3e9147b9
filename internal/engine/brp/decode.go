package brp

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/schema"
)

// codec converts between schema values and Bevy's JSON, as [reply.decode] unmarshals it.
type codec struct {
	ids *gameid.Registry // maps the game's entity ids to handles
}

func newCodec() codec { return codec{ids: gameid.NewRegistry(idFormat)} }

// typeMismatch reports JSON that does not match the registry's description of its type.
type typeMismatch struct {
	// path is the type to blame: the innermost enclosing type that uses serde, or else the
	// innermost one that is not a scalar.
	path      string
	usesSerde bool
	// missingFields is set if the type is a struct, and the JSON differs only in lacking these fields.
	missingFields []string
	// hasBraces is set if the type was taken for a unit struct, and the JSON is {}.
	hasBraces bool
}

func (m *typeMismatch) Error() string {
	return fmt.Sprintf("Bevy writes a %s otherwise than its schema says", m.path)
}

// decode converts Bevy's JSON to a value of type t.
func (c codec) decode(t *rustType, raw any) (any, *typeMismatch) {
	v, mismatch := c.decodeByForm(t, raw)
	if mismatch == nil {
		return v, nil
	}
	isInnermost := mismatch.path == "" && !t.form.isScalar()
	isInnermostSerde := t.usesSerde && !mismatch.usesSerde
	if isInnermost || isInnermostSerde {
		if mismatch.path != "" {
			mismatch.missingFields = nil // Those belong to the inner type.
		}
		mismatch.path = t.path
		mismatch.usesSerde = t.usesSerde
	}
	return v, mismatch
}

// decodeByForm does the work of decode, which then fills in the type to blame for a mismatch.
func (c codec) decodeByForm(t *rustType, raw any) (any, *typeMismatch) {
	switch t.form {
	case scalarForm, charForm:
		return decodeScalar(t.Type, raw)
	case entityForm:
		return c.decodeEntity(raw)
	case structForm, unitForm:
		return c.decodeStruct(t, raw)
	case tupleForm:
		return c.decodeTuple(t, raw)
	case flatForm:
		return c.decodeFlat(t, raw)
	case enumForm:
		return c.decodeVariant(t, raw)
	case optionForm:
		if raw == nil {
			return nil, nil
		}
		return c.decode(t.children[0], raw)
	case listForm, setForm:
		return c.decodeList(t, raw)
	case mapForm:
		return c.decodeMap(t, raw)
	case dynamicForm:
		return c.decode(t.children[0], raw)
	case customForm:
		return decodeUntyped(raw), nil
	case opaqueForm:
		return unreadable, nil
	}
	return nil, &typeMismatch{}
}

// numberText returns the text of a JSON number, or "" if raw is not a number.
func numberText(raw any) string {
	n, _ := raw.(json.Number)
	return string(n)
}

func decodeScalar(t *schema.Type, raw any) (any, *typeMismatch) {
	if t.Kind == schema.KindFloat {
		return decodeFloat(t, raw)
	}
	v, err := t.Coerce(decodeUntyped(raw))
	if err != nil {
		return nil, &typeMismatch{}
	}
	return v, nil
}

func decodeFloat(t *schema.Type, raw any) (any, *typeMismatch) {
	if raw == nil {
		return math.NaN(), nil // Bevy writes both NaN and the infinities as null.
	}
	f, err := strconv.ParseFloat(numberText(raw), 64)
	if err != nil {
		return nil, &typeMismatch{}
	}
	if t.Bits == 32 {
		return schema.Float32(float32(f)), nil
	}
	return f, nil
}

func (c codec) decodeEntity(raw any) (any, *typeMismatch) {
	wireID, ok := parseWireID(raw)
	if !ok {
		return nil, &typeMismatch{}
	}
	if wireID == placeholderEntity {
		return nil, nil
	}
	return c.ids.Handle(fromWireID(wireID)), nil
}

func (c codec) decodeStruct(t *rustType, raw any) (any, *typeMismatch) {
	object, isObject := raw.(jsonObject)
	isUnit := raw == nil && t.form == unitForm
	switch {
	case isObject && t.form == unitForm:
		return nil, &typeMismatch{hasBraces: len(object) == 0}
	case isObject && len(object) < len(t.Fields):
		return nil, &typeMismatch{missingFields: missingFields(t, object)}
	case (!isObject && !isUnit) || len(object) != len(t.Fields):
		return nil, &typeMismatch{}
	}
	return decodeFields(t, func(i int) (any, *typeMismatch) {
		member, ok := object[t.Fields[i].Name]
		if !ok {
			return nil, &typeMismatch{}
		}
		return c.decode(t.children[i], member)
	})
}

// missingFields returns the fields of t that the object lacks, or nil if it also has other members.
func missingFields(t *rustType, object jsonObject) (missing []string) {
	for _, field := range t.Fields {
		if _, ok := object[field.Name]; !ok {
			missing = append(missing, field.Name)
		}
	}
	if len(object)+len(missing) != len(t.Fields) {
		return nil
	}
	return missing
}

func (c codec) decodeTuple(t *rustType, raw any) (any, *typeMismatch) {
	items, isArray := raw.([]any)
	if (!isArray && raw != nil) || len(items) != len(t.Fields) {
		return nil, &typeMismatch{}
	}
	return decodeFields(t, func(i int) (any, *typeMismatch) { return c.decode(t.children[i], items[i]) })
}

// decodeFields builds a struct value of type t, and calls decodeField for each field's value.
func decodeFields(t *rustType, decodeField func(i int) (any, *typeMismatch)) (any, *typeMismatch) {
	out := &schema.Object{Keys: make([]any, len(t.Fields)), Values: make([]any, len(t.Fields))}
	for i, f := range t.Fields {
		v, mismatch := decodeField(i)
		if mismatch != nil {
			return nil, mismatch
		}
		out.Keys[i] = f.Name
		out.Values[i] = v
	}
	return out, nil
}

func (c codec) decodeFlat(t *rustType, raw any) (any, *typeMismatch) {
	items, _ := raw.([]any)
	v, mismatch := c.consumeFlat(t, &items)
	if len(items) > 0 {
		return nil, &typeMismatch{}
	}
	return v, mismatch
}

// consumeFlat decodes a value of type t from the scalars at the front of items, and removes them.
func (c codec) consumeFlat(t *rustType, items *[]any) (any, *typeMismatch) {
	if t.form == flatForm {
		return decodeFields(t, func(i int) (any, *typeMismatch) { return c.consumeFlat(t.children[i], items) })
	}
	if len(*items) == 0 {
		return nil, &typeMismatch{}
	}
	first := (*items)[0]
	*items = (*items)[1:]
	return c.decode(t, first)
}

// decodeVariant decodes an enum: either a variant's name, or an object that maps the name to its data.
func (c codec) decodeVariant(t *rustType, raw any) (any, *typeMismatch) {
	name, _ := raw.(string)
	object, _ := raw.(jsonObject)
	for i, variant := range t.Fields {
		if variant.Type == nil {
			if name == variant.Name {
				return name, nil
			}
			continue
		}
		if payload, ok := object[variant.Name]; ok && len(object) == 1 {
			v, mismatch := c.decode(t.children[i], payload)
			return &schema.Object{Keys: []any{variant.Name}, Values: []any{v}}, mismatch
		}
	}
	return nil, &typeMismatch{}
}

// decodeList decodes a list, an array or a set. It sorts a set, so that equal sets compare equal.
func (c codec) decodeList(t *rustType, raw any) (any, *typeMismatch) {
	items, isArray := raw.([]any)
	if !isArray || (t.Kind != schema.KindList && len(items) != t.Len) {
		return nil, &typeMismatch{}
	}
	out := make([]any, len(items))
	for i, item := range items {
		v, mismatch := c.decode(t.children[0], item)
		if mismatch != nil {
			return nil, mismatch
		}
		out[i] = v
	}
	if t.form == setForm {
		slices.SortFunc(out, schema.Compare)
	}
	return out, nil
}

func (c codec) decodeMap(t *rustType, raw any) (any, *typeMismatch) {
	object, isObject := raw.(jsonObject)
	if !isObject {
		return nil, &typeMismatch{}
	}
	out := &schema.Object{}
	for text, member := range object {
		key, mismatch := c.decodeKey(t.children[0], text)
		if mismatch != nil {
			return nil, mismatch
		}
		v, mismatch := c.decode(t.children[1], member)
		if mismatch != nil {
			return nil, mismatch
		}
		out.Keys = append(out.Keys, key)
		out.Values = append(out.Values, v)
	}
	return out.Sorted(), nil
}

// decodeKey decodes a map key. JSON keys are always strings, so it tries the text as a string,
// a number and a bool in turn.
func (c codec) decodeKey(t *rustType, text string) (key any, mismatch *typeMismatch) {
	for _, candidate := range []any{text, json.Number(text), text == "true"} {
		key, mismatch = c.decode(t, candidate)
		if mismatch == nil {
			break
		}
	}
	return key, mismatch
}

// decodeUntyped converts JSON to a value without the help of a type.
func decodeUntyped(raw any) any {
	switch raw := raw.(type) {
	case json.Number:
		if n, err := raw.Int64(); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(string(raw), 10, 64); err == nil {
			return n
		}
		f, _ := raw.Float64() // A number that is out of range becomes an infinity.
		return f
	case []any:
		out := make([]any, len(raw))
		for i, item := range raw {
			out[i] = decodeUntyped(item)
		}
		return out
	case jsonObject:
		out := &schema.Object{}
		for _, key := range slices.Sorted(maps.Keys(raw)) {
			out.Keys = append(out.Keys, key)
			out.Values = append(out.Values, decodeUntyped(raw[key]))
		}
		return out
	}
	return raw
}
