package codec

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Value wraps an untyped value, so that it can be a field of a struct that is marshalled as JSON.
// Entities inside it are [schema.Ref] values.
type Value struct{ V any }

// IsZero reports whether v is nil, for omitzero.
func (v Value) IsZero() bool { return v.V == nil }

// MarshalJSONTo implements json.MarshalerTo.
func (v Value) MarshalJSONTo(enc *jsontext.Encoder) error {
	return enc.WriteValue(Encoder{}.Append(nil, nil, v.V))
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (v *Value) UnmarshalJSONFrom(dec *jsontext.Decoder) (err error) {
	v.V, err = (&Decoder{Decoder: dec}).Read(nil)
	return err
}

// Export wraps v for marshalling. It replaces each entity with a [schema.Ref] that holds only the id.
func Export(ids backend.IDs, v any) Value {
	return Value{value.Map(v, func(leaf any) any {
		if e, ok := leaf.(schema.Entity); ok {
			return schema.Ref{ID: ids.Format(e)}
		}
		return leaf
	})}
}

// Import is the inverse of [Export]. If ids is nil, it leaves each [schema.Ref] as it is.
func (v Value) Import(ids backend.IDs) (out any, err error) {
	out = value.Map(v.V, func(leaf any) any {
		if r, ok := leaf.(schema.Ref); ok && ids != nil && err == nil {
			leaf, err = ParseID(ids, r.ID)
		}
		return leaf
	})
	return out, err
}
