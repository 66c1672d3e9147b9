package sheet

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// parseJSON reads one list of rows, or one row after another as in JSON Lines.
func (s *Sheet) parseJSON(text string) error {
	d := jsontext.NewDecoder(strings.NewReader(text))
	line, counted := 1, 0
	nextLine := func() int {
		rest := text[d.InputOffset():]
		start := len(text) - len(strings.TrimLeft(rest, ", \t\n"))
		line += strings.Count(text[min(counted, start):start], "\n")
		counted = max(counted, start)
		return line
	}
	fail := func(err error) error {
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			err = bad.Err
		}
		return fmt.Errorf("line %d: bad JSON: %w", nextLine(), err)
	}

	isList := d.PeekKind() == '['
	if isList {
		_, _ = d.ReadToken() // PeekKind has checked this token.
	}
	for !isList || d.PeekKind() != ']' {
		start := nextLine()
		row, err := readValue(d, 0)
		if errors.Is(err, io.EOF) && !isList {
			return nil
		}
		if err != nil {
			return fail(err)
		}
		s.Rows = append(s.Rows, row)
		s.lines = append(s.lines, start)
	}
	_, _ = d.ReadToken() // This is the closing bracket.
	if strings.TrimSpace(text[d.InputOffset():]) != "" {
		return fail(errors.New("there is text after the list of rows"))
	}
	return nil
}

func readValue(d *jsontext.Decoder, depth int) (any, error) {
	if depth >= value.MaxDepth {
		return nil, value.ErrTooLarge
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		if n, ok := parseNumber(token.String()); ok {
			return n, nil
		}
		return nil, fmt.Errorf("%s is too large", token.String())
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		return readItems(d, ']', depth)
	case '{':
		items, err := readItems(d, '}', depth)
		o := &schema.Object{}
		for i := 0; i+1 < len(items); i += 2 {
			o.Keys = append(o.Keys, items[i])
			o.Values = append(o.Values, items[i+1])
		}
		return o, err
	}
	return nil, nil
}

// readItems reads the items of an array, or the alternating names and values of an object.
func readItems(d *jsontext.Decoder, closer jsontext.Kind, depth int) ([]any, error) {
	items := []any{}
	for d.PeekKind() != closer {
		item, err := readValue(d, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.ReadToken()
	return items, err
}
