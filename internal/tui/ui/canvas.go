package ui

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
)

// Canvas is a rectangle of a screen. Its coordinates start at its own top
// left, and what falls outside it is not drawn.
type Canvas struct {
	W, H   int
	origin image.Point
	*surface
}

type surface struct {
	stride int
	cells  []span // the cell after a wide character has no text
	cursor *image.Point
}

// NewCanvas returns a blank screen.
func NewCanvas(w, h int) Canvas {
	w, h = max(w, 0), max(h, 0)
	c := Canvas{W: w, H: h, surface: &surface{stride: w, cells: make([]span, w*h)}}
	for i := range c.cells {
		c.cells[i].text = " "
	}
	return c
}

// Rect returns the rectangle with a corner and a size.
func Rect(x, y, w, h int) image.Rectangle { return image.Rect(x, y, x+max(w, 0), y+max(h, 0)) }

// Sub returns a part of c.
func (c Canvas) Sub(r image.Rectangle) Canvas {
	r = r.Intersect(Rect(0, 0, c.W, c.H))
	return Canvas{r.Dx(), r.Dy(), c.origin.Add(r.Min), c.surface}
}

// Below returns c without its first rows.
func (c Canvas) Below(rows int) Canvas { return c.Sub(Rect(0, rows, c.W, c.H)) }

func (c Canvas) row(y int) []span {
	start := (c.origin.Y + y) * c.stride
	return c.cells[start : start+c.stride]
}

// Put draws a line, cut with an ellipsis at the right edge, and returns the column after it.
func (c Canvas) Put(x, y int, line Line) int {
	if y < 0 || y >= c.H || x < 0 {
		return x
	}
	row := c.row(y)
	for g := range line.Fit(c.W - x).glyphs() {
		from, to := c.origin.X+x, c.origin.X+x+g.width
		// A wide character that is partly covered goes altogether.
		for i := from; row[i].text == ""; i-- {
			if row[i-1].text != "" {
				row[i-1].text = " "
				clearTail(row, i)
			}
		}
		clearTail(row, to)
		row[from] = g.span
		for i := from + 1; i < to; i++ {
			row[i] = span{style: g.style}
		}
		x += g.width
	}
	return x
}

func clearTail(row []span, from int) {
	for i := from; i < len(row) && row[i].text == ""; i++ {
		row[i].text = " "
	}
}

// PutRight draws a line against the right edge, and returns the column where it starts.
func (c Canvas) PutRight(y int, line Line) int {
	x := max(c.W-line.Width(), 0)
	c.Put(x, y, line)
	return x
}

// Say fills c with a quiet message, for when there is nothing else to show.
func (c Canvas) Say(color Color, text string) {
	y := 0
	for paragraph := range strings.SplitSeq(text, "\n") {
		for _, line := range color.Text(paragraph).Wrap(c.W - 2) {
			c.Put(1, y, line)
			y++
		}
	}
}

// Restyle changes the style of every cell.
func (c Canvas) Restyle(change func(*Style)) {
	for y := range c.H {
		i, row := c.origin.X, c.row(y)
		for ; i < c.origin.X+c.W; i++ {
			change(&row[i].style)
		}
	}
}

// Select marks a row as the selected one.
func (c Canvas) Select(y int, focused bool) {
	c.Sub(Rect(0, y, c.W, 1)).Restyle(func(s *Style) {
		s.Bg = Resting
		if focused {
			s.Bg = Selected
		}
		if s.Fg == Faint {
			s.Fg = Muted
		}
	})
}

// Frame clears c, draws a border with a title and a footer, and returns the inside.
func (c Canvas) Frame(color Color, title, footer Line) Canvas {
	if c.W < 2 || c.H < 2 {
		return c.Sub(image.Rectangle{})
	}
	b, inner := lipgloss.RoundedBorder(), c.W-2
	side := Join(color.Text(b.Left), Space(inner), color.Text(b.Right))
	for y := 1; y < c.H-1; y++ {
		c.Put(0, y, side)
	}
	c.Put(0, 0, color.Text(b.TopLeft+strings.Repeat(b.Top, inner)+b.TopRight))
	c.Put(0, c.H-1, color.Text(b.BottomLeft+strings.Repeat(b.Bottom, inner)+b.BottomRight))
	edges := c.Sub(Rect(1, 0, inner, c.H))
	if len(title) > 0 {
		edges.Put(0, 0, Join(Space(1), title.Fit(inner-2), Space(1)))
	}
	if len(footer) > 0 {
		edges.PutRight(c.H-1, Join(Space(1), footer.Fit(inner-2), Space(1)))
	}
	return c.Sub(Rect(1, 1, inner, c.H-2))
}

// SetCursor shows the terminal's cursor.
func (c Canvas) SetCursor(x, y int) {
	if at := image.Pt(x, y); at.In(Rect(0, 0, c.W, c.H)) {
		c.cursor = new(at.Add(c.origin))
	}
}

// Render spells the whole screen for the terminal. The cursor is nil if hidden.
func (c Canvas) Render(t *Theme) (text string, cursor *image.Point) {
	var out, run strings.Builder
	for y := range c.H {
		if y > 0 {
			out.WriteByte('\n')
		}
		row := c.row(y)
		for len(row) > 0 && row[len(row)-1] == (span{text: " "}) {
			row = row[:len(row)-1]
		}
		for i, cell := range row {
			run.WriteString(cell.text)
			if i+1 == len(row) || row[i+1].style != cell.style {
				t.write(&out, cell.style, run.String())
				run.Reset()
			}
		}
	}
	return out.String(), c.cursor
}

// View returns the whole screen, with its cursor.
func (c Canvas) View(t *Theme) tea.View {
	text, cursor := c.Render(t)
	v := tea.NewView(text)
	if cursor != nil {
		v.Cursor = tea.NewCursor(cursor.X, cursor.Y)
	}
	return v
}

// Usable returns the terminal's size, or the classic one if it has none.
func Usable(size tea.WindowSizeMsg) image.Point {
	if size.Width <= 0 || size.Height <= 0 {
		return image.Pt(80, 24)
	}
	return image.Pt(size.Width, size.Height)
}
