package codec

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Type is the JSON form of a [schema.Type]. A simple type is written as a name, such as "int32",
// and any other type as an object.
type Type typeObject

// typeObject is the object form of a [Type]. It lacks Type's methods, so it is marshalled field by
// field.
type typeObject struct {
	Kind   string  `json:"kind"`
	Min    Value   `json:"min,omitzero"`
	Max    Value   `json:"max,omitzero"`
	Key    *Type   `json:"key,omitzero"`
	Elem   *Type   `json:"of,omitzero"`
	Len    int     `json:"length,omitzero"`
	Fields []Field `json:"fields,omitzero"`
	Name   string  `json:"name,omitzero"`
}

// Field is the JSON form of a [schema.Field].
type Field struct {
	Name     string `json:"name"`
	Type     *Type  `json:"type,omitzero"`
	Default  Value  `json:"default,omitzero"`
	ReadOnly bool   `json:"readOnly,omitzero"`
}

// typesByName maps a name such as "int32" to a type that has only its kind and width set.
var typesByName = func() map[string]schema.Type {
	all := map[string]schema.Type{}
	for k := schema.KindAny; k <= schema.KindOpaque; k++ {
		widths := []int{0}
		switch k {
		case schema.KindInt, schema.KindUint:
			widths = []int{8, 16, 32, 64}
		case schema.KindFloat:
			widths = []int{32, 64}
		}
		for _, bits := range widths {
			t := schema.Type{Kind: k, Bits: bits}
			all[kindName(&t)] = t
		}
	}
	return all
}()

// kindName returns the name of t's kind, with the width if t is a number.
func kindName(t *schema.Type) string {
	if t.Bits == 0 {
		return t.Kind.String()
	}
	return (&schema.Type{Kind: t.Kind, Bits: t.Bits}).String()
}

// ExportType returns the JSON form of t, which may be nil.
func ExportType(ids backend.IDs, t *schema.Type) *Type {
	if t == nil {
		return nil
	}
	out := &Type{
		Kind: kindName(t),
		Min:  Value{t.Min},
		Max:  Value{t.Max},
		Key:  ExportType(ids, t.Key),
		Elem: ExportType(ids, t.Elem),
		Len:  t.Len,
		Name: t.Name,
	}
	for _, f := range t.Fields {
		out.Fields = append(out.Fields, Field{
			Name:     f.Name,
			Type:     ExportType(ids, f.Type),
			Default:  Export(ids, f.Default),
			ReadOnly: f.ReadOnly,
		})
	}
	return out
}

// Import is the inverse of [ExportType]. The caller must validate the result.
func (t *Type) Import(ids backend.IDs) (*schema.Type, error) {
	if t == nil {
		return nil, nil
	}
	out := typesByName[t.Kind]
	out.Len = t.Len
	out.Name = t.Name

	var minErr, maxErr, keyErr, elemErr error
	if out.Bits > 0 {
		// The bounds are coerced because another program may have rewritten 1.0 as 1.
		bound := &schema.Type{Kind: schema.KindOptional, Elem: &schema.Type{Kind: out.Kind, Bits: out.Bits}}
		out.Min, minErr = bound.Coerce(t.Min.V)
		out.Max, maxErr = bound.Coerce(t.Max.V)
	}
	out.Key, keyErr = t.Key.Import(ids)
	out.Elem, elemErr = t.Elem.Import(ids)
	if err := errors.Join(minErr, maxErr, keyErr, elemErr); err != nil {
		return nil, err
	}

	for _, f := range t.Fields {
		field, err := f.Import(ids)
		if err != nil {
			return nil, err
		}
		out.Fields = append(out.Fields, field)
	}
	return &out, nil
}

// irrelevantKey returns a JSON key that t has set but that means nothing for the given kind. It
// returns "" if there is none.
func (t *Type) irrelevantKey(kind schema.Type) string {
	is := func(kinds ...schema.Kind) bool { return slices.Contains(kinds, kind.Kind) }
	switch {
	case t.Min.V != nil && kind.Bits == 0:
		return "min"
	case t.Max.V != nil && kind.Bits == 0:
		return "max"
	case t.Key != nil && !is(schema.KindMap):
		return "key"
	case t.Elem != nil && !is(schema.KindList, schema.KindArray, schema.KindMap, schema.KindOptional):
		return "of"
	case t.Len != 0 && !is(schema.KindArray):
		return "length"
	case t.Fields != nil && !is(schema.KindStruct, schema.KindEnum):
		return "fields"
	case t.Name != "" && !is(schema.KindOpaque, schema.KindInt):
		return "name"
	}
	return ""
}

// Import converts f to a [schema.Field], and coerces the default to the field's type.
func (f Field) Import(ids backend.IDs) (out schema.Field, err error) {
	out = schema.Field{Name: f.Name, ReadOnly: f.ReadOnly}
	if out.Type, err = f.Type.Import(ids); err != nil || f.Default.V == nil {
		return out, err
	}
	if err = out.Check(); err != nil { // Coerce needs a valid type.
		return out, err
	}
	if out.Default, err = f.Default.Import(ids); err == nil {
		out.Default, err = out.Type.Coerce(out.Default)
	}
	return out, schema.At(f.Name, err)
}

// MarshalJSONTo implements json.MarshalerTo.
func (t *Type) MarshalJSONTo(enc *jsontext.Encoder) error {
	if t.Min.IsZero() && t.Max.IsZero() && t.Elem == nil && t.Fields == nil && t.Name == "" {
		return enc.WriteToken(jsontext.String(t.Kind))
	}
	return json.MarshalEncode(enc, (*typeObject)(t))
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Type) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.StackDepth() > 2*value.MaxDepth {
		return value.ErrTooLarge
	}
	var into any = (*typeObject)(t)
	kind := dec.PeekKind()
	start := dec.InputOffset()
	if kind == '"' {
		into = &t.Kind
	} else if kind != '{' {
		return At(start, errors.New(`a type is a name such as "int", or an object with a "kind"`))
	}
	if err := json.UnmarshalDecode(dec, into); err != nil {
		return err
	}

	known, ok := typesByName[t.Kind]
	switch key := t.irrelevantKey(known); {
	case t.Kind == "":
		return At(start, errors.New(`this type has no "kind"`))
	case !ok:
		return At(start, unknownKind(t.Kind))
	case key != "":
		return At(start, fmt.Errorf("the type %s has no %q", t.Kind, key))
	}
	return nil
}

// unknownKind returns the error for an unknown type name. It suggests only names of the file
// format, because the command language spells types differently.
func unknownKind(name string) error {
	if near, ok := names.Nearest(name, slices.Sorted(maps.Keys(typesByName))); ok {
		return fmt.Errorf("unknown type %q; did you mean %q?", name, near)
	}
	return fmt.Errorf("unknown type %q", name)
}
