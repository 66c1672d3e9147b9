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

// escaped starts a string that is stored as a Go literal.
const escaped = "\uFFFD"

func (d *dialect) text(s string) string {
	if d.cleanText && (!utf8.ValidString(s) || strings.Contains(s, "\x00") || strings.HasPrefix(s, escaped)) {
		return escaped + strconv.QuoteToASCII(s)
	}
	return s
}

func (d *dialect) untext(s string) string {
	if literal, ok := strings.CutPrefix(s, escaped); ok && d.cleanText {
		if plain, err := strconv.Unquote(literal); err == nil {
			return plain
		}
	}
	return s
}

// encode returns v as the driver takes it for column f.
func (s *store) encode(f *field, v any) any {
	if v != nil && f.kind == jsonKind {
		return string(codec.Encoder{IDs: s.IDs(), Opaque: column.Describe}.Append(nil, f.typ, v))
	}
	switch v := v.(type) {
	case uint64:
		return s.bigUint(v)
	case float64:
		if math.IsNaN(v) {
			return s.nan
		}
	case string:
		return s.text(v)
	case schema.Entity:
		return s.storedHandle(v)
	}
	return v
}

// decode is the inverse of encode. It refuses what another program has put there that f cannot hold.
func (s *store) decode(f *field, raw any) (any, error) {
	if b, ok := raw.([]byte); ok {
		raw = string(b)
	}
	t := f.typ.Required()
	switch v := raw.(type) {
	case nil:
		if f.typ.Nilable() {
			return nil, nil
		}
	case bool:
		if f.kind == boolKind {
			return raw, nil
		}
	case int64:
		switch {
		case f.kind == boolKind && (v == 0 || v == 1):
			return v == 1, nil
		case f.kind == floatKind:
			return s.decode(f, float64(v))
		case f.kind == entityKind && v != 0:
			return s.handle(v)
		case t.Kind == schema.KindInt && v<<(64-t.Bits)>>(64-t.Bits) == v, t.Kind == schema.KindUint && v >= 0 && v>>t.Bits == 0:
			return raw, nil
		}
	case float64:
		if f.kind == floatKind && t.Bits == 32 {
			return schema.Float32(float32(v)), nil
		} else if f.kind == floatKind {
			return raw, nil
		}
	case string:
		if value, ok, err := s.decodeText(f, v); ok {
			return value, err
		}
	}
	return nil, fmt.Errorf("want %s, got %s", f.typ, schema.Brief(raw))
}

func (s *store) decodeText(f *field, text string) (v any, ok bool, err error) {
	switch f.kind {
	case textKind:
		return s.untext(text), true, nil
	case floatKind:
		return math.NaN(), text == "NaN", nil
	case uintKind:
		n, err := strconv.ParseUint(text, 10, 64)
		if n <= math.MaxInt64 {
			return int64(n), err == nil, nil
		}
		return n, err == nil, nil
	case jsonKind:
		d := codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewBufferString(text)), IDs: s.IDs()}
		v, err = d.Read(f.typ)
		return v, true, err
	}
	return nil, false, nil
}
