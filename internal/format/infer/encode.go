package infer

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Encode returns v as compact JSON, for a place with the given shape.
func (w *Writer) Encode(s *Shape, v any) (string, error) {
	if err := w.validate(s, v); err != nil {
		return "", err
	}
	switch v := v.(type) {
	case nil:
		if s.is(schema.KindEntity) {
			return w.EncodeEntity(s, 0)
		}
		return "null", nil
	case bool, int64, uint64:
		return fmt.Sprint(v), nil
	case float64:
		return w.encodeFloat(v, s != nil && s.writesPointZero)
	case string:
		if !utf8.ValidString(v) {
			return "", errors.New("JSON cannot hold text that is not UTF-8")
		}
		if w.isBigIntInFile(s, v) {
			return v, nil
		}
		return w.respell(jsondoc.Quote(v))
	case schema.Entity:
		return w.EncodeEntity(s, v)
	case []any:
		return w.encodeList(s, v)
	case *schema.Object:
		return w.encodeObject(s, v)
	}
	return "", fmt.Errorf("JSON cannot hold %s", schema.Brief(v))
}

func (w *Writer) encodeList(s *Shape, items []any) (string, error) {
	texts := make([]string, len(items))
	for i, item := range items {
		text, err := w.Encode(s.childShape(""), item)
		if err != nil {
			return "", schema.At(value.Step(int64(i)), err)
		}
		texts[i] = text
	}
	return jsondoc.EncodeArray(texts), nil
}

func (w *Writer) encodeObject(s *Shape, o *schema.Object) (string, error) {
	members := make([]jsondoc.Member, 0, len(o.Values))
	for i, v := range o.Values {
		key, err := keyText(o.Keys[i])
		if err != nil {
			return "", err
		}
		if s.omits(key, v) {
			continue
		}
		text, err := w.Encode(s.childShape(key), v)
		if err != nil {
			return "", schema.At(value.Step(key), err)
		}
		members = append(members, jsondoc.Member{Key: key, Text: text})
	}
	return jsondoc.EncodeObject(members), nil
}

// omits reports whether a field with the value v should be left out. It should if v is nil, and the
// file marks that field as absent by a missing key and never by null.
func (s *Shape) omits(key string, v any) bool {
	f := s.childShape(key)
	return v == nil && f != nil && f.sometimesMissing && f.Kinds&jsondoc.Null == 0
}

// keyText returns the key of a struct or map as a string that JSON can hold.
func keyText(key any) (string, error) {
	text, ok := key.(string)
	if !ok || !utf8.ValidString(text) {
		return "", fmt.Errorf("JSON cannot hold the key %s", schema.Brief(key))
	}
	return text, nil
}
