package inspector

import (
	"image"
	"math"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
)

// minCellSize is the width of a cell, in world units, at the greatest zoom.
const minCellSize = 1e-9

// resize changes the size of the view, and keeps its centre.
func (p *mapPane) resize(size image.Point) {
	if p.view.Size() == size {
		return
	}
	origin := p.view.Min.Add(p.view.Size().Sub(size).Div(2))
	p.view = ui.Rect(origin.X, origin.Y, size.X, size.Y)
	if p.fitted && p.follow {
		p.fit()
	}
}

// fit chooses the scale and the view for the extent.
func (p *mapPane) fit() {
	width, height := p.fittedCellSize()
	p.grid.width = width
	p.grid.height = math.Copysign(height, p.grid.height)
	p.fitted = true

	used := p.usedCells()
	p.centre(used.Min.Add(used.Max).Div(2))
	p.revealSelection()
}

// fittedCellSize returns the smallest cell, with a power of two for its width, at which the whole
// extent is in view. Until the user asks for a refit, terrain and small tiled levels get one cell
// for each tile, even if they do not fit.
func (p *mapPane) fittedCellSize() (width, height float64) {
	const smallLevelViews = 4 // how many views a small level spans at most, on each axis
	e := p.extent.Value
	tiled := p.grid.isInteger() || e.tiled
	aspect := 2.0 // a character is about twice as tall as it is wide
	if tiled {
		aspect = 1
	}

	columns := float64(max(p.view.Dx()-2, 1))
	rows := float64(max(p.view.Dy()-2, 1))
	needed := max((e.right-e.left)/columns, (e.bottom-e.top)/aspect/rows)
	width = math.Exp2(math.Ceil(math.Log2(max(needed, minCellSize))))

	isSmallLevel := e.tiled && width <= smallLevelViews
	cellPerTile := p.refits == 0 && (e.terrain != "" || isSmallLevel)
	if needed == 0 || (tiled && width < 1) || cellPerTile {
		width = 1
	}
	return width, width * aspect
}

// refit has the extent read again, and the view fitted to it.
func (p *mapPane) refit() {
	p.refits++
	p.fitted = false
}

// usedCells returns the cells that the extent covers.
func (p *mapPane) usedCells() image.Rectangle {
	e := p.extent.Value
	r := image.Rectangle{Min: p.grid.cell(e.left, e.top), Max: p.grid.cell(e.right, e.bottom)}.Canon()
	return ui.Rect(r.Min.X, r.Min.Y, r.Dx()+1, r.Dy()+1)
}

// centre puts the cursor on a cell, and that cell in the middle of the view.
func (p *mapPane) centre(cell image.Point) {
	middle := p.view.Min.Add(p.view.Size().Div(2))
	p.view = p.view.Add(cell.Sub(middle))
	p.cursor = cell
}

// revealSelection puts the cursor on the selected entity, if that entity is on the map.
func (p *mapPane) revealSelection() {
	if cell, ok := p.selectedCell(); ok {
		p.reveal(cell)
	}
}

// reveal puts the cursor on a cell, and pans just far enough to show a margin around it.
func (p *mapPane) reveal(cell image.Point) {
	margin := min(p.view.Dy()/4, p.view.Dx()/4, 3)
	wanted := ui.Rect(cell.X, cell.Y, 1, 1).Inset(-margin)
	if used := p.usedCells(); cell.In(used) {
		wanted = wanted.Intersect(used)
	}
	dx := min(wanted.Min.X-p.view.Min.X, 0) + max(wanted.Max.X-p.view.Max.X, 0)
	dy := min(wanted.Min.Y-p.view.Min.Y, 0) + max(wanted.Max.Y-p.view.Max.Y, 0)
	p.view = p.view.Add(image.Pt(dx, dy))
	p.cursor = cell
}

// pan moves the view by a quarter of its size in a direction.
func (p *mapPane) pan(direction image.Point) {
	dx := direction.X * max(p.view.Dx()/4, 1)
	dy := direction.Y * max(p.view.Dy()/4, 1)
	p.scroll(image.Pt(dx, dy))
}

// scroll moves the view and the cursor together, and stops following the selected entity.
func (p *mapPane) scroll(cells image.Point) {
	p.view = p.view.Add(cells)
	p.cursor = p.cursor.Add(cells)
	p.follow = false
}

// rescale multiplies the size of a cell, and centres the view on the cursor's world coordinates. A
// negative yFactor flips the map.
func (p *mapPane) rescale(xFactor, yFactor float64) {
	if width := p.grid.width * xFactor; width < minCellSize || width > maxCoordinate {
		return
	}
	x, y := p.cursorCoordinates()
	p.grid.width *= xFactor
	p.grid.height *= yFactor
	p.centre(p.grid.cell(x, y))
}
