package ui

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// Canvas is a rectangular part of a screen. Coordinates are relative to its top left corner, and
// anything drawn outside it is clipped. Later drawing covers earlier drawing.
//
// A Canvas keeps its own cells instead of using a lipgloss.Canvas, because filling and rendering
// one of those costs about as much as all the rest of a frame.
type Canvas struct {
	W, H int
	// origin is the position of the top left corner on the screen.
	origin image.Point
	screen *screenBuffer
}

// screenBuffer holds the cells that a canvas shares with all of its parts.
type screenBuffer struct {
	width int
	// cells holds one span for each cell, row by row. A wide character is stored in its first
	// cell, and its continuation cells have no text.
	cells []span
	// cursor is the position of the terminal's cursor, or nil if the cursor is hidden.
	cursor *image.Point
}

var blankCell = span{text: " "}

// NewCanvas returns a canvas that covers a new, blank screen.
func NewCanvas(width, height int) Canvas {
	width, height = max(width, 0), max(height, 0)
	cells := make([]span, width*height)
	for i := range cells {
		cells[i] = blankCell
	}
	return Canvas{W: width, H: height, screen: &screenBuffer{width: width, cells: cells}}
}

// Rect returns the rectangle with the given top left corner and size. A negative size counts as 0.
func Rect(x, y, width, height int) image.Rectangle {
	return image.Rect(x, y, x+max(width, 0), y+max(height, 0))
}

// Sub returns the part of c that lies inside r. Drawing on the part draws on c.
func (c Canvas) Sub(r image.Rectangle) Canvas {
	r = r.Intersect(Rect(0, 0, c.W, c.H))
	return Canvas{W: r.Dx(), H: r.Dy(), origin: c.origin.Add(r.Min), screen: c.screen}
}

// Below returns c without the given number of rows at its top.
func (c Canvas) Below(rows int) Canvas { return c.Sub(Rect(0, rows, c.W, c.H)) }

// screenRow returns the cells of the whole screen row that holds row y of c.
func (c Canvas) screenRow(y int) []span {
	start := (c.origin.Y + y) * c.screen.width
	return c.screen.cells[start : start+c.screen.width]
}

// Put draws a line, truncated with an ellipsis at the right edge, and returns the column after it.
func (c Canvas) Put(x, y int, line Line) int {
	if y < 0 || y >= c.H || x < 0 {
		return x
	}
	row := c.screenRow(y)
	for g := range line.Fit(c.W - x).glyphs() {
		setGlyph(row, c.origin.X+x, g)
		x += g.width
	}
	return x
}

// setGlyph stores a glyph in a screen row, and erases any wide character that it partly covers.
func setGlyph(row []span, x int, g glyph) {
	end := x + g.width
	eraseSplitGlyph(row, x)
	eraseSplitGlyph(row, end)

	row[x] = g.span
	for i := x + 1; i < end; i++ {
		row[i] = span{style: g.style}
	}
}

// eraseSplitGlyph replaces a wide character with spaces, if x is one of its continuation cells.
func eraseSplitGlyph(row []span, x int) {
	if x >= len(row) || row[x].text != "" {
		return
	}
	for row[x].text == "" {
		x--
	}
	row[x].text = " "
	for i := x + 1; i < len(row) && row[i].text == ""; i++ {
		row[i].text = " "
	}
}

// PutRight draws a line against the right edge, and returns the column where the line starts.
func (c Canvas) PutRight(y int, line Line) int {
	x := max(c.W-line.Width(), 0)
	c.Put(x, y, line)
	return x
}

// DrawMessage draws a wrapped message from the top of c. It is for a pane with nothing else to show.
func (c Canvas) DrawMessage(color Color, text string) {
	y := 0
	for paragraph := range strings.SplitSeq(text, "\n") {
		for _, line := range color.Text(paragraph).Wrap(c.W - 2) {
			c.Put(1, y, line)
			y++
		}
	}
}

// Restyle applies change to the style of every cell of c.
func (c Canvas) Restyle(change func(*Style)) {
	for y := range c.H {
		row := c.screenRow(y)
		for x := range c.W {
			change(&row[c.origin.X+x].style)
		}
	}
}

// Select highlights row y as the selected row of a pane, more strongly if the pane is focused.
func (c Canvas) Select(y int, focused bool) {
	background := SelectedUnfocused
	if focused {
		background = Selected
	}
	c.Sub(Rect(0, y, c.W, 1)).Restyle(func(s *Style) { s.Bg = background })
}

// SetCursor shows the terminal's cursor at a position, unless the position is outside c.
func (c Canvas) SetCursor(x, y int) {
	if at := image.Pt(x, y); at.In(Rect(0, 0, c.W, c.H)) {
		c.screen.cursor = new(at.Add(c.origin))
	}
}

// View renders the screen and its cursor for Bubble Tea. Call it on the result of [NewCanvas].
func (c Canvas) View(theme *Theme) tea.View {
	view := tea.NewView(c.render(theme))
	if cursor := c.screen.cursor; cursor != nil {
		view.Cursor = tea.NewCursor(cursor.X, cursor.Y)
	}
	return view
}

// render returns the screen as text with escape sequences, without blanks at the ends of rows.
func (c Canvas) render(theme *Theme) string {
	var out strings.Builder
	out.Grow(2 * len(c.screen.cells))
	var run []byte // the text of neighbouring cells that share a style
	for y := range c.H {
		if y > 0 {
			out.WriteByte('\n')
		}
		row := c.screenRow(y)
		for len(row) > 0 && row[len(row)-1] == blankCell {
			row = row[:len(row)-1]
		}
		for x, cell := range row {
			run = append(run, cell.text...)
			if x+1 == len(row) || row[x+1].style != cell.style {
				theme.write(&out, cell.style, run)
				run = run[:0]
			}
		}
	}
	return out.String()
}
