package sqldb

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// escapePrefix marks a stored string as escaped. A quoted Go string literal follows it.
const escapePrefix = "\uFFFD"

// escapeText returns s in a form that the database can store.
func (d *dialect) escapeText(s string) string {
	if !d.strictText {
		return s
	}
	if !utf8.ValidString(s) || strings.Contains(s, "\x00") || strings.HasPrefix(s, escapePrefix) {
		return escapePrefix + strconv.QuoteToASCII(s)
	}
	return s
}

// unescapeText is the inverse of escapeText.
func (d *dialect) unescapeText(s string) string {
	if literal, ok := strings.CutPrefix(s, escapePrefix); ok && d.strictText {
		if plain, err := strconv.Unquote(literal); err == nil {
			return plain
		}
	}
	return s
}

// encode converts a value of the column to a parameter for the SQL driver.
func (s *store) encode(col *sqlColumn, v any) any {
	if v != nil && col.kind == jsonKind {
		encoder := codec.Encoder{IDs: s.IDs(), Opaque: column.Describe}
		return string(encoder.Append(nil, col.typ, v))
	}
	switch v := v.(type) {
	case uint64:
		// A value is a uint64 only if it does not fit in an int64.
		return s.encodeBigUint(v)
	case float64:
		if math.IsNaN(v) {
			return s.nan
		}
	case string:
		return s.escapeText(v)
	case schema.Entity:
		return s.encodeEntity(v)
	}
	return v
}

// decode is the inverse of encode. Other programs can write to the database, so decode checks
// that the value fits the column's type.
func (s *store) decode(col *sqlColumn, raw any) (any, error) {
	if b, ok := raw.([]byte); ok {
		raw = string(b)
	}
	t := col.typ.Required()
	switch v := raw.(type) {
	case nil:
		if col.typ.Nilable() {
			return nil, nil
		}
	case bool:
		if col.kind == boolKind {
			return raw, nil
		}
	case int64:
		switch {
		case col.kind == boolKind && (v == 0 || v == 1):
			return v == 1, nil
		case col.kind == floatKind:
			return s.decode(col, float64(v))
		case col.kind == entityKind && v != 0:
			return s.decodeEntity(v)
		case fitsInteger(t, v):
			return raw, nil
		}
	case float64:
		if col.kind == floatKind {
			if t.Bits == 32 {
				return schema.Float32(float32(v)), nil
			}
			return raw, nil
		}
	case string:
		if value, ok, err := s.decodeText(col, v); ok {
			return value, err
		}
	}
	return nil, fmt.Errorf("want %s, got %s", col.typ, schema.Brief(raw))
}

// fitsInteger reports whether t is an integer type whose range includes v.
func fitsInteger(t *schema.Type, v int64) bool {
	switch t.Kind {
	case schema.KindInt:
		unusedBits := 64 - t.Bits
		return (v<<unusedBits)>>unusedBits == v
	case schema.KindUint:
		return v >= 0 && v>>t.Bits == 0
	}
	return false
}

// decodeText decodes a value that the driver returned as text. ok is false if the column cannot
// hold that text.
func (s *store) decodeText(col *sqlColumn, text string) (v any, ok bool, err error) {
	switch col.kind {
	case textKind:
		return s.unescapeText(text), true, nil
	case floatKind:
		return math.NaN(), text == "NaN", nil
	case uintKind:
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return nil, false, nil
		}
		if n <= math.MaxInt64 {
			return int64(n), true, nil
		}
		return n, true, nil
	case jsonKind:
		decoder := codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewBufferString(text)), IDs: s.IDs()}
		v, err = decoder.Read(col.typ)
		return v, true, err
	}
	return nil, false, nil
}
