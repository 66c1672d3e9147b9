package jsondoc

import (
	"bytes"
	"slices"
	"strings"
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

// span is all that a [Doc] stores of one value. Spans hold no pointers, so the garbage collector
// does not scan them.
type span struct {
	keyStart uint32 // the offset of the key, or equal to start if there is no key
	start    uint32 // the offset of the value
	end      uint32 // the offset just after the value
	next     uint32 // the index of the first span after the value's descendants
}

// Node is a handle to one JSON value. Two nodes are equal if they are the same place in the text.
// The zero Node stands for a missing value, and has no kind and no children.
type Node struct {
	doc   *Doc
	index uint32 // the index in doc.spans
}

func (n Node) span() *span { return &n.doc.spans[n.index] }

// Ref is a [Node] without its document. It is a quarter of the size, for tables that have an item
// for every entity. The zero Ref stands for the zero Node, so [Doc.Top] has no Ref.
type Ref uint32

// Ref returns the compact form of n.
func (n Node) Ref() Ref { return Ref(n.index) }

// At returns the node that ref stands for.
func (d *Doc) At(ref Ref) Node {
	if ref == 0 {
		return Node{}
	}
	return Node{d, uint32(ref)}
}

// Exists reports whether n is a value, and not the zero Node.
func (n Node) Exists() bool { return n.doc != nil }

// Kind returns the kind of n, or 0 for the zero Node.
func (n Node) Kind() Kind {
	switch {
	case !n.Exists():
		return 0
	case n == n.doc.Top:
		return Array
	}
	switch n.doc.text[n.span().start] {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Is reports whether n has one of the given kinds.
func (n Node) Is(kinds Kind) bool { return n.Kind()&kinds != 0 }

// Key returns the key of a member of an object, and "" for any other value.
func (n Node) Key() string { return string(n.key()) }

func (n Node) key() []byte {
	head := n.doc.text[n.span().keyStart:n.span().start]
	if len(head) == 0 {
		return nil
	}
	return unquote(head[:closingQuote(head, 0)+1])
}

// Member returns the member of n that has the given key. If no key matches exactly, it ignores
// case. It returns the zero Node if there is no match, or if n is not an object.
func (n Node) Member(key string) (found Node) {
	if !n.Is(Object) {
		return Node{}
	}
	for child := range n.All {
		childKey := child.key()
		if string(childKey) == key {
			return child
		}
		if !found.Exists() && bytes.EqualFold(childKey, []byte(key)) {
			found = child
		}
	}
	return found
}

// ExactMember is like [Node.Member], but does not ignore case.
func (n Node) ExactMember(key string) Node {
	if member := n.Member(key); member.Exists() && string(member.key()) == key {
		return member
	}
	return Node{}
}

// Contains reports whether other is n, or lies inside n.
func (n Node) Contains(other Node) bool {
	return n.Exists() && other.Exists() && n.index <= other.index && other.index < n.span().next
}

// All yields the children of n.
func (n Node) All(yield func(Node) bool) {
	if !n.Exists() {
		return
	}
	for i := n.index + 1; i < n.span().next; i = n.doc.spans[i].next {
		if !yield(Node{n.doc, i}) {
			return
		}
	}
}

// First returns the first child of n, or the zero Node.
func (n Node) First() Node {
	for child := range n.All {
		return child
	}
	return Node{}
}

// Len returns the number of children of n. It takes time in proportion to that number.
func (n Node) Len() (count int) {
	for range n.All {
		count++
	}
	return count
}

// Children returns the children of n in a new slice, for a caller that needs to index them.
func (n Node) Children() []Node { return slices.AppendSeq(make([]Node, 0, n.Len()), n.All) }

// Raw returns the source text of n. The caller must not change it.
func (n Node) Raw() []byte { return n.doc.text[n.span().start:n.span().end] }

// Text returns the unquoted content of a string, and the source text of any other value.
func (n Node) Text() string {
	if n.Is(String) {
		return string(unquote(n.Raw()))
	}
	return string(n.Raw())
}

// Compact returns the source text of n without white space and comments.
func (n Node) Compact() string {
	raw := n.Raw()
	if !n.Is(Array | Object) {
		return string(raw)
	}
	var children []string
	for child := range n.All {
		text := child.Compact()
		if n.Is(Object) {
			text = Quote(child.Key()) + ":" + text
		}
		children = append(children, text)
	}
	return string(raw[:1]) + strings.Join(children, ",") + string(raw[len(raw)-1:])
}

// OneLine reports whether n is written on one line.
func (n Node) OneLine() bool { return bytes.IndexByte(n.Raw(), '\n') < 0 }
