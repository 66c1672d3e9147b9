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

const (
	// bullet stands for an entity that has no glyph.
	bullet = "•"
	// crowdSize is how many entities with one glyph in one cell are drawn as dots, and not as that glyph.
	crowdSize = 4
	// denseSize is how many entities in one cell make its dots orange.
	denseSize = 10
	// maxHidingWidth limits the part of the footer that says which entities are hidden.
	maxHidingWidth = 20
)

func (p *mapPane) footer() ui.Line {
	switch {
	case p.isLargeWorld() && (p.extent.LoadingNewKey() || p.chart.LoadingNewKey()):
		return ui.Yellow.Text("reading…")
	case !p.fitted || p.suspended:
		return nil
	}

	var depthLimit, mode, hiding, occupancy, scale ui.Line
	switch {
	case p.dragging():
		mode = ui.Yellow.Bold("moving " + p.dragged.String())
	case p.follow:
		mode = ui.Muted.Text("following")
	}
	if p.hidden != nil {
		hiding = ui.Yellow.Text("hiding " + p.hiddenText).Fit(maxHidingWidth)
	}
	if n := p.cursorOccupants().total; n > 1 && p.focus == mapID {
		occupancy = ui.Yellow.Text(formatCount(n) + " here")
	}
	if p.grid.width != 1 {
		scale = ui.Muted.Text(fmt.Sprintf("%.4g a cell", p.grid.width))
	}
	x, y := p.cursorCoordinates()
	position := ui.Muted.Text(fmt.Sprintf("%s %s, %s %s", p.grid.x.name, p.grid.format(x), p.grid.y.name, p.grid.format(y)))
	if p.grid.parent.exists() {
		position = ui.Join(ui.Muted.Text("world "), position)
	}
	if p.grid.sumsAncestors() && p.depth.Value > maxAncestors {
		depthLimit = ui.Yellow.Text(fmt.Sprintf("only %d ancestors added", maxAncestors))
	}
	return ui.Spaced(2, depthLimit, hiding, mode, occupancy, position, scale)
}

// readError returns the error of a failed read that the map depends on, or nil.
func (p *mapPane) readError() error {
	if p.grid.sumsAncestors() && p.depth.Err != nil {
		return p.depth.Err
	}
	return cmp.Or(p.extent.Err, p.chart.Err)
}

func (p *mapPane) draw(c ui.Canvas, focused bool) {
	switch err := p.readError(); {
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
		symbol := p.marker.Value.glyph
		if symbol == nil {
			symbol = ui.Cyan.Text(bullet)
		}
		p.drawCell(c, cell, symbol.On(ui.Selected))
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
				p.drawCell(c, cell, shown.symbol(summary, p.extent.Value.tiled))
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
	if ok || !tiled || c.grid.width >= 1 {
		return summary, ok
	}
	// Zoomed in, a block fills every cell of its tile.
	x, y := c.grid.corner(cell)
	summary = c.cells[c.grid.cell(math.Floor(x), math.Floor(y))]
	return summary, summary.isBlock()
}

// isBlock reports whether the glyph is one of Unicode's block elements, such as █.
func (c cellSummary) isBlock() bool {
	return strings.ContainsFunc(c.appearance.glyph.String(), func(r rune) bool { return r >= '▀' && r <= '▟' })
}

// symbol returns what a cell shows: the glyph of its most telling entity, or else braille dots. A
// level of tiles keeps its glyphs at any scale.
func (c chart) symbol(cell cellSummary, tiled bool) ui.Line {
	symbol := cell.appearance.glyph
	if symbol == nil || (cell.sameGlyphCount >= crowdSize && !tiled) {
		symbol = c.dots(cell)
	}
	if cell.matches > 0 {
		return symbol.On(ui.Matched)
	}
	return symbol
}

// dots returns the symbol of a cell that shows no glyph. The dots mark the places of its entities if
// those are known and can differ, and otherwise show how many there are.
func (c chart) dots(cell cellSummary) ui.Line {
	color := cmp.Or(cell.appearance.color, ui.Cyan)
	if cell.count >= denseSize {
		color = ui.Orange
	}
	switch {
	case cell.dots != 0 && c.grid.isCoarse():
		return color.Bold(string(brailleBlank + cell.dots))
	case cell.count == 1 && !c.grid.isCoarse():
		return color.Text(bullet)
	}
	return color.Bold(string(density(cell.count, c.busiest)))
}
