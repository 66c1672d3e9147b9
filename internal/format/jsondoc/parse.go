package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/store/value"
)

// Parse parses text, and keeps a reference to it. The text may hold no value at all. Any error is a
// [*textfile.PositionError].
func Parse(text []byte) (*Doc, error) {
	if len(text) > math.MaxInt32 {
		return nil, ErrorAt(text, 0, "a save in another program's format can be 2 GiB at most")
	}
	s := standardizer{text: text, out: text, allowNonFinite: true}
	s.scan()
	if err := checkStart(text, s.out); err != nil {
		return nil, err
	}

	d := &Doc{text: text, comments: s.comments, NonFinite: s.nonFinite}
	p := parser{
		Decoder: jsontext.NewDecoder(bytes.NewBuffer(s.out)),
		text:    s.out,
		spans:   make([]span, 1, 1+s.values), // The first span is that of Top.
	}
	for p.nextOffset() < len(text) || p.PeekKind() != 0 {
		if err := p.parseValue(p.nextOffset()); err != nil {
			return nil, d.positionError(err, p.nextOffset())
		}
	}
	d.spans = p.spans
	d.spans[0] = span{end: uint32(len(text)), next: uint32(len(d.spans))}
	d.Top = Node{doc: d}
	return d, nil
}

// checkStart returns an error unless standard, the standardized form of text, is blank or starts
// with an object or an array.
func checkStart(text, standard []byte) error {
	body := bytes.TrimLeft(standard, whitespace)
	offset := len(text) - len(body)
	switch {
	case len(body) == 0:
		return nil
	case bytes.HasPrefix(body, []byte("/*")):
		return ErrorAt(text, offset, "this comment has no end")
	case body[0] != '{' && body[0] != '[':
		first, _ := utf8.DecodeRune(body)
		message := fmt.Sprintf("this is not a world: it starts with %q, and JSON would start with { or [", first)
		return ErrorAt(text, offset, message)
	}
	return nil
}

const whitespace = " \t\r\n"

var errTooDeep = fmt.Errorf("values nest at most %d deep", value.MaxDepth)

// parser builds spans from the tokens of standardized text.
type parser struct {
	*jsontext.Decoder
	text  []byte
	spans []span
}

// nextOffset returns the offset at which the next token starts.
func (p *parser) nextOffset() int {
	i := int(p.InputOffset())
	for ; i < len(p.text); i++ {
		switch p.text[i] {
		case ' ', '\t', '\r', '\n':
		case ',', ':':
			if p.StackDepth() == 0 {
				return i
			}
		default:
			return i
		}
	}
	return i
}

// parseValue adds the spans of the next value and its descendants. If the value has no key, keyStart
// is its own offset.
func (p *parser) parseValue(keyStart int) error {
	if p.StackDepth() >= value.MaxDepth {
		return errTooDeep
	}
	index := len(p.spans)
	p.spans = append(p.spans, span{keyStart: uint32(keyStart), start: uint32(p.nextOffset())})
	token, err := p.ReadToken()
	if err != nil {
		return err
	}
	if kind := token.Kind(); kind == '[' || kind == '{' {
		if err := p.parseChildren(kind == '{'); err != nil {
			return err
		}
	}
	p.spans[index].end = uint32(p.InputOffset())
	p.spans[index].next = uint32(len(p.spans))
	return nil
}

// parseChildren parses the rest of an array or object, up to and including its closing bracket.
func (p *parser) parseChildren(hasKeys bool) error {
	for kind := p.PeekKind(); kind != ']' && kind != '}'; kind = p.PeekKind() {
		keyStart := p.nextOffset()
		if hasKeys {
			if _, err := p.ReadValue(); err != nil {
				return err
			}
		}
		if err := p.parseValue(keyStart); err != nil {
			return err
		}
	}
	_, err := p.ReadToken()
	return err
}

// unquote returns the content of a valid JSON string. The result may share memory with quoted.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // The decoder has validated the string.
	return text
}

// positionError rewords a parse error and gives it a line and column. It uses offset if err has no
// offset of its own.
func (d *Doc) positionError(err error, offset int) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if ok {
		offset = min(int(syntax.ByteOffset), len(d.text))
	}
	switch rest := d.text[offset:]; {
	case errors.Is(err, io.ErrUnexpectedEOF), string(rest) == "/", bytes.HasPrefix(rest, []byte("/*")):
		return ErrorAt(d.text, len(bytes.TrimRight(d.text, whitespace)), "the file is cut short")
	case !ok:
		return ErrorAt(d.text, offset, err.Error())
	case errors.Is(err, jsontext.ErrDuplicateName):
		return ErrorAt(d.text, offset, fmt.Sprintf("the key %q is given twice", syntax.JSONPointer.LastToken()))
	}
	return ErrorAt(d.text, offset, "bad JSON: "+syntax.Err.Error())
}
