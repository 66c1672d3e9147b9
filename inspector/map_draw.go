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
	var mode, here, scale ui.Line
	switch {
	case p.dragging():
		mode = ui.Yellow.Bold("moving " + p.dragged.String())
	case p.follow:
		mode = ui.Muted.Text("following")
	}
	if n := p.cursorOccupants().total; n > 1 && p.focus == mapID {
		here = ui.Yellow.Text(formatCount(n) + " here")
	}
	if p.grid.width != 1 {
		scale = ui.Muted.Text(fmt.Sprintf("%.4g a cell", p.grid.width))
	}
	x, y := p.cursorCoordinates()
	return ui.Spaced(2, mode, here, ui.Muted.Text(fmt.Sprintf("%s %.6g, %s %.6g", p.grid.x.name, x, p.grid.y.name, y)), scale)
}

func (p *mapPane) draw(c ui.Canvas, focused bool) {
	switch err := cmp.Or(p.extent.Err, p.chart.Err); {
	case !p.grid.x.exists():
		c.Say(ui.Muted, "No component has an x and a y. In this pane, x picks any two numbers to draw by.")
		return
	case p.suspended:
		c.Say(ui.Muted, "The world is large, so it is drawn only while this pane has the focus: press 2.")
		return
	case err != nil:
		c.Say(ui.Red, link.Message(err))
		return
	case !p.fitted:
		return
	}
	p.drawTerrain(c)
	put := func(cell image.Point, glyph ui.Line) {
		if at := cell.Sub(p.view.Min); at.X+glyph.Width() <= c.W {
			c.Put(at.X, at.Y, glyph)
		}
	}
	// Until the reply to a zoom arrives, the last one is drawn at the new scale.
	shown := p.chart.Value
	rescaled := shown.cells != nil && shown.grid.key() != p.grid.key()
	for y := p.view.Min.Y; y < p.view.Max.Y; y++ {
		for x := p.view.Min.X; x < p.view.Max.X; x++ {
			cell := image.Pt(x, y)
			if rescaled {
				cell = shown.grid.cell(p.grid.corner(cell))
			}
			if here, ok := shown.at(cell, p.extent.Value.tiled); ok {
				put(image.Pt(x, y), here.symbol())
			}
		}
	}
	if cell, ok := p.selectedCell(); ok {
		put(cell, cellSummary{count: 1, glyph: p.marker.Value.glyph}.symbol().On(ui.Selected))
	}
	if focused {
		at := p.cursor.Sub(p.view.Min)
		c.SetCursor(at.X, at.Y)
	}
}

func (p *mapPane) drawTerrain(c ui.Canvas) {
	if p.extent.Value.terrain == "" {
		return
	}
	tiles := p.terrain.Value
	for y := range c.H {
		row := make([]rune, c.W)
		for x := range row {
			row[x] = ' '
			wx, wy := p.grid.corner(p.view.Min.Add(image.Pt(x, y)))
			if wx >= 0 && wy >= 0 && int(wy) < len(tiles) && int(wx) < len(tiles[int(wy)]) {
				row[x] = tiles[int(wy)][int(wx)]
			}
			if row[x] < ' ' || (row[x] > '~' && ui.Plain.Text(string(row[x])).Width() != 1) {
				row[x] = '?'
			}
		}
		c.Put(0, y, ui.Faint.Text(string(row)))
	}
}

// at returns what to draw in a cell. In a level of tiles, blocks stay a solid surface at any scale.
func (c chart) at(cell image.Point, tiled bool) (here cellSummary, ok bool) {
	here, ok = c.cells[cell]
	switch {
	case !tiled:
	case !ok && c.grid.width < 1:
		x, y := c.grid.corner(cell)
		here = c.cells[c.grid.cell(math.Floor(x), math.Floor(y))]
		ok = here.isBlock()
	case c.grid.width > 1 && here.isBlock():
		here.count = 1
	}
	return here, ok
}

func (c cellSummary) isBlock() bool {
	return strings.ContainsFunc(c.glyph.String(), func(r rune) bool { return r >= '▀' && r <= '▟' })
}

// symbol is an entity's glyph or, for several, their number and then ever darker shades.
func (c cellSummary) symbol() ui.Line {
	look := c.glyph
	switch {
	case c.count >= 1000:
		look = ui.Orange.Text("█")
	case c.count >= 100:
		look = ui.Orange.Text("▓")
	case c.count >= 10:
		look = ui.Orange.Text("▒")
	case c.count > 1:
		look = ui.Orange.Bold(formatCount(c.count))
	case look == nil:
		look = ui.Cyan.Text("•")
	}
	if c.matches > 0 {
		return look.On(ui.Matched)
	}
	return look
}
