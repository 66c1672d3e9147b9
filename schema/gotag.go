package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
)

// emptyInterface is the Name of the opaque type for Go's any. The tag option "any" applies only to
// that type.
const emptyInterface = "interface {}"

var tagOptions = []string{"min", "max", "default", "enum", "any", "readonly", "shared"}

// splitUnquoted splits text at each separator that is not between single quotes.
func splitUnquoted(text string, separator rune) (parts []string) {
	start := 0
	quoted := false
	for i, r := range text {
		if r == '\'' {
			quoted = !quoted
		}
		if r == separator && !quoted {
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

// unquote removes the single quotes around text, if it has them. Inside the quotes, two single
// quotes stand for one.
func unquote(text string) string {
	if len(text) < 2 || text[0] != '\'' || text[len(text)-1] != '\'' {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], "''", "'")
}

// applyTag applies the name and options of an ecs struct tag to f. The options any, min, max and
// enum apply to the innermost element of a list, map or optional type.
func (f *Field) applyTag(tag string) error {
	var defaultText *string
	leaf := f.Type
	for leaf.Elem != nil {
		leaf = leaf.Elem
	}
	for i, part := range splitUnquoted(tag, ',') {
		option, text, hasValue := strings.Cut(part, "=")
		var err error
		switch {
		case part == "", part == "shared" && i > 0:
			// fieldFromGo has already handled the option shared.
		case i == 0 && (!hasValue || part[0] == '\''):
			f.Name = unquote(part)
		case part == "readonly":
			f.ReadOnly = true
		case part == "any" && leaf.Kind == KindOpaque && leaf.Name == emptyInterface:
			*leaf = Type{Kind: KindAny}
		case part == "any":
			err = errors.New("it needs the Go type any")
		case option == "default":
			defaultText = new(unquote(text))
		case option == "min":
			leaf.Min, err = leaf.parseBound(text)
		case option == "max":
			leaf.Max, err = leaf.parseBound(text)
		case option == "enum":
			err = leaf.convertToEnum(splitUnquoted(text, '|'))
		default:
			err = names.Unknown("option", option, tagOptions)
		}
		if err != nil {
			return fmt.Errorf("tag %q: %w", part, err)
		}
	}
	if defaultText == nil {
		return nil
	}
	var err error
	if f.Default, err = f.Type.Coerce(f.Type.Required().parse(*defaultText)); err != nil {
		return fmt.Errorf("bad default: %w", err)
	}
	return nil
}

func (t *Type) convertToEnum(values []string) error {
	if t.Kind != KindString && t.Kind != KindInt && t.Kind != KindUint {
		return errors.New("an enum is a string or an integer")
	}
	*t = Type{Kind: KindEnum}
	for _, name := range values {
		t.Fields = append(t.Fields, Field{Name: unquote(name)})
	}
	return nil
}

func (t *Type) parseBound(text string) (any, error) {
	if t.Bits == 0 {
		return nil, errors.New("only numbers have a range")
	}
	return t.fitNumber(t.parse(text))
}

// parse converts the text of a tag option to the value that best suits t. The caller validates the
// result.
func (t *Type) parse(text string) any {
	if t.Kind == KindString || t.Kind == KindEnum {
		return text
	}
	if n, ok := parseNumber(text); ok {
		return n
	}
	if b, err := strconv.ParseBool(text); err == nil {
		return b
	}
	if !json.Valid([]byte(text)) {
		return text
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	return readJSON(d)
}

func parseNumber(text string) (any, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil
}

// readJSON reads one value from JSON that is known to be valid. It keeps the order of object
// members.
func readJSON(d *json.Decoder) any {
	token, _ := d.Token()
	if number, ok := token.(json.Number); ok {
		n, _ := parseNumber(string(number))
		return n
	}
	if _, container := token.(json.Delim); !container {
		return token
	}
	items := []any{}
	for d.More() {
		items = append(items, readJSON(d))
	}
	_, _ = d.Token()
	if token == json.Delim('[') {
		return items
	}
	o := &Object{}
	for i := 0; i < len(items); i += 2 {
		o = o.With(items[i], items[i+1])
	}
	return o
}
