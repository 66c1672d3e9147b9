package codec

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/schema"
)

// readTagged reads an object that has no type, which a "$" key makes some other value.
func (d *Decoder) readTagged() (any, error) {
	o := &schema.Object{}
	err := d.Members(func(name string) (err error) {
		var member any
		if name == "$map" {
			member, err = d.readPairs(nil, nil)
		} else {
			member, err = d.Read(nil)
		}
		o.Keys, o.Values = append(o.Keys, name), append(o.Values, member)
		return err
	})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(o.Keys, func(key any) bool { return slices.Contains(tags, key.(string)) })
	if at < 0 {
		return o, nil
	}
	tag := o.Keys[at].(string)
	text, isText := o.Values[at].(string)
	switch {
	case tag == "$entity" && isText:
		name, _ := o.Get("name").(string)
		return d.resolveEntity(schema.Ref{ID: text, Name: name, Dead: o.Get("dead") == true})
	case len(o.Keys) > 1:
		return nil, fmt.Errorf("%q must be the only key of its object", tag)
	case tag == "$map":
		return o.Values[at], nil
	case !isText:
		return nil, fmt.Errorf("%q must hold a string", tag)
	case tag == "$int":
		return parseInteger(text)
	case tag == "$float":
		return parseSpecialFloat(text)
	case tag == "$bytes":
		raw, err := base64.StdEncoding.DecodeString(text)
		return string(raw), err
	}
	return schema.Opaque{Text: text}, nil
}

var tags = []string{"$int", "$float", "$bytes", "$entity", "$opaque", "$map"}

// Value is a value with no type, as a member of a struct that is marshalled.
// Its entities are Refs.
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
