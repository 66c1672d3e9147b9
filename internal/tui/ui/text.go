package ui

import (
	"iter"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/tui/render"
)

// Line is a row of styled text. It is made only by [Text], which spells
// control codes as escapes, so nothing from a world can drive the terminal.
type Line []span

type span struct {
	text  string
	style Style
}

// Text returns text in a style.
func Text(style Style, text string) Line {
	if text == "" {
		return nil
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = render.Line(text)
	}
	return Line{{text, style}}
}

// Text returns text in the colour c.
func (c Color) Text(text string) Line { return Text(Style{Fg: c}, text) }

// Bold returns bold text in the colour c.
func (c Color) Bold(text string) Line { return Text(Style{Fg: c, Bold: true}, text) }

// Space returns n spaces.
func Space(n int) Line { return Plain.Text(strings.Repeat(" ", max(n, 0))) }

// Join puts lines end to end.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Spaced is [Join] with a gap between the parts that are not empty.
func Spaced(gap int, parts ...Line) (out Line) {
	for _, part := range parts {
		if len(out) > 0 && len(part) > 0 {
			out = append(out, Space(gap)...)
		}
		out = append(out, part...)
	}
	return out
}

// String returns the text alone.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// Width returns how many cells l takes.
func (l Line) Width() (n int) {
	for g := range l.glyphs() {
		n += g.width
	}
	return n
}

// With returns l with every style changed.
func (l Line) With(change func(*Style)) Line {
	out := slices.Clone(l)
	for i := range out {
		change(&out[i].style)
	}
	return out
}

// On returns l on a background.
func (l Line) On(bg Color) Line { return l.With(func(s *Style) { s.Bg = bg }) }

// glyph is one character as the reader sees it.
type glyph struct {
	span
	width int
}

func (l Line) glyphs() iter.Seq[glyph] {
	return func(yield func(glyph) bool) {
		for _, s := range l {
			for rest := s.text; rest != ""; {
				text, width := rest[:1], 1
				if rest[0] >= 0x80 || (len(rest) > 1 && rest[1] >= 0x80) {
					// Terminals disagree about joined emoji; this is the measure that the renderer starts with.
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

func (l Line) add(s span) Line {
	if last := len(l) - 1; last >= 0 && l[last].style == s.style {
		l[last].text += s.text
		return l
	}
	return append(l, s)
}

// Cut returns the cells of l in [from, to). Half a wide character is a space.
func (l Line) Cut(from, to int) (out Line) {
	x := 0
	for g := range l.glyphs() {
		if x >= to {
			break
		}
		if inside := min(x+g.width, to) - max(x, from); inside == g.width {
			out = out.add(g.span)
		} else if inside > 0 {
			out = out.add(span{strings.Repeat(" ", inside), g.style})
		}
		x += g.width
	}
	return out
}

// Fit cuts l to a width, with an ellipsis if anything is lost.
func (l Line) Fit(width int) Line {
	x := 0
	for g := range l.glyphs() {
		x += g.width
		if x > width && width > 0 {
			return Join(l.Cut(0, width-1), Muted.Text("…"))
		} else if x > width {
			return nil
		}
	}
	return l
}

// Left fits l to exactly a width, against the left edge.
func (l Line) Left(width int) Line {
	l = l.Fit(width)
	return Join(l, Space(width-l.Width()))
}

// Right fits l to exactly a width, against the right edge.
func (l Line) Right(width int) Line {
	l = l.Fit(width)
	return Join(Space(width-l.Width()), l)
}

// Wrap breaks l into rows no wider than width, after a space where it can.
func (l Line) Wrap(width int) (rows []Line) {
	var row []glyph
	flush := func(n int) {
		var out Line
		for _, g := range row[:n] {
			out, width = out.add(g.span), width+g.width
		}
		rows, row = append(rows, out), row[n:]
	}
	for g := range l.glyphs() {
		if g.width > width && len(row) > 0 {
			n := len(row)
			for i := n - 1; i > len(row)/2 && n == len(row); i-- {
				if row[i].text == " " {
					n = i + 1
				}
			}
			flush(n)
		}
		row, width = append(row, g), width-g.width
	}
	flush(len(row))
	return rows
}
