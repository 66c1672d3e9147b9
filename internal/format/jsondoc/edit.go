package jsondoc

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Editor collects changes to a [Doc]. New values are given as compact JSON, and
// laid out like their neighbours. Nothing may be changed inside a value that is replaced or deleted.
type Editor struct {
	*Doc
	splices []splice
	deleted map[*Node]bool
	added   map[*Node][]addition // has every container that gains or loses children
	style   style
}

type addition struct{ key, text string }

type splice struct {
	from, to uint32
	text     string
}

// Edit returns an editor with no changes.
func (d *Doc) Edit() *Editor {
	return &Editor{Doc: d, deleted: map[*Node]bool{}, added: map[*Node][]addition{}, style: d.detectStyle()}
}

// Replace gives n another value.
func (e *Editor) Replace(n *Node, text string) {
	e.splices = append(e.splices, splice{n.start, n.end, e.reformat(text, n)})
}

// Delete removes a child of parent.
func (e *Editor) Delete(parent, child *Node) {
	e.deleted[child], e.added[parent] = true, slices.Clip(e.added[parent])
}

// Append adds a member to an object, or an item to an array, which has no use for the key.
func (e *Editor) Append(parent *Node, key, text string) {
	e.added[parent] = append(e.added[parent], addition{key, text})
}

// Bytes returns the changed text. It fails if that would lack a comment.
func (e *Editor) Bytes() ([]byte, error) {
	splices := slices.Clone(e.splices)
	for parent, added := range e.added {
		splices = e.spliceChildren(splices, parent, added)
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	out, done := make([]byte, 0, len(e.text)), uint32(0)
	for _, s := range splices {
		if i, _ := slices.BinarySearch(e.comments, int(s.from)); i < len(e.comments) && e.comments[i] < int(s.to) {
			return nil, fmt.Errorf("the comment on line %d would be lost", ErrorAt(e.text, e.comments[i], "").Line)
		}
		out, done = append(append(out, e.text[done:s.from]...), s.text...), s.to
	}
	return append(out, e.text[done:]...), nil
}

// spliceChildren appends the splices that delete children of parent and add others.
func (e *Editor) spliceChildren(splices []splice, parent *Node, added []addition) []splice {
	children, kept := parent.Children, len(parent.Children) // none from kept on stays
	for kept > 0 && e.deleted[&children[kept-1]] {
		kept--
	}
	for i := range kept {
		if e.deleted[&children[i]] {
			splices = append(splices, splice{children[i].keyStart, e.deletionEnd(children[i].end, children[i+1].keyStart), ""})
		}
	}
	items := make([]string, len(added))
	for i, a := range added {
		items[i] = e.reformat(a.text, e.templateChild(parent))
		if parent.Is(Object) {
			items[i] = Quote(a.key) + e.colon(parent) + items[i]
		}
	}
	separator := e.separator(parent)
	text := strings.Join(items, separator)
	switch last := len(children) - 1; {
	case kept > 0:
		if text != "" {
			text = separator + text
		}
		return append(splices, splice{children[kept-1].end, children[last].end, text})
	case last >= 0 && text != "":
		return append(splices, splice{children[0].keyStart, children[last].end, text})
	case parent == &e.Top:
		return append(splices, splice{children[0].keyStart, parent.end, ""})
	case last < 0 && !e.OneLine(parent):
		indent := e.style.newline + e.indentOf(parent) + e.style.indent
		return append(splices, splice{parent.start + 1, parent.start + 1, indent + strings.Join(items, ","+indent)})
	}
	return append(splices, splice{parent.start + 1, parent.end - 1, text})
}

// deletionEnd returns how much of the gap between two children goes with the first: all,
// but for comments on lines of their own, which are about the second.
func (e *Editor) deletionEnd(from, to uint32) uint32 {
	if i, _ := slices.BinarySearch(e.comments, int(from)); i < len(e.comments) && e.comments[i] < int(to) {
		if gap := e.text[from:e.comments[i]]; bytes.ContainsRune(gap, '\n') && bytes.ContainsRune(gap, ',') {
			return uint32(e.comments[i])
		}
	}
	return to
}
