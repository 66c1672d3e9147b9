// Package codec is the one JSON form of values, for files, the wire and the feed.
//
// With a type, a value is plain JSON wherever JSON can hold it exactly. Without
// one, or as an any, what JSON cannot tell apart is an object with a "$" key.
// docs/file-format.md has the table.
package codec

import (
	"bytes"
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

// maxExactInt is the largest integer that every JSON reader holds exactly.
const maxExactInt = 1 << 53

// Encoder appends values as JSON.
type Encoder struct {
	// IDs spells a [schema.Entity]. It may be nil if values hold only Refs.
	IDs backend.IDs
	// Plain leaves the tags off values that have no type, for output that is not read back.
	Plain bool
	// Opaque, if set, gives what has no schema a better text.
	Opaque func(schema.Opaque) schema.Opaque
}

// Append appends v, a value of type t. A nil t is any.
func (e Encoder) Append(dst []byte, t *schema.Type, v any) []byte {
	if t != nil {
		t = t.Required()
		if t.Kind == schema.KindAny {
			t = nil
		}
	}
	tagged := t == nil && !e.Plain
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(dst, v)
	case int64:
		return appendInt(dst, tagged, v)
	case uint64:
		return appendText(dst, tagged, "$int", strconv.FormatUint(v, 10))
	case float64:
		return appendFloat(dst, tagged, v)
	case string:
		return AppendString(dst, v)
	case schema.Entity:
		return appendText(dst, tagged, "$entity", e.IDs.Format(v))
	case schema.Ref:
		return appendRef(dst, tagged, v)
	case schema.Opaque:
		if e.Opaque != nil {
			v = e.Opaque(v)
		}
		return appendText(dst, tagged, "$opaque", v.Text)
	case []any:
		dst = append(dst, '[')
		for i, item := range v {
			dst = e.Append(appendComma(dst, i), elemType(t), item)
		}
		return append(dst, ']')
	case *schema.Object:
		return e.appendObject(dst, t, v)
	}
	return append(dst, "null"...)
}

func elemType(t *schema.Type) *schema.Type {
	if t == nil {
		return nil
	}
	return t.Elem
}

func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}

// AppendString appends s: as a JSON string, or as tagged base64 if it is not UTF-8.
func AppendString(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		return appendText(dst, true, "$bytes", base64.StdEncoding.EncodeToString([]byte(s)))
	}
	return appendQuoted(dst, s)
}

func appendQuoted(dst []byte, s string) []byte {
	start := len(dst)
	dst, _ = jsontext.AppendQuote(dst, s) // invalid bytes become U+FFFD
	return escapeControls(dst, start)
}

// Marshal returns the JSON of a struct, with its text escaped as that of a value is.
func Marshal(v any) ([]byte, error) {
	text, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return escapeControls(text, 0), err
}

// escapeControls escapes, from start on, the controls that JSON allows raw and terminals obey.
func escapeControls(text []byte, start int) []byte {
	isControl := func(r rune) bool { return r >= 0x7f && r <= 0x9f }
	if !bytes.ContainsFunc(text[start:], isControl) {
		return text
	}
	rest := string(text[start:])
	text = text[:start]
	for _, r := range rest {
		if isControl(r) {
			text = strconv.AppendInt(append(text, `\u00`...), int64(r), 16)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return text
}

func appendText(dst []byte, tagged bool, tag, text string) []byte {
	if !tagged {
		return appendQuoted(dst, text)
	}
	dst = append(appendQuoted(append(dst, '{'), tag), ':')
	return append(appendQuoted(dst, text), '}')
}

// AppendInt appends a value whose type is known.
func AppendInt(dst []byte, n int64) []byte { return appendInt(dst, false, n) }

// AppendFloat appends a value whose type is known.
func AppendFloat(dst []byte, f float64) []byte { return appendFloat(dst, false, f) }

func appendInt(dst []byte, tagged bool, n int64) []byte {
	if -maxExactInt <= n && n <= maxExactInt {
		return strconv.AppendInt(dst, n, 10)
	}
	return appendText(dst, tagged, "$int", strconv.FormatInt(n, 10))
}

func appendFloat(dst []byte, tagged bool, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return appendText(dst, tagged, "$float", "NaN")
	case math.IsInf(f, 1):
		return appendText(dst, tagged, "$float", "Infinity")
	case math.IsInf(f, -1):
		return appendText(dst, tagged, "$float", "-Infinity")
	case f == 0 && math.Signbit(f):
		return append(dst, "-0.0"...)
	}
	start := len(dst)
	dst = jsontext.AppendFloat(dst, f, 64)
	if tagged && !bytes.ContainsAny(dst[start:], ".e") {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendRef(dst []byte, tagged bool, r schema.Ref) []byte {
	dst = appendText(dst, tagged, "$entity", r.ID)
	if !tagged {
		return dst
	}
	dst = dst[:len(dst)-1]
	if r.Name != "" {
		dst = appendQuoted(append(dst, `,"name":`...), r.Name)
	}
	if r.Dead {
		dst = append(dst, `,"dead":true`...)
	}
	return append(dst, '}')
}

func (e Encoder) appendObject(dst []byte, t *schema.Type, o *schema.Object) []byte {
	tagged := t == nil && !e.Plain
	needsPairs := slices.ContainsFunc(o.Keys, func(key any) bool {
		name, ok := key.(string)
		return !ok || !utf8.ValidString(name) || (tagged && strings.HasPrefix(name, "$"))
	})
	switch {
	case needsPairs && tagged:
		return append(e.appendPairs(append(dst, `{"$map":`...), nil, nil, o), '}')
	case needsPairs && t == nil:
		return e.appendPairs(dst, nil, nil, o)
	case needsPairs || (t != nil && t.Kind == schema.KindMap && t.Key.Kind != schema.KindString && t.Key.Kind != schema.KindEnum):
		return e.appendPairs(dst, t.Key, t.Elem, o)
	}
	dst = append(dst, '{')
	for i, key := range o.Keys {
		member := elemType(t)
		if t != nil && t.Kind == schema.KindStruct {
			member = t.Fields[i].Type
		} else if t != nil && t.Kind == schema.KindEnum {
			at, _ := t.Field(key.(string))
			member = t.Fields[at].Type
		}
		dst = append(appendQuoted(appendComma(dst, i), key.(string)), ':')
		dst = e.Append(dst, member, o.Values[i])
	}
	return append(dst, '}')
}

func (e Encoder) appendPairs(dst []byte, key, member *schema.Type, o *schema.Object) []byte {
	dst = append(dst, '[')
	for i := range o.Keys {
		dst = e.Append(append(appendComma(dst, i), '['), key, o.Keys[i])
		dst = append(e.Append(append(dst, ','), member, o.Values[i]), ']')
	}
	return append(dst, ']')
}
