package ui

import (
	"image"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
)

// frameStyle draws the border of panes and dialogs.
var frameStyle = lipgloss.NewStyle().Border(lipgloss.RoundedBorder())

// FrameStyle returns the Lip Gloss style that draws the same border as [Canvas.Frame], for a view
// that does not use a canvas.
func (t *Theme) FrameStyle(color Color) lipgloss.Style {
	return frameStyle.BorderForeground(t.Style(Style{Fg: color}).GetForeground())
}

// Frame clears c and draws a border around it, with a title at the top left and a footer at the
// bottom right. It returns the area inside the border.
func (c Canvas) Frame(color Color, title, footer Line) Canvas {
	if c.W < 2 || c.H < 2 {
		return c.Sub(image.Rectangle{})
	}

	rows := frameRowsOfWidth(c.W)
	c.putFrameRow(0, rows.top, color)
	for y := 1; y < c.H-1; y++ {
		c.putFrameRow(y, rows.middle, color)
	}
	c.putFrameRow(c.H-1, rows.bottom, color)

	betweenCorners := c.Sub(Rect(1, 0, c.W-2, c.H))
	betweenCorners.Put(0, 0, FrameLabel(title, c.W))
	betweenCorners.PutRight(c.H-1, FrameLabel(footer, c.W))
	return c.Sub(Rect(1, 1, c.W-2, c.H-2))
}

// FrameLabel pads and truncates a title or footer to fit between the corners of a frame.
func FrameLabel(label Line, frameWidth int) Line {
	if len(label) == 0 {
		return nil
	}
	room := frameWidth - frameStyle.GetHorizontalFrameSize()
	return Join(Space(1), label.Fit(room-2), Space(1)).Fit(room)
}

// putFrameRow fills row y with the given cells. Only the border characters among them are coloured.
func (c Canvas) putFrameRow(y int, cells []string, color Color) {
	row := c.screenRow(y)
	eraseSplitGlyph(row, c.origin.X)
	eraseSplitGlyph(row, c.origin.X+c.W)
	for x, text := range cells {
		cell := span{text: text}
		if text != " " {
			cell.style.Fg = color
		}
		row[c.origin.X+x] = cell
	}
}

// frameRows holds the text of each cell in the three kinds of row of an empty frame.
type frameRows struct {
	top    []string
	middle []string
	bottom []string
}

// frameCache maps a width to its frameRows, so that borders are not rendered again on every redraw.
var frameCache sync.Map

func frameRowsOfWidth(width int) frameRows {
	if cached, ok := frameCache.Load(width); ok {
		return cached.(frameRows)
	}
	inside := strings.Repeat(" ", width-frameStyle.GetHorizontalFrameSize())
	lines := strings.Split(frameStyle.Render(inside), "\n")
	rows := frameRows{
		top:    strings.Split(lines[0], ""),
		middle: strings.Split(lines[1], ""),
		bottom: strings.Split(lines[2], ""),
	}
	frameCache.Store(width, rows)
	return rows
}
