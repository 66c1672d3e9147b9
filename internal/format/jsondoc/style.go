package jsondoc

import (
	"bytes"
	"cmp"
	"strings"
)

// style is the white space that a document uses.
type style struct {
	newline string
	indent  string // one level of indentation
	colon   string // a colon with the spaces around it
	comma   string // a comma with the spaces after it, within a line
}

// detectStyle infers the document's style from its first nodes.
func (d *Doc) detectStyle() style {
	s := style{newline: "\n"}
	if bytes.Contains(d.text, []byte("\r\n")) {
		s.newline = "\r\n"
	}

	budget := 1000 // the number of nodes that may still be sampled
	var learn func(n Node)
	learn = func(n Node) {
		for child := range n.All {
			if budget <= 0 {
				return
			}
			if lead := d.spaceBefore(child); strings.Contains(lead, "\n") {
				s.indent = cmp.Or(s.indent, strings.TrimPrefix(d.indentOf(child), d.indentOf(n)))
			} else if child != n.First() {
				s.comma = "," + lead
			}
			if n.Is(Object) {
				s.colon = d.colonOf(child)
			}
			learn(child)
			budget--
		}
	}
	for root := range d.Top.All {
		learn(root)
	}

	s.colon = cmp.Or(s.colon, ":")
	s.indent = cmp.Or(s.indent, "  ")
	_, spaceAfterColon, _ := strings.Cut(s.colon, ":")
	s.comma = cmp.Or(s.comma, ","+spaceAfterColon)
	return s
}

// spaceBefore returns the white space before n, back to and including the nearest line break.
func (d *Doc) spaceBefore(n Node) string {
	before := d.text[:n.span().keyStart]
	lead := before[len(bytes.TrimRight(before, " \t")):]
	before = before[:len(before)-len(lead)]
	switch {
	case bytes.HasSuffix(before, []byte("\r\n")):
		return "\r\n" + string(lead)
	case bytes.HasSuffix(before, []byte("\n")):
		return "\n" + string(lead)
	}
	return string(lead)
}

// indentOf returns the indentation of the line on which n starts.
func (d *Doc) indentOf(n Node) string {
	line := d.text[bytes.LastIndexByte(d.text[:n.span().keyStart], '\n')+1 : n.span().keyStart]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// colonOf returns the colon of a member, with the spaces around it.
func (d *Doc) colonOf(member Node) string {
	head := d.text[member.span().keyStart:member.span().start]
	colon := string(head[bytes.LastIndexByte(head, '"')+1:])
	if strings.Trim(colon, " ") != ":" {
		return ": "
	}
	return colon
}

// colon returns the colon to use in a new member of parent.
func (e *Editor) colon(parent Node) string {
	children := parent.Children()
	if len(children) == 0 || !parent.Is(Object) {
		return e.style.colon
	}
	return e.colonOf(children[len(children)-1])
}

// separator returns what goes before a new child of parent.
func (e *Editor) separator(parent Node) string {
	if parent == e.Top {
		return e.style.newline
	}
	children := parent.Children()
	if last := len(children) - 1; last >= 0 {
		if lead := e.spaceBefore(children[last]); last > 0 || strings.Contains(lead, "\n") {
			return "," + lead
		}
	}
	return e.style.comma
}

// templateChild returns the child whose layout a new child should copy. That is the last non-empty
// container among the final few children, or the zero Node if there is none.
func templateChild(children []Node) Node {
	const lookBack = 8
	for i := len(children) - 1; i >= max(len(children)-lookBack, 0); i-- {
		if children[i].First().Exists() {
			return children[i]
		}
	}
	return Node{}
}

// reformat adds the document's white space to compact JSON. It breaks as many levels of nesting
// into lines as the node like does. That node may be the zero Node.
func (e *Editor) reformat(compact string, like Node) string {
	if compact[0] != '{' && compact[0] != '[' {
		return compact
	}
	var out strings.Builder
	levels := e.multilineDepth(like)
	margin := ""
	if levels > 0 {
		margin = e.style.newline + e.indentOf(like)
	}
	breakLine := func(depth int) { out.WriteString(margin + strings.Repeat(e.style.indent, depth)) }

	depth := 0
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case c == '"':
			start := i
			i = closingQuote(compact, start)
			out.WriteString(compact[start : i+1])
		case strings.HasPrefix(compact[i:], "{}"), strings.HasPrefix(compact[i:], "[]"):
			out.WriteString(compact[i : i+2])
			i++
		case c == '{' || c == '[' || (c == ',' && depth <= levels):
			out.WriteByte(c)
			if c != ',' {
				depth++
			}
			if depth <= levels {
				breakLine(depth)
			}
		case c == '}' || c == ']':
			depth--
			if depth < levels {
				breakLine(depth)
			}
			out.WriteByte(c)
		case c == ',':
			out.WriteString(e.style.comma)
		case c == ':' && depth == 1 && like.Is(Object):
			out.WriteString(e.colon(like))
		case c == ':':
			out.WriteString(e.style.colon)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// multilineDepth returns how many levels of n are broken into lines. If all of them are, it returns
// a large number, so that a deeper value is fully broken up too.
func (e *Editor) multilineDepth(n Node) int {
	const unlimited = 1 << 10
	if !n.First().Exists() || !strings.Contains(e.spaceBefore(n.First()), "\n") {
		return 0
	}
	if inner := templateChild(n.Children()); inner.Exists() {
		return 1 + e.multilineDepth(inner)
	}
	return unlimited
}
