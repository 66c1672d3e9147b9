package bevy

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/schema"
)

// unreadable is the value of a component that Bevy cannot serialise.
var unreadable = schema.Opaque{Text: "unreadable"}

// misfit is JSON that is not what the registry says.
type misfit struct {
	// path is the innermost type around it that has a serde form, or else the innermost type.
	path string
	own  bool
}

func (m *misfit) Error() string {
	return fmt.Sprintf("Bevy writes a %s otherwise than its schema says", m.path)
}

// codec converts between Bevy's JSON, decoded with exact numbers, and values.
type codec struct{ ids *external.Registry }

func (c codec) decode(sh *shape, raw any) (any, *misfit) {
	v, bad := c.decodeForm(sh, raw)
	if bad != nil && ((bad.path == "" && sh.form > entityForm) || (sh.own && !bad.own)) {
		bad.path, bad.own = sh.path, sh.own
	}
	return v, bad
}

func (c codec) decodeForm(sh *shape, raw any) (any, *misfit) {
	items, isArray := raw.([]any)
	object, isObject := raw.(members)
	switch sh.form {
	case scalarForm, charForm:
		return decodeScalar(sh.Type, raw)
	case entityForm:
		if id, ok := entityOf(raw); ok && id == placeholder {
			return nil, nil
		} else if ok {
			return c.ids.Handle(flip(id)), nil
		}
	case structForm, unitForm:
		if (isObject || (raw == nil && sh.form == unitForm)) && len(object) == len(sh.Fields) {
			return c.decodeFields(sh, func(i int) (any, *misfit) {
				if member, ok := object[sh.Fields[i].Name]; ok {
					return c.decode(sh.parts[i], member)
				}
				return nil, &misfit{}
			})
		}
	case tupleForm:
		if len(items) == len(sh.Fields) && (isArray || raw == nil) {
			return c.decodeFields(sh, func(i int) (any, *misfit) { return c.decode(sh.parts[i], items[i]) })
		}
	case flatForm:
		v, bad := c.decodeFlat(sh, &items)
		if len(items) == 0 {
			return v, bad
		}
	case enumForm:
		return c.decodeVariant(sh, raw)
	case optionForm:
		if raw == nil {
			return nil, nil
		}
		return c.decode(sh.parts[0], raw)
	case listForm, setForm:
		if isArray && (sh.Kind == schema.KindList || len(items) == sh.Len) {
			return c.decodeItems(sh, items)
		}
	case mapForm:
		if isObject {
			return c.decodeMap(sh, object)
		}
	case looseForm:
		return c.decode(sh.parts[0], raw)
	case freeForm:
		return decodeFree(raw), nil
	case sealedForm:
		return unreadable, nil
	}
	return nil, &misfit{}
}

func numberText(raw any) string {
	n, _ := raw.(json.Number)
	return string(n)
}

func entityOf(raw any) (uint64, bool) {
	id, err := strconv.ParseUint(numberText(raw), 10, 64)
	return id, err == nil
}

func decodeScalar(t *schema.Type, raw any) (any, *misfit) {
	if t.Kind != schema.KindFloat {
		if v, err := t.Coerce(decodeFree(raw)); err == nil {
			return v, nil
		}
		return nil, &misfit{}
	}
	switch f, err := strconv.ParseFloat(numberText(raw), 64); {
	case raw == nil: // or an infinity
		return math.NaN(), nil
	case err != nil:
		return nil, &misfit{}
	case t.Bits == 32:
		return schema.Float32(float32(f)), nil
	default:
		return f, nil
	}
}

func (codec) decodeFields(sh *shape, field func(i int) (any, *misfit)) (_ any, bad *misfit) {
	out := &schema.Object{Keys: make([]any, len(sh.Fields)), Values: make([]any, len(sh.Fields))}
	for i := 0; i < len(sh.Fields) && bad == nil; i++ {
		out.Keys[i] = sh.Fields[i].Name
		out.Values[i], bad = field(i)
	}
	return out, bad
}

// decodeFlat takes the scalars of sh from the front of items.
func (c codec) decodeFlat(sh *shape, items *[]any) (any, *misfit) {
	if sh.form == flatForm {
		return c.decodeFields(sh, func(i int) (any, *misfit) { return c.decodeFlat(sh.parts[i], items) })
	} else if len(*items) == 0 {
		return nil, &misfit{}
	}
	first := (*items)[0]
	*items = (*items)[1:]
	return c.decode(sh, first)
}

func (c codec) decodeVariant(sh *shape, raw any) (any, *misfit) {
	object, _ := raw.(members)
	for i, f := range sh.Fields {
		if name, _ := raw.(string); name == f.Name && f.Type == nil {
			return name, nil
		} else if data, ok := object[f.Name]; ok && len(object) == 1 && f.Type != nil {
			v, bad := c.decode(sh.parts[i], data)
			return &schema.Object{Keys: []any{f.Name}, Values: []any{v}}, bad
		}
	}
	return nil, &misfit{}
}

func (c codec) decodeItems(sh *shape, items []any) (_ any, bad *misfit) {
	out := make([]any, len(items))
	for i := 0; i < len(items) && bad == nil; i++ {
		out[i], bad = c.decode(sh.parts[0], items[i])
	}
	if sh.form == setForm && bad == nil {
		slices.SortFunc(out, schema.Compare)
	}
	return out, bad
}

func (c codec) decodeMap(sh *shape, object members) (any, *misfit) {
	out := &schema.Object{}
	for text, member := range object {
		var key any
		var bad *misfit
		for _, reading := range []any{text, json.Number(text), text == "true"} { // JSON's keys are strings
			key, bad = c.decode(sh.parts[0], reading)
			if bad == nil {
				break
			}
		}
		if bad != nil {
			return nil, bad
		}
		v, bad := c.decode(sh.parts[1], member)
		if bad != nil {
			return nil, bad
		}
		out.Keys, out.Values = append(out.Keys, key), append(out.Values, v)
	}
	return out.Sorted(), nil
}

func decodeFree(raw any) any {
	switch raw := raw.(type) {
	case json.Number:
		if n, err := raw.Int64(); err == nil {
			return n
		} else if n, err := strconv.ParseUint(string(raw), 10, 64); err == nil {
			return n
		}
		f, _ := raw.Float64() // out of range, it is an infinity
		return f
	case []any:
		out := make([]any, len(raw))
		for i, item := range raw {
			out[i] = decodeFree(item)
		}
		return out
	case members:
		out := &schema.Object{}
		for _, key := range slices.Sorted(maps.Keys(raw)) {
			out.Keys, out.Values = append(out.Keys, key), append(out.Values, decodeFree(raw[key]))
		}
		return out
	}
	return raw
}
