// Package jsondoc reads JSON into a tree that knows where each value lies, and
// edits the text without touching any other byte. It takes comments, trailing
// commas, NaN and Infinity, and several values in a row.
package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// Kind is the kind of a JSON value.
type Kind uint8

// The kinds, which are bits so that they make sets.
const (
	Null Kind = 1 << iota
	Bool
	Number
	String
	Array
	Object
)

// Node is one value. It never changes, and its address identifies it.
type Node struct {
	Key      string // if it is a member of an object
	Children []Node
	Kind     Kind
	// The value lies from start to end. at is start, or where its key starts.
	keyStart, start, end uint32
}

// Is reports whether n is there, and of one of the kinds.
func (n *Node) Is(kinds Kind) bool { return n != nil && n.Kind&kinds != 0 }

// Member returns the member of an object with the given key, or else with that key in another case, or nil.
func (n *Node) Member(key string) (found *Node) {
	for i := 0; n.Is(Object) && i < len(n.Children); i++ {
		if child := &n.Children[i]; child.Key == key {
			return child
		} else if found == nil && strings.EqualFold(child.Key, key) {
			found = child
		}
	}
	return found
}

// All yields the items or members of n, which may be nil.
func (n *Node) All(yield func(*Node) bool) {
	for i := 0; n != nil && i < len(n.Children) && yield(&n.Children[i]); i++ {
	}
}

// Doc is a parsed text.
type Doc struct {
	// Top is an array of the values at the top level, which has no brackets or commas.
	Top Node
	// NonFinite is set if the text has NaN or Infinity in it.
	NonFinite bool

	text     []byte
	comments []int
}

// Parse reads text, which it keeps. A fault is a [*worldfile.PositionError].
func Parse(text []byte) (*Doc, error) {
	if len(text) > math.MaxInt32 {
		return nil, ErrorAt(text, 0, "a save in another program's format can be 2 GiB at most")
	}
	s := standardizer{text: text, out: text, allowNonFinite: true}
	s.scan()
	d := &Doc{text: text, comments: s.comments, NonFinite: s.nonFinite}
	switch body := bytes.TrimLeft(s.out, whitespace); {
	case len(body) == 0:
		return nil, ErrorAt(text, 0, "the file is empty")
	case bytes.HasPrefix(body, []byte("/*")):
		return nil, ErrorAt(text, len(text)-len(body), "this comment has no end")
	case body[0] != '{' && body[0] != '[':
		first, _ := utf8.DecodeRune(body)
		return nil, ErrorAt(text, len(text)-len(body), fmt.Sprintf("this is not a world: it starts with %q, and JSON would start with { or [", first))
	}
	p := parser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(s.out)), text: s.out, keys: map[string]string{}}
	for p.nextOffset() < len(text) || p.PeekKind() != 0 {
		n, err := p.parseValue()
		if err != nil {
			return nil, d.positionError(err, p.nextOffset())
		}
		d.Top.Children = append(d.Top.Children, n)
	}
	d.Top.Kind, d.Top.end = Array, uint32(len(text))
	return d, nil
}

const whitespace = " \t\r\n"

var errTooDeep = fmt.Errorf("values nest at most %d deep", value.MaxDepth)

type parser struct {
	*jsontext.Decoder
	text  []byte
	keys  map[string]string // by their quoted form, so that each is held once
	stack []Node            // the children of the open containers
}

// nextOffset returns where the next token starts.
func (p *parser) nextOffset() int {
	i := int(p.InputOffset())
	for i < len(p.text) && ((p.text[i] <= ' ' && strings.IndexByte(whitespace, p.text[i]) >= 0) || (p.StackDepth() > 0 && (p.text[i] == ',' || p.text[i] == ':'))) {
		i++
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
	n.keyStart, n.Kind = n.start, kindOfToken[token.Kind()]
	if n.Is(Array | Object) {
		base := len(p.stack)
		for kind := p.PeekKind(); kind != ']' && kind != '}'; kind = p.PeekKind() {
			child, err := p.parseChild(n.Kind)
			if err != nil {
				return n, err
			}
			p.stack = append(p.stack, child)
		}
		n.Children, p.stack = slices.Clone(p.stack[base:]), p.stack[:base]
		_, err = p.ReadToken()
	}
	n.end = uint32(p.InputOffset())
	return n, err
}

func (p *parser) parseChild(of Kind) (Node, error) {
	if of == Array {
		return p.parseValue()
	}
	at := p.nextOffset()
	quoted, err := p.ReadValue()
	if err != nil {
		return Node{}, err
	}
	key, ok := p.keys[string(quoted)]
	if !ok {
		key = unquote(quoted)
		if len(p.keys) < 1<<12 {
			p.keys[string(quoted)] = key
		}
	}
	n, err := p.parseValue()
	n.Key, n.keyStart = key, uint32(at)
	return n, err
}

func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // the decoder has checked it
	return string(text)
}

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

// ErrorAt returns the error for a fault at an offset in text.
func ErrorAt(text []byte, offset int, message string) *worldfile.PositionError {
	before := text[:min(offset, len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &worldfile.PositionError{Line: bytes.Count(before, []byte{'\n'}) + 1, Column: utf8.RuneCount(line) + 1, Message: message}
}

// Errorf returns the error for a fault at n, or at its key.
func (d *Doc) Errorf(n *Node, message string, args ...any) error {
	return ErrorAt(d.text, int(n.keyStart), fmt.Sprintf(message, args...))
}

// Position returns the line and column of n.
func (d *Doc) Position(n *Node) string {
	at := ErrorAt(d.text, int(n.keyStart), "")
	return fmt.Sprintf("%d:%d", at.Line, at.Column)
}

// Raw returns n as it is written. The caller must not change it.
func (d *Doc) Raw(n *Node) []byte { return d.text[n.start:n.end] }

// Text returns the content of a string, and any other value as it is written.
func (d *Doc) Text(n *Node) string {
	if n.Is(String) {
		return unquote(d.Raw(n))
	}
	return string(d.Raw(n))
}

// Compact returns n as it is written, but for white space and comments.
func (d *Doc) Compact(n *Node) string {
	if !n.Is(Array | Object) {
		return string(d.Raw(n))
	}
	children := make([]string, len(n.Children))
	for i := range children {
		children[i] = d.Compact(&n.Children[i])
		if n.Is(Object) {
			children[i] = Quote(n.Children[i].Key) + ":" + children[i]
		}
	}
	raw := d.Raw(n)
	return string(raw[:1]) + strings.Join(children, ",") + string(raw[len(raw)-1:])
}

// OneLine reports whether n is written on one line.
func (d *Doc) OneLine(n *Node) bool { return bytes.IndexByte(d.Raw(n), '\n') < 0 }

// Quote returns text as a JSON string. It must be UTF-8.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}
