package jsondoc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Wildcard is the token of a [Pointer] that matches every item of an array or object.
const Wildcard = "*"

// Pointer is a JSON Pointer (RFC 6901) as a list of unescaped tokens. The empty pointer stands for
// the whole document.
type Pointer []string

var (
	escapeToken   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")
)

// ParsePointer parses the text of a pointer.
func ParsePointer(text string) (Pointer, error) {
	if text == "" {
		return Pointer{}, nil
	}
	rest, ok := strings.CutPrefix(text, "/")
	if !ok {
		return nil, fmt.Errorf("a JSON Pointer starts with /, as in /%s", strings.ReplaceAll(text, ".", "/"))
	}
	tokens := strings.Split(rest, "/")
	for i, token := range tokens {
		tokens[i] = unescapeToken.Replace(token)
	}
	return tokens, nil
}

func (p Pointer) String() string {
	var text strings.Builder
	for _, token := range p {
		text.WriteString("/" + escapeToken.Replace(token))
	}
	return text.String()
}

// Child returns a new pointer that is one token longer.
func (p Pointer) Child(token string) Pointer { return append(slices.Clip(p), token) }

// A Step is one value on the way from the root of a document to a match of a [Pointer].
type Step struct {
	Node
	// Token is the key or index that leads to the value. It is empty for the root.
	Token string
}

// Find returns the path to each value that p matches. A path starts with root.
func (p Pointer) Find(root Node) [][]Step {
	paths := [][]Step{{{Node: root}}}
	for _, token := range p {
		var longer [][]Step
		for _, path := range paths {
			for step := range path[len(path)-1].Steps {
				if token == Wildcard || token == step.Token {
					longer = append(longer, append(slices.Clip(path), step))
				}
			}
		}
		paths = longer
	}
	return paths
}

// Steps yields each child of n with its key or index.
func (n Node) Steps(yield func(Step) bool) {
	index := 0
	for child := range n.All {
		token := child.Key()
		if n.Is(Array) {
			token = strconv.Itoa(index)
		}
		if !yield(Step{child, token}) {
			return
		}
		index++
	}
}

// PointerTo returns the pointer to n, which must lie in the document's first top-level value.
func (d *Doc) PointerTo(n Node) Pointer {
	p := Pointer{}
	for at := d.Top.First(); at != n && at.Exists(); {
		parent := at
		at = Node{}
		for step := range parent.Steps {
			if step.Contains(n) {
				p = append(p, step.Token)
				at = step.Node
				break
			}
		}
	}
	return p
}
