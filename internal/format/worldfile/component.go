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

// componentCodec describes the exact text of one component in an entity's line: the key, each field
// after its prefix, and a suffix. With it, numbers, booleans and strings move directly between the
// text and a page, without being boxed in an interface.
type componentCodec struct {
	table  *journal.Table
	key    []byte // the quoted name and a colon
	fields []fieldCodec
	suffix string // the text after the last field
}

// fieldCodec describes one field of a struct component, or the whole of any other component.
type fieldCodec struct {
	prefix []byte // the text before the value, such as `{"x":`
	index  int    // the index of the field, or [column.Whole]
	typ    *schema.Type
}

func newComponentCodec(t *journal.Table) *componentCodec {
	c := &componentCodec{table: t, key: append(codec.AppendString(nil, t.Name), ':')}
	if t.Type.Kind != schema.KindStruct {
		c.fields = []fieldCodec{{index: column.Whole, typ: t.Type}}
		return c
	}

	separator := "{"
	for i, field := range t.Type.Fields {
		prefix := append(codec.AppendString([]byte(separator), field.Name), ':')
		c.fields = append(c.fields, fieldCodec{prefix: prefix, index: i, typ: field.Type})
		separator = ","
	}
	c.suffix = "}"
	if t.IsTag() {
		c.suffix = "{}"
	}
	return c
}

// append appends the key and the value of the component in a slot of page.
func (c *componentCodec) append(dst []byte, enc codec.Encoder, page *column.Page, slot int) []byte {
	dst = append(dst, c.key...)
	for i := range c.fields {
		field := &c.fields[i]
		dst = append(dst, field.prefix...)
		v := page.Cell(slot, field.index)
		switch kind := field.typ.Kind; {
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
	return append(dst, c.suffix...)
}

// readScalar parses the scalar of type t at the start of text into v, and returns its length. It
// returns 0 if the value needs the general decoder.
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

// unescapedString returns the content of the JSON string at the start of text. It returns false if
// the string is invalid or has escapes.
func unescapedString(text []byte) ([]byte, bool) {
	if len(text) == 0 || text[0] != '"' {
		return nil, false
	}
	for i, c := range text[1:] {
		if c == '"' {
			return text[1 : i+1], utf8.Valid(text[1 : i+1])
		}
		if c == '\\' || c < ' ' {
			break
		}
	}
	return nil, false
}
