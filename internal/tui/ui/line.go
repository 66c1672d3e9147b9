package ui

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/tui/escape"
)

// Line is one row of styled text. All text enters a line through [Text], which escapes control
// codes, so a line is always safe to print.
type Line []span

// span is a run of text in one style.
type span struct {
	text  string
	style Style
}

// Text returns a line of text in one style, with its control codes escaped.
func Text(style Style, text string) Line {
	if text == "" {
		return nil
	}
	if !isPrintableASCII(text) {
		text = escape.Line(text)
	}
	return Line{{text, style}}
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Text returns a line of text in the colour c.
func (c Color) Text(text string) Line { return Text(Style{Fg: c}, text) }

// Bold returns a line of bold text in the colour c.
func (c Color) Bold(text string) Line { return Text(Style{Fg: c, Bold: true}, text) }

// Space returns a line of n spaces.
func Space(n int) Line { return Line(nil).appendSpaces(n) }

func (l Line) appendSpaces(n int) Line {
	if n <= 0 {
		return l
	}
	return append(l, span{text: strings.Repeat(" ", n)})
}

// Join concatenates lines.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Spaced concatenates lines, with gap spaces between those that are not empty.
func Spaced(gap int, parts ...Line) Line {
	var out Line
	for _, part := range parts {
		if len(out) > 0 && len(part) > 0 {
			out = out.appendSpaces(gap)
		}
		out = append(out, part...)
	}
	return out
}

// String returns the text of l without its styles.
func (l Line) String() string {
	var out strings.Builder
	for _, s := range l {
		out.WriteString(s.text)
	}
	return out.String()
}

// Width returns the number of terminal cells that l occupies.
func (l Line) Width() int {
	width := 0
	for g := range l.glyphs() {
		width += g.width
	}
	return width
}

// With returns a copy of l with change applied to each of its styles.
func (l Line) With(change func(*Style)) Line {
	out := slices.Clone(l)
	for i := range out {
		change(&out[i].style)
	}
	return out
}

// On returns a copy of l with the given background.
func (l Line) On(background Color) Line {
	return l.With(func(s *Style) { s.Bg = background })
}

// glyph is one grapheme cluster, which a reader sees as one character, and its width in cells.
type glyph struct {
	span
	width int
}

// glyphs iterates over the glyphs of l, and skips those that have no width.
func (l Line) glyphs() iter.Seq[glyph] {
	return func(yield func(glyph) bool) {
		for _, s := range l {
			for rest := s.text; rest != ""; {
				text, width := rest[:1], 1
				// An ASCII character is a whole glyph unless a combining mark follows it.
				if rest[0] >= utf8.RuneSelf || (len(rest) > 1 && rest[1] >= utf8.RuneSelf) {
					// Terminals disagree on the width of joined emoji. WcWidth is the method that
					// Bubble Tea's renderer uses by default.
					text, width = ansi.FirstGraphemeCluster(rest, ansi.WcWidth)
				}
				rest = rest[len(text):]
				if width > 0 && !yield(glyph{span{text, s.style}, width}) {
					return
				}
			}
		}
	}
}

// lineBuilder builds a line from glyphs, and merges neighbours of the same style into one span.
type lineBuilder struct {
	line Line
	// text and style belong to the last span, which is not yet in line.
	text  []byte
	style Style
}

func (b *lineBuilder) add(s span) {
	if s.style != b.style {
		b.endSpan()
		b.style = s.style
	}
	b.text = append(b.text, s.text...)
}

func (b *lineBuilder) endSpan() {
	if len(b.text) > 0 {
		b.line = append(b.line, span{string(b.text), b.style})
		b.text = b.text[:0]
	}
}

func (b *lineBuilder) finish() Line {
	b.endSpan()
	return b.line
}

// Cut returns the cells of l in the range [from, to). A wide character that lies partly outside
// the range is replaced by spaces.
func (l Line) Cut(from, to int) Line {
	var out lineBuilder
	x := 0
	for g := range l.glyphs() {
		if x >= to {
			break
		}
		cellsInRange := min(x+g.width, to) - max(x, from)
		if cellsInRange == g.width {
			out.add(g.span)
		} else if cellsInRange > 0 {
			out.add(span{strings.Repeat(" ", cellsInRange), g.style})
		}
		x += g.width
	}
	return out.finish()
}

// Fit truncates l to at most width cells, and ends it with an ellipsis if any text is lost.
func (l Line) Fit(width int) Line {
	switch {
	case !l.isWiderThan(width):
		return l
	case width <= 0:
		return nil
	}
	return Join(l.Cut(0, width-1), Muted.Text("…"))
}

// isWiderThan reports whether l overflows width. It measures no more of a long line than it must.
func (l Line) isWiderThan(width int) bool {
	x := 0
	for g := range l.glyphs() {
		x += g.width
		if x > width {
			return true
		}
	}
	return false
}

// TrimRight returns l without the spaces at its end.
func (l Line) TrimRight() Line {
	for i, s := range slices.Backward(l) {
		if text := strings.TrimRight(s.text, " "); text != "" {
			return Join(l[:i], Line{{text, s.style}})
		}
	}
	return nil
}

// Left truncates or pads l to exactly width cells, aligned to the left.
func (l Line) Left(width int) Line {
	l = l.Fit(width)
	return Join(l, Space(width-l.Width()))
}

// Right truncates or pads l to exactly width cells, aligned to the right.
func (l Line) Right(width int) Line {
	l = l.Fit(width)
	return Join(Space(width-l.Width()), l)
}

// Wrap breaks l into rows of at most width cells, after a space where possible. It returns at
// least one row.
func (l Line) Wrap(width int) []Line {
	var rows []Line
	var pending []glyph // the glyphs that are not yet in a row
	pendingWidth := 0
	endRow := func(length int) {
		var row lineBuilder
		for _, g := range pending[:length] {
			row.add(g.span)
			pendingWidth -= g.width
		}
		rows = append(rows, row.finish())
		pending = pending[length:]
	}

	for g := range l.glyphs() {
		if pendingWidth+g.width > width && len(pending) > 0 {
			endRow(breakPoint(pending))
		}
		pending = append(pending, g)
		pendingWidth += g.width
	}
	endRow(len(pending))
	return rows
}

// breakPoint returns how many glyphs of a full row stay on it: those up to the last space in its
// second half, or all of them if there is no such space. The row's final glyph is not considered.
func breakPoint(row []glyph) int {
	for i := len(row) - 2; i > len(row)/2; i-- {
		if row[i].text == " " {
			return i + 1
		}
	}
	return len(row)
}
