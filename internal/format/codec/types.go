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

// Type is the JSON form of a [schema.Type]: a name such as "int32" where that
// says it all, and otherwise an object.
type Type typeObject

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

// typesByName maps the name of each kind and width to a type with only those set.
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

func kindName(t *schema.Type) string {
	if t.Bits == 0 {
		return t.Kind.String()
	}
	return (&schema.Type{Kind: t.Kind, Bits: t.Bits}).String()
}

// Export returns v with its entities as Refs that hold only an id.
func Export(ids backend.IDs, v any) Value {
	return Value{value.Map(v, func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok {
			return schema.Ref{ID: ids.Format(e)}
		}
		return leaf
	})}
}

// Import is the inverse of [Export]. With no ids, it leaves Refs as they are.
func (v Value) Import(ids backend.IDs) (out any, err error) {
	out = value.Map(v.V, func(leaf any) any {
		if r, ok := leaf.(schema.Ref); ok && ids != nil && err == nil {
			leaf, err = ParseID(ids, r.ID)
		}
		return leaf
	})
	return out, err
}

// ExportType returns the JSON form of t, which may be nil.
func ExportType(ids backend.IDs, t *schema.Type) *Type {
	if t == nil {
		return nil
	}
	out := &Type{
		Kind: kindName(t), Min: Value{t.Min}, Max: Value{t.Max},
		Key: ExportType(ids, t.Key), Elem: ExportType(ids, t.Elem), Len: t.Len, Name: t.Name,
	}
	for _, f := range t.Fields {
		out.Fields = append(out.Fields, Field{f.Name, ExportType(ids, f.Type), Export(ids, f.Default), f.ReadOnly})
	}
	return out
}

// Import is the inverse of [ExportType]. The result has yet to be checked.
func (t *Type) Import(ids backend.IDs) (*schema.Type, error) {
	if t == nil {
		return nil, nil
	}
	out := typesByName[t.Kind]
	out.Len, out.Name = t.Len, t.Name
	var errs [4]error
	if out.Bits > 0 {
		// A bound may have lost its ".0" in another program's hands.
		bound := (&schema.Type{Kind: schema.KindOptional, Elem: &schema.Type{Kind: out.Kind, Bits: out.Bits}}).Coerce
		out.Min, errs[0] = bound(t.Min.V)
		out.Max, errs[1] = bound(t.Max.V)
	}
	out.Key, errs[2] = t.Key.Import(ids)
	out.Elem, errs[3] = t.Elem.Import(ids)
	if err := errors.Join(errs[:]...); err != nil {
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

// irrelevantKey returns a key of t that means nothing for its kind, or "".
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

// Import returns f as a field, with its default in the form of its type.
func (f Field) Import(ids backend.IDs) (out schema.Field, err error) {
	out = schema.Field{Name: f.Name, ReadOnly: f.ReadOnly}
	if out.Type, err = f.Type.Import(ids); err != nil || f.Default.V == nil {
		return out, err
	}
	if err = out.Check(); err != nil { // Coerce needs a sound type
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
	kind, start := dec.PeekKind(), dec.InputOffset()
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

// unknownKind gives no advice from the command language, whose types are spelled otherwise.
func unknownKind(name string) error {
	if near, ok := names.Nearest(name, slices.Sorted(maps.Keys(typesByName))); ok {
		return fmt.Errorf("unknown type %q; did you mean %q?", name, near)
	}
	return fmt.Errorf("unknown type %q", name)
}
