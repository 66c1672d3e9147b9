package inspector

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

func (p *mapPane) footer() ui.Line {
	switch {
	case p.isLargeWorld() && (p.extent.LoadingNewKey() || p.chart.LoadingNewKey()):
		return ui.Yellow.Text("reading…")
	case !p.fitted || p.suspended:
		return nil
	}

	var mode, occupancy, scale ui.Line
	switch {
	case p.dragging():
		mode = ui.Yellow.Bold("moving " + p.dragged.String())
	case p.follow:
		mode = ui.Muted.Text("following")
	}
	if n := p.cursorOccupants().total; n > 1 && p.focus == mapID {
		occupancy = ui.Yellow.Text(formatCount(n) + " here")
	}
	if p.grid.width != 1 {
		scale = ui.Muted.Text(fmt.Sprintf("%.4g a cell", p.grid.width))
	}
	x, y := p.cursorCoordinates()
	position := ui.Muted.Text(fmt.Sprintf("%s %.6g, %s %.6g", p.grid.x.name, x, p.grid.y.name, y))
	return ui.Spaced(2, mode, occupancy, position, scale)
}

func (p *mapPane) draw(c ui.Canvas, focused bool) {
	switch err := cmp.Or(p.extent.Err, p.chart.Err); {
	case !p.grid.x.exists():
		c.DrawMessage(ui.Muted, "No component has an x and a y. In this pane, x picks any two numbers to draw by.")
		return
	case p.suspended:
		c.DrawMessage(ui.Muted, "The world is large, so it is drawn only while this pane has the focus: press 2.")
		return
	case err != nil:
		c.DrawMessage(ui.Red, link.Message(err))
		return
	case !p.fitted:
		return
	}

	p.drawTerrain(c)
	p.drawEntities(c)
	if cell, ok := p.selectedCell(); ok {
		selected := cellSummary{count: 1, glyph: p.marker.Value.glyph}
		p.drawCell(c, cell, selected.symbol().On(ui.Selected))
	}
	if focused {
		at := p.cursor.Sub(p.view.Min)
		c.SetCursor(at.X, at.Y)
	}
}

// drawEntities draws the chart. After a zoom, it draws the old chart at the new scale until the new
// chart arrives.
func (p *mapPane) drawEntities(c ui.Canvas) {
	shown := p.chart.Value
	rescaled := shown.cells != nil && shown.grid.key() != p.grid.key()
	for y := p.view.Min.Y; y < p.view.Max.Y; y++ {
		for x := p.view.Min.X; x < p.view.Max.X; x++ {
			cell := image.Pt(x, y)
			chartCell := cell
			if rescaled {
				chartCell = shown.grid.cell(p.grid.corner(cell))
			}
			if summary, ok := shown.at(chartCell, p.extent.Value.tiled); ok {
				p.drawCell(c, cell, summary.symbol())
			}
		}
	}
}

// drawCell draws a symbol in a cell, unless the symbol would cross the right edge of the pane.
func (p *mapPane) drawCell(c ui.Canvas, cell image.Point, symbol ui.Line) {
	if at := cell.Sub(p.view.Min); at.X+symbol.Width() <= c.W {
		c.Put(at.X, at.Y, symbol)
	}
}

// at returns the summary to draw in a cell, if there is one. In a tiled level, entities that are
// drawn as blocks form a solid surface at any scale.
func (c chart) at(cell image.Point, tiled bool) (summary cellSummary, ok bool) {
	summary, ok = c.cells[cell]
	if !tiled {
		return summary, ok
	}
	switch {
	case !ok && c.grid.width < 1: // zoomed in, a block fills every cell of its tile
		x, y := c.grid.corner(cell)
		summary = c.cells[c.grid.cell(math.Floor(x), math.Floor(y))]
		ok = summary.isBlock()
	case c.grid.width > 1 && summary.isBlock(): // zoomed out, several blocks look like one
		summary.count = 1
	}
	return summary, ok
}

// isBlock reports whether the glyph is one of Unicode's block elements, such as █.
func (c cellSummary) isBlock() bool {
	return strings.ContainsFunc(c.glyph.String(), func(r rune) bool { return r >= '▀' && r <= '▟' })
}

// symbol returns what a cell shows: the glyph of one entity, the number of up to nine, or a shade
// that is denser for each power of ten.
func (c cellSummary) symbol() ui.Line {
	symbol := c.glyph
	switch {
	case c.count >= 1000:
		symbol = ui.Orange.Text("█")
	case c.count >= 100:
		symbol = ui.Orange.Text("▓")
	case c.count >= 10:
		symbol = ui.Orange.Text("▒")
	case c.count > 1:
		symbol = ui.Orange.Bold(formatCount(c.count))
	case symbol == nil:
		symbol = ui.Cyan.Text("•")
	}
	if c.matches > 0 {
		return symbol.On(ui.Matched)
	}
	return symbol
}
