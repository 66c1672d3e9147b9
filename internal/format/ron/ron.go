// Package ron parses Rusty Object Notation into a tree that records where each value lies in the
// text, and edits the text without touching any other byte. It is to RON what package jsondoc is to JSON.
package ron

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// Doc is a RON text and its tree.
type Doc struct {
	Root *Node
	// HasExtensions is set if the text starts with an attribute such as #![enable(implicit_some)].
	HasExtensions bool

	text     []byte
	comments []int // the offset of each comment, in order
}

// Kind is the kind of a RON value.
type Kind uint8

// The kinds of value. A Tuple or a Struct may have a name, as a variant of an enum does.
const (
	Bool       Kind = iota
	Integer         // one that fits in 64 bits
	Float           // also inf and NaN
	String          // "text" or r#"text"#
	Char            // 'c'
	Identifier      // a bare name, such as None
	Tuple           // (1, 2), () or Some(1)
	Struct          // (x: 1) or Point(x: 1)
	List            // [1, 2]
	Map             // {"a": 1}
	Other           // a byte string, a range, or an integer beyond 64 bits
)

// Node is one value.
type Node struct {
	Kind Kind
	// Name is the name of an Identifier, or the name in front of a Tuple or a Struct.
	Name string
	// Value is the bool, int64, uint64, float64 or string that a scalar stands for.
	Value any
	// Key is the key of an entry of a Map, or the Identifier of a field of a Struct.
	Key      *Node
	Children []*Node

	start, end int // the offsets of the value, and of the byte after it
	afterComma int // the offset after the comma that follows the value, or end if there is none
}

// Field returns the field of a struct that has the given name, or nil.
func (n *Node) Field(name string) *Node {
	for _, child := range n.Children {
		if n.Kind == Struct && child.Key.Name == name {
			return child
		}
	}
	return nil
}

// entryStart returns the offset of the node's key, or of the node if it has no key.
func (n *Node) entryStart() int {
	if n.Key != nil {
		return n.Key.start
	}
	return n.start
}

// Errorf returns an error with the position of n, or of its key if it has one.
func (d *Doc) Errorf(n *Node, format string, args ...any) error {
	return jsondoc.ErrorAt(d.text, n.entryStart(), fmt.Sprintf(format, args...))
}

// IsMultiline reports whether the children of n start on a line of their own.
func (d *Doc) IsMultiline(n *Node) bool {
	return len(n.Children) > 0 && bytes.IndexByte(d.text[n.start:n.Children[0].entryStart()], '\n') >= 0
}

// Compact returns the text of n on one line, without comments.
func (d *Doc) Compact(n *Node) string {
	var brackets string
	switch n.Kind {
	case String:
		return Quote(n.Value.(string), '"')
	case Tuple, Struct:
		brackets = "()"
	case List:
		brackets = "[]"
	case Map:
		brackets = "{}"
	default:
		return string(d.text[n.start:n.end])
	}
	items := make([]string, len(n.Children))
	for i, child := range n.Children {
		items[i] = d.Compact(child)
		if child.Key != nil {
			items[i] = d.Compact(child.Key) + ": " + items[i]
		}
	}
	return Name(n.Name) + Enclose(brackets, items, false)
}

// Enclose returns the items between a pair of brackets, such as "()". If multiline is set, each item
// gets a line that starts with a tab, which an [Editor] turns into the document's own indentation.
func Enclose(brackets string, items []string, multiline bool) string {
	body := strings.Join(items, ", ")
	if multiline && len(items) > 0 {
		body = strings.ReplaceAll("\n"+strings.Join(items, ",\n"), "\n", "\n\t") + ",\n"
	}
	return brackets[:1] + body + brackets[1:]
}
