package jsondoc

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// Editor collects changes to a [Doc]. It takes new values as compact JSON, and formats them like
// their neighbours. The caller must not edit inside a value that it replaces or deletes.
type Editor struct {
	*Doc
	splices []Splice // the replacements
	deleted map[Node]bool
	// added holds the new children of each container. A container that only loses children has an
	// empty entry.
	added map[Node][]addition
	style style
}

// addition is a new child of a container.
type addition struct {
	key  string // ignored in an array
	text string // compact JSON
	next Node   // the child that follows the new one, or the zero Node at the end
}

// Edit returns an editor with no changes.
func (d *Doc) Edit() *Editor {
	return &Editor{Doc: d, deleted: map[Node]bool{}, added: map[Node][]addition{}, style: d.detectStyle()}
}

// Replace replaces the value of n with text.
func (e *Editor) Replace(n Node, text string) {
	e.splices = append(e.splices, Splice{n.span().start, n.span().end, e.reformat(text, n)})
}

// Delete removes a child from parent.
func (e *Editor) Delete(parent, child Node) {
	e.deleted[child] = true
	if _, ok := e.added[parent]; !ok {
		e.added[parent] = nil
	}
}

// IsDeleted reports whether n has been passed to [Editor.Delete].
func (e *Editor) IsDeleted(n Node) bool { return e.deleted[n] }

// Append adds a member to an object, or an item to an array. An array ignores the key.
func (e *Editor) Append(parent Node, key, text string) { e.Insert(parent, Node{}, key, text) }

// Insert is like [Editor.Append], but puts the new child before next, if that exists.
func (e *Editor) Insert(parent, next Node, key, text string) {
	e.added[parent] = append(e.added[parent], addition{key, text, next})
}

// Result returns a function that writes the edited text. It fails if an edit would remove a comment.
func (e *Editor) Result() (func(io.Writer) error, error) {
	splices := slices.Clone(e.splices)
	for parent, added := range e.added {
		splices = e.spliceChildren(splices, parent, added)
	}
	return ApplySplices(e.text, splices, e.comments)
}

// spliceChildren appends the splices that remove parent's deleted children and add its new ones.
func (e *Editor) spliceChildren(splices []Splice, parent Node, added []addition) []Splice {
	children := parent.Children()
	tail := len(children) // All children from this index on are deleted.
	for tail > 0 && e.deleted[children[tail-1]] {
		tail--
	}
	for i := range tail {
		if e.deleted[children[i]] {
			end := e.deletionEnd(children[i].span().end, children[i+1].span().keyStart)
			splices = append(splices, Splice{From: children[i].span().keyStart, To: end})
		}
	}

	var atEnd []addition
	for _, a := range added {
		if !a.next.Exists() || !slices.Contains(children[:tail], a.next) {
			atEnd = append(atEnd, a)
			continue
		}
		at := a.next.span().keyStart
		text := e.encodeChildren(parent, children, []addition{a})[0] + e.separator(parent)
		splices = append(splices, Splice{at, at, text})
	}
	return append(splices, e.spliceTail(parent, children, tail, atEnd))
}

// encodeChildren returns the text of each new child of parent, laid out like the existing children.
func (e *Editor) encodeChildren(parent Node, children []Node, added []addition) []string {
	template := templateChild(children)
	colon := e.colon(parent)
	items := make([]string, len(added))
	for i, a := range added {
		items[i] = e.reformat(a.text, template)
		if parent.Is(Object) {
			items[i] = Quote(a.key) + colon + items[i]
		}
	}
	return items
}

// spliceTail returns the splice that replaces parent's children from index tail on with new ones.
func (e *Editor) spliceTail(parent Node, children []Node, tail int, added []addition) Splice {
	items := e.encodeChildren(parent, children, added)
	separator := e.separator(parent)
	text := strings.Join(items, separator)

	last := len(children) - 1
	switch {
	case tail > 0: // Some children stay.
		if text != "" {
			text = separator + text
		}
		return Splice{children[tail-1].span().end, children[last].span().end, text}
	case last >= 0 && text != "": // All children are replaced.
		return Splice{children[0].span().keyStart, children[last].span().end, text}
	case parent == e.Top && last < 0: // An empty file gets its first lines.
		return Splice{parent.span().end, parent.span().end, e.firstLines(text)}
	case parent == e.Top: // The top level becomes empty, and has no brackets to keep.
		return Splice{children[0].span().keyStart, parent.span().end, ""}
	case last < 0 && !parent.OneLine(): // An empty container that spans lines is filled.
		indent := e.style.newline + e.indentOf(parent) + e.style.indent
		return Splice{parent.span().start + 1, parent.span().start + 1, indent + strings.Join(items, ","+indent)}
	}
	return Splice{parent.span().start + 1, parent.span().end - 1, text}
}

// firstLines returns the text to append to a file that has no values, with the line breaks it needs.
func (e *Editor) firstLines(lines string) string {
	if len(e.text) > 0 && !bytes.HasSuffix(e.text, []byte("\n")) {
		lines = e.style.newline + lines
	}
	return lines + e.style.newline
}

// deletionEnd returns where the deletion of a child ends, given the gap [from, to) before the next
// child. The whole gap is deleted, except that a comment on its own line belongs to the next child
// and stays.
func (e *Editor) deletionEnd(from, to uint32) uint32 {
	comment, ok := firstComment(e.comments, from, to)
	if !ok {
		return to
	}
	before := e.text[from:comment]
	if bytes.ContainsRune(before, '\n') && bytes.ContainsRune(before, ',') {
		return uint32(comment)
	}
	return to
}
