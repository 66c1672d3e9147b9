package codec

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/schema"
)

// readTagged reads an object that has no type. If the object has one of the [tags] as a key, it
// stands for another kind of value.
func (d *Decoder) readTagged() (any, error) {
	o := &schema.Object{}
	err := d.Members(func(name string) (err error) {
		var member any
		if name == "$map" {
			member, err = d.readPairs(nil, nil)
		} else {
			member, err = d.Read(nil)
		}
		o.Keys = append(o.Keys, name)
		o.Values = append(o.Values, member)
		return err
	})
	if err != nil {
		return nil, err
	}

	at := slices.IndexFunc(o.Keys, func(key any) bool { return slices.Contains(tags, key.(string)) })
	if at < 0 {
		return o, nil
	}
	return d.untag(o, o.Keys[at].(string), o.Values[at])
}

// untag returns the value that the object o stands for. The payload is o's member under tag.
func (d *Decoder) untag(o *schema.Object, tag string, payload any) (any, error) {
	text, isText := payload.(string)
	switch {
	case tag == "$entity" && isText:
		name, _ := o.Get("name").(string)
		return d.resolveEntity(schema.Ref{ID: text, Name: name, Dead: o.Get("dead") == true})
	case len(o.Keys) > 1:
		return nil, fmt.Errorf("%q must be the only key of its object", tag)
	case tag == "$map":
		return payload, nil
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

// tags are the object keys that mark a value that plain JSON cannot express.
var tags = []string{"$int", "$float", "$bytes", "$entity", "$opaque", "$map"}
