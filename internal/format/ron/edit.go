package ron

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// Editor collects changes to a [Doc]. It takes new text as [Enclose] lays it out, and gives that the
// document's indentation and line endings. The caller must not edit inside a value that it replaces
// or deletes.
type Editor struct {
	doc     *Doc
	splices []jsondoc.Splice
	deleted map[*Node]bool
	added   map[*Node][]string // the new children of each container
	newline string
	indent  string // one level of indentation
}

// Edit returns an editor with no changes.
func (d *Doc) Edit() *Editor {
	e := &Editor{doc: d, deleted: map[*Node]bool{}, added: map[*Node][]string{}, newline: "\n", indent: "  "}
	if bytes.Contains(d.text, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	if d.IsMultiline(d.Root) {
		e.indent = cmp.Or(d.margin(d.Root.Children[0].entryStart()), e.indent)
	}
	return e
}

// Replace replaces the value of n with text.
func (e *Editor) Replace(n *Node, text string) {
	if strings.Contains(text, "\n") {
		text = e.layOut(text, e.doc.margin(n.start))
	}
	e.splice(n.start, n.end, text)
}

// Delete removes a child from its container, together with its lines if it has them to itself.
func (e *Editor) Delete(child *Node) {
	e.deleted[child] = true
	text := e.doc.text
	lineStart := e.doc.skipBlanksBefore(child.entryStart())
	next := len(text) - len(bytes.TrimLeft(text[child.afterComma:], " \t\r"))
	switch {
	case text[lineStart-1] == '\n' && text[next] == '\n':
		e.splice(lineStart, next+1, "")
	case strings.IndexByte("\n)]}", text[next]) >= 0:
		e.splice(child.entryStart(), child.afterComma, "")
	default:
		e.splice(child.entryStart(), next, "") // What follows on the line takes the child's place.
	}
}

// Append adds a child to the end of a container. The text includes the child's key, if it has one.
func (e *Editor) Append(parent *Node, text string) { e.added[parent] = append(e.added[parent], text) }

// Result returns a function that writes the edited text. It fails if an edit would remove a comment.
func (e *Editor) Result() (func(io.Writer) error, error) {
	for parent, items := range e.added {
		e.spliceChildren(parent, items)
	}
	clear(e.added)
	return jsondoc.ApplySplices(e.doc.text, e.splices, e.doc.comments)
}

func (e *Editor) splice(from, to int, text string) {
	e.splices = append(e.splices, jsondoc.Splice{From: uint32(from), To: uint32(to), Text: text})
}

// spliceChildren inserts new children at the end of parent.
func (e *Editor) spliceChildren(parent *Node, items []string) {
	closing := parent.end - 1
	at := e.doc.skipBlanksBefore(closing)
	closesOnOwnLine := e.doc.text[at-1] == '\n'
	margin := e.doc.margin(closing) + e.indent
	separator := ""
	if len(parent.Children) > 0 {
		last := parent.Children[len(parent.Children)-1]
		if e.doc.IsMultiline(parent) {
			margin = e.doc.margin(last.entryStart())
		}
		if !e.deleted[last] {
			separator = " "
		}
		if last.afterComma == last.end && !e.deleted[last] {
			e.splice(last.end, last.end, ",")
		}
	}

	lines := margin + e.layOut(strings.Join(items, ",\n")+",", margin) + e.newline
	switch {
	case closesOnOwnLine:
		e.splice(at, at, lines)
	case slices.ContainsFunc(items, func(item string) bool { return strings.Contains(item, "\n") }):
		e.splice(at, closing, e.newline+lines+e.doc.margin(closing))
	default:
		e.splice(at, at, separator+strings.Join(items, ", "))
	}
}

// layOut gives each line of text but the first a margin, and the document's indentation.
func (e *Editor) layOut(text, margin string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		body := strings.TrimLeft(line, "\t")
		lines[i+1] = fmt.Sprint(margin, strings.Repeat(e.indent, len(line)-len(body)), body)
	}
	return strings.Join(lines, e.newline)
}

// skipBlanksBefore returns the offset of the spaces and tabs that end at offset.
func (d *Doc) skipBlanksBefore(offset int) int { return len(bytes.TrimRight(d.text[:offset], " \t")) }

// margin returns the indentation of the line that contains offset.
func (d *Doc) margin(offset int) string {
	const longestLine = 1 << 10 // A file on one line would otherwise be searched whole for each edit.
	before := d.text[max(offset-longestLine, 0):offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}
