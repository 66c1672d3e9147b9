// Package codec converts values and types to and from JSON. World files, the remote protocol and
// the change feed all use this one encoding.
//
// A value whose type is known is plain JSON wherever JSON can hold it exactly. A value with no
// type, or of type any, is tagged where plain JSON would be ambiguous: it becomes an object with a
// key such as "$int". docs/file-format.md has the full table.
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
	// IDs formats each [schema.Entity]. It may be nil if all entities are [schema.Ref] values.
	IDs backend.IDs
	// Plain turns off the tags on untyped values. It suits output that is never read back.
	Plain bool
	// Opaque, if set, may replace each opaque value with one that has a more useful text.
	Opaque func(schema.Opaque) schema.Opaque
}

// Append appends the JSON of v, a value of type t, to dst. A nil t means the type any.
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

// elemType returns the element type of t, or nil if t is nil.
func elemType(t *schema.Type) *schema.Type {
	if t == nil {
		return nil
	}
	return t.Elem
}

// appendComma appends the comma that goes before item i of an array or object.
func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}

// AppendString appends s as a JSON string or, if s is not valid UTF-8, as tagged base64.
func AppendString(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		return appendText(dst, true, "$bytes", base64.StdEncoding.EncodeToString([]byte(s)))
	}
	return appendQuoted(dst, s)
}

func appendQuoted(dst []byte, s string) []byte {
	start := len(dst)
	dst, _ = jsontext.AppendQuote(dst, s) // Invalid bytes become U+FFFD.
	return escapeControls(dst, start)
}

// Marshal returns the JSON of a Go value. It escapes control characters as [Encoder] does.
func Marshal(v any) ([]byte, error) {
	text, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return escapeControls(text, 0), err
}

// escapeControls escapes DEL and the C1 control characters in text[start:]. JSON allows them
// unescaped, but a terminal would act on them.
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

// appendText appends text as a JSON string or, if tagged is set, as the object {tag: text}.
func appendText(dst []byte, tagged bool, tag, text string) []byte {
	if !tagged {
		return appendQuoted(dst, text)
	}
	dst = append(appendQuoted(append(dst, '{'), tag), ':')
	return append(appendQuoted(dst, text), '}')
}

// AppendInt appends n without a tag, for a place that is known to hold integers.
func AppendInt(dst []byte, n int64) []byte { return appendInt(dst, false, n) }

// AppendFloat appends f without a tag, for a place that is known to hold floats.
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

// appendRef appends an entity's id. The tagged form also has its name and says whether it is dead.
func appendRef(dst []byte, tagged bool, r schema.Ref) []byte {
	dst = appendText(dst, tagged, "$entity", r.ID)
	if !tagged {
		return dst
	}
	dst = dst[:len(dst)-1] // Reopen the object.
	if r.Name != "" {
		dst = appendQuoted(append(dst, `,"name":`...), r.Name)
	}
	if r.Dead {
		dst = append(dst, `,"dead":true`...)
	}
	return append(dst, '}')
}

// appendObject appends a struct, a map or an enum variant. If the keys cannot be those of a JSON
// object, it appends an array of [key, value] pairs.
func (e Encoder) appendObject(dst []byte, t *schema.Type, o *schema.Object) []byte {
	tagged := t == nil && !e.Plain
	needsPairs := slices.ContainsFunc(o.Keys, func(key any) bool {
		name, ok := key.(string)
		return !ok || !utf8.ValidString(name) || (tagged && strings.HasPrefix(name, "$"))
	})
	isMap := t != nil && t.Kind == schema.KindMap
	hasNonTextKeys := isMap && t.Key.Kind != schema.KindString && t.Key.Kind != schema.KindEnum
	switch {
	case needsPairs && tagged:
		dst = append(dst, `{"$map":`...)
		dst = e.appendPairs(dst, nil, nil, o)
		return append(dst, '}')
	case needsPairs && t == nil:
		return e.appendPairs(dst, nil, nil, o)
	case needsPairs || hasNonTextKeys:
		return e.appendPairs(dst, t.Key, t.Elem, o)
	}

	dst = append(dst, '{')
	for i, key := range o.Keys {
		memberType := elemType(t)
		if t != nil && t.Kind == schema.KindStruct {
			memberType = t.Fields[i].Type
		} else if t != nil && t.Kind == schema.KindEnum {
			variant, _ := t.Field(key.(string))
			memberType = t.Fields[variant].Type
		}
		dst = appendComma(dst, i)
		dst = appendQuoted(dst, key.(string))
		dst = append(dst, ':')
		dst = e.Append(dst, memberType, o.Values[i])
	}
	return append(dst, '}')
}

// appendPairs appends o as an array of [key, value] pairs.
func (e Encoder) appendPairs(dst []byte, keyType, valueType *schema.Type, o *schema.Object) []byte {
	dst = append(dst, '[')
	for i := range o.Keys {
		dst = appendComma(dst, i)
		dst = append(dst, '[')
		dst = e.Append(dst, keyType, o.Keys[i])
		dst = append(dst, ',')
		dst = e.Append(dst, valueType, o.Values[i])
		dst = append(dst, ']')
	}
	return append(dst, ']')
}
