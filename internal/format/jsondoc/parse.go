package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/store/value"
)

// Parse parses text, and keeps a reference to it. Any error is a [*textfile.PositionError].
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
	p := parser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(s.out)), text: s.out, keys: map[string]string{}}
	for p.nextOffset() < len(text) || p.PeekKind() != 0 {
		n, err := p.parseValue()
		if err != nil {
			return nil, d.positionError(err, p.nextOffset())
		}
		d.Top.Children = append(d.Top.Children, n)
	}
	d.Top.Kind = Array
	d.Top.end = uint32(len(text))
	return d, nil
}

// checkStart returns an error unless standard, the standardized form of text, starts with an object
// or an array.
func checkStart(text, standard []byte) error {
	body := bytes.TrimLeft(standard, whitespace)
	offset := len(text) - len(body)
	switch {
	case len(body) == 0:
		return ErrorAt(text, 0, "the file is empty")
	case bytes.HasPrefix(body, []byte("/*")):
		return ErrorAt(text, offset, "this comment has no end")
	case body[0] != '{' && body[0] != '[':
		first, _ := utf8.DecodeRune(body)
		message := fmt.Sprintf("this is not a world: it starts with %q, and JSON would start with { or [", first)
		return ErrorAt(text, offset, message)
	}
	return nil
}

// maxInternedKeys limits the size of a parser's table of keys.
const maxInternedKeys = 1 << 12

const whitespace = " \t\r\n"

var errTooDeep = fmt.Errorf("values nest at most %d deep", value.MaxDepth)

// parser builds nodes from the tokens of standardized text.
type parser struct {
	*jsontext.Decoder
	text  []byte
	keys  map[string]string // interned keys, by their quoted form
	stack []Node            // the children of the open containers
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

var kindOfToken = [256]Kind{'n': Null, 't': Bool, 'f': Bool, '0': Number, '"': String, '[': Array, '{': Object}

func (p *parser) parseValue() (n Node, err error) {
	if p.StackDepth() >= value.MaxDepth {
		return n, errTooDeep
	}
	n.start = uint32(p.nextOffset())
	token, err := p.ReadToken()
	if err != nil {
		return n, err
	}
	n.keyStart = n.start
	n.Kind = kindOfToken[token.Kind()]

	if n.Is(Array | Object) {
		base := len(p.stack)
		for kind := p.PeekKind(); kind != ']' && kind != '}'; kind = p.PeekKind() {
			child, err := p.parseChild(n.Kind)
			if err != nil {
				return n, err
			}
			p.stack = append(p.stack, child)
		}
		n.Children = slices.Clone(p.stack[base:])
		p.stack = p.stack[:base]
		_, err = p.ReadToken()
	}
	n.end = uint32(p.InputOffset())
	return n, err
}

// parseChild parses the next item of an array, or the next key and value of an object.
func (p *parser) parseChild(parent Kind) (Node, error) {
	if parent == Array {
		return p.parseValue()
	}
	keyStart := p.nextOffset()
	quoted, err := p.ReadValue()
	if err != nil {
		return Node{}, err
	}
	key, ok := p.keys[string(quoted)]
	if !ok {
		key = unquote(quoted)
		if len(p.keys) < maxInternedKeys {
			p.keys[string(quoted)] = key
		}
	}
	n, err := p.parseValue()
	n.Key = key
	n.keyStart = uint32(keyStart)
	return n, err
}

func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // The decoder has validated the string.
	return string(text)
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
