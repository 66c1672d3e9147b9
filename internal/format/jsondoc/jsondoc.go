// Package jsondoc parses JSON into a tree that records where each value lies in the text, and edits
// the text without touching any other byte. Packages plain and ark use it to write changes back
// into other programs' saves.
//
// The parser also accepts comments, trailing commas, NaN, Infinity, and several top-level values.
package jsondoc

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// Kind is the kind of a JSON value.
type Kind uint8

// Each kind is one bit, so that kinds can be combined into sets.
const (
	Null Kind = 1 << iota
	Bool
	Number
	String
	Array
	Object
)

// Node is one JSON value. A node never changes, so its address identifies it.
type Node struct {
	Key      string // set if the node is a member of an object
	Children []Node
	Kind     Kind

	keyStart uint32 // the offset of the key, or equal to start if there is no key
	start    uint32 // the offset of the value
	end      uint32 // the offset just after the value
}

// Is reports whether n is not nil and has one of the given kinds.
func (n *Node) Is(kinds Kind) bool { return n != nil && n.Kind&kinds != 0 }

// Member returns the member of n that has the given key. If no key matches exactly, it ignores
// case. It returns nil if there is no match, or if n is nil or not an object.
func (n *Node) Member(key string) *Node {
	if !n.Is(Object) {
		return nil
	}
	var found *Node
	for i := range n.Children {
		child := &n.Children[i]
		if child.Key == key {
			return child
		}
		if found == nil && strings.EqualFold(child.Key, key) {
			found = child
		}
	}
	return found
}

// All yields the children of n. A nil node has none.
func (n *Node) All(yield func(*Node) bool) {
	if n == nil {
		return
	}
	for i := range n.Children {
		if !yield(&n.Children[i]) {
			return
		}
	}
}

// Doc is a JSON text and its tree.
type Doc struct {
	// Top is a synthetic array of the top-level values. It has no brackets or commas in the text.
	Top Node
	// NonFinite is set if the text has NaN or Infinity in it.
	NonFinite bool

	text     []byte
	comments []int // the offset of each comment, in order
}

// ErrorAt returns an error with the line and column of an offset in text.
func ErrorAt(text []byte, offset int, message string) *textfile.PositionError {
	before := text[:min(offset, len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &textfile.PositionError{
		Line:    bytes.Count(before, []byte{'\n'}) + 1,
		Column:  utf8.RuneCount(line) + 1,
		Message: message,
	}
}

// Errorf returns an error with the position of n, or of its key if it has one.
func (d *Doc) Errorf(n *Node, message string, args ...any) error {
	return ErrorAt(d.text, int(n.keyStart), fmt.Sprintf(message, args...))
}

// Position returns the position of n as "line:column".
func (d *Doc) Position(n *Node) string {
	at := ErrorAt(d.text, int(n.keyStart), "")
	return fmt.Sprintf("%d:%d", at.Line, at.Column)
}

// Raw returns the source text of n. The caller must not change it.
func (d *Doc) Raw(n *Node) []byte { return d.text[n.start:n.end] }

// Text returns the unquoted content of a string, and the source text of any other value.
func (d *Doc) Text(n *Node) string {
	if n.Is(String) {
		return unquote(d.Raw(n))
	}
	return string(d.Raw(n))
}

// Compact returns the source text of n without white space and comments.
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

// Quote returns text, which must be valid UTF-8, as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}
