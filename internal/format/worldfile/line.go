package worldfile

import (
	"bytes"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// componentCodec is how one component is laid out in an entity's line: its key, each
// field after the text that leads up to it, and the text that closes it. Going
// by that, plain numbers, booleans and strings are written and read in place, with
// no value made of them.
type componentCodec struct {
	table  *journal.Table
	key    []byte
	fields []fieldCodec
	suffix string
}

type fieldCodec struct {
	prefix []byte
	index  int // or [column.Whole]
	typ    *schema.Type
}

func newComponentCodec(t *journal.Table) *componentCodec {
	f := &componentCodec{table: t, key: append(codec.AppendString(nil, t.Name), ':')}
	if t.Type.Kind != schema.KindStruct {
		f.fields = []fieldCodec{{nil, column.Whole, t.Type}}
		return f
	}
	lead := "{"
	for i, field := range t.Type.Fields {
		f.fields = append(f.fields, fieldCodec{append(codec.AppendString([]byte(lead), field.Name), ':'), i, field.Type})
		lead = ","
	}
	f.suffix = "}"
	if t.IsTag() {
		f.suffix = "{}"
	}
	return f
}

// append appends the component in slot, with its key.
func (f *componentCodec) append(dst []byte, enc codec.Encoder, page *column.Page, slot int) []byte {
	dst = append(dst, f.key...)
	for i := range f.fields {
		field := &f.fields[i]
		dst = append(dst, field.prefix...)
		switch v, kind := page.Cell(slot, field.index), field.typ.Kind; {
		case kind == schema.KindFloat && v.Kind() == reflect.Float64:
			dst = codec.AppendFloat(dst, v.Float())
		case kind == schema.KindInt && v.CanInt():
			dst = codec.AppendInt(dst, v.Int())
		case kind == schema.KindBool && v.Kind() == reflect.Bool:
			dst = strconv.AppendBool(dst, v.Bool())
		case (kind == schema.KindString || kind == schema.KindEnum) && v.Kind() == reflect.String:
			dst = codec.AppendString(dst, v.String())
		default:
			dst = enc.Append(dst, field.typ, page.Get(slot, field.index))
		}
	}
	return append(dst, f.suffix...)
}

// readScalar stores the plain value that text starts with in v, and returns its length, or 0 if there is none.
func readScalar(text []byte, t *schema.Type, v reflect.Value) int {
	switch kind := t.Kind; {
	case kind == schema.KindFloat && v.Kind() == reflect.Float64:
		if f, n := readFloat(text); n > 0 {
			v.SetFloat(f)
			return n
		}
	case kind == schema.KindInt && v.CanInt():
		n := numberLength(text)
		if i, err := strconv.ParseInt(string(text[:n]), 10, 64); err == nil && !v.OverflowInt(i) {
			v.SetInt(i)
			return n
		}
	case kind == schema.KindBool && v.Kind() == reflect.Bool:
		for _, word := range []string{"false", "true"} {
			if bytes.HasPrefix(text, []byte(word)) {
				v.SetBool(word == "true")
				return len(word)
			}
		}
	case kind == schema.KindString && v.Kind() == reflect.String:
		if s, ok := unescapedString(text); ok {
			v.SetString(string(s))
			return len(s) + 2
		}
	case kind == schema.KindEnum && v.Kind() == reflect.String:
		s, ok := unescapedString(text)
		for i := 0; ok && i < len(t.Fields); i++ {
			if t.Fields[i].Name == string(s) {
				v.SetString(t.Fields[i].Name)
				return len(s) + 2
			}
		}
	}
	return 0
}

// unescapedString returns the inside of the JSON string that text starts with, if it has no escapes.
func unescapedString(text []byte) ([]byte, bool) {
	if len(text) == 0 || text[0] != '"' {
		return nil, false
	}
	for i, c := range text[1:] {
		if c == '"' {
			return text[1 : i+1], utf8.Valid(text[1 : i+1])
		} else if c == '\\' || c < ' ' {
			break
		}
	}
	return nil, false
}
