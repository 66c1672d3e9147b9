package inspector

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// mapPane draws entities by two of their numbers. Its places are in cells of the grid.
type mapPane struct {
	*session
	grid       grid
	axesChosen bool // the user picked the axes
	view       image.Rectangle
	cursor     image.Point

	extent    link.Feed[extent]
	chart     link.Feed[chart]
	terrain   link.Feed[[][]rune]
	marker    link.Feed[marker]
	occupants link.Feed[occupants]

	// fitted means that the view has been placed, and fits counts the times it was asked for.
	fitted bool
	refits int
	// follow keeps the cursor on the selection.
	follow bool
	// selectPending means that the cursor has moved, and what is under it is to be selected.
	selectPending bool
	// suspended means that the pane leaves a large world alone.
	suspended bool
}

func newMapPane(s *session) *mapPane {
	p := &mapPane{session: s, follow: true}
	p.extent.OnUpdate = func(extent, string) { p.fit() }
	p.marker.OnUpdate = func(was marker, _ string) {
		if p.follow || p.dragging() || (was.id != p.marker.Value.id && !p.occupants.Value.refs.has(p.selection.ref)) {
			p.revealSelection()
		}
	}
	p.occupants.OnUpdate = func(occupants, string) { p.selectAtCursor() }
	return p
}

// selectAtCursor selects what the cursor has been moved to, once that is known.
func (p *mapPane) selectAtCursor() {
	if !p.selectPending || p.occupants.Key != p.occupantsKey() {
		return
	}
	if under := p.occupants.Value.refs; len(under) > 0 && !under.has(p.selection.ref) {
		p.selectEntity(under[0])
	}
	p.selectPending = false
}

func (p *mapPane) sync(size image.Point) {
	known := p.catalog.Value
	p.axesChosen = p.axesChosen && known.has(p.grid.x) && known.has(p.grid.y)
	if !p.axesChosen && p.grid.x.selector+p.grid.y.selector != known.x.selector+known.y.selector {
		p.grid, p.fitted = grid{x: known.x, y: known.y}, false
	}
	if p.view.Size() != size {
		p.view = ui.Rect(p.view.Min.X+(p.view.Dx()-size.X)/2, p.view.Min.Y+(p.view.Dy()-size.Y)/2, size.X, size.Y)
		if p.fitted && p.follow {
			p.fit()
		}
	}
	p.selectAtCursor()
	p.selectionPending = p.selectionPending || (p.selectPending && p.focus == mapID)
	if p.focus != mapID || p.dragged.ID != p.selection.ref.ID {
		p.stopDragging()
	}
	p.suspended = p.isLargeWorld() && p.focus != mapID
	if p.suspended || !p.grid.x.exists() {
		return
	}
	g, view, cursor, filter, selected, terrain := p.grid, p.view, p.cursor, p.filter, p.selection.ref, p.extent.Value.terrain
	if !p.fitted {
		p.extent.Request(p.Monitor, fmt.Sprint(g.x, g.y, p.refits), func(ctx context.Context, conn repl.Conn) (extent, error) {
			return readExtent(ctx, conn, g, known)
		})
		return
	}
	p.chart.Request(p.Monitor, fmt.Sprint(g.key(), view, filter), func(ctx context.Context, conn repl.Conn) (chart, error) {
		return readChart(ctx, conn, g, view, known, filter)
	})
	if terrain != "" {
		p.terrain.Request(p.Monitor, terrain, func(ctx context.Context, conn repl.Conn) ([][]rune, error) { return readTerrain(ctx, conn, terrain) })
	}
	if selected.ID != "" {
		p.marker.Request(p.Monitor, fmt.Sprint(g.x, g.y, selected.ID), func(ctx context.Context, conn repl.Conn) (marker, error) {
			return readMarker(ctx, conn, g, known, selected)
		})
	}
	if p.focus == mapID && (p.selectPending || !p.isLargeWorld()) {
		p.occupants.Request(p.Monitor, p.occupantsKey(), func(ctx context.Context, conn repl.Conn) (occupants, error) {
			return readOccupants(ctx, conn, g, cursor)
		})
	}
}

func (p *mapPane) occupantsKey() string { return fmt.Sprint(p.grid.key(), p.cursor) }

// cursorOccupants returns what is known to be under the cursor.
func (p *mapPane) cursorOccupants() occupants {
	if p.occupants.Key != p.occupantsKey() {
		return occupants{}
	}
	return p.occupants.Value
}

// fit chooses the scale at which everything shows. Terrain, and a level of tiles that
// a few views cover, have a cell for each tile unless the user asks.
func (p *mapPane) fit() {
	const fewViews = 4
	e, aspect := p.extent.Value, 2.0 // a character is about twice as tall as it is wide
	tiled := p.grid.isInteger() || e.tiled
	if tiled {
		aspect = 1
	}
	need := max((e.right-e.left)/float64(max(p.view.Dx()-2, 1)), (e.bottom-e.top)/aspect/float64(max(p.view.Dy()-2, 1)))
	scale := math.Exp2(math.Ceil(math.Log2(max(need, 1e-9))))
	if need == 0 || (tiled && scale < 1) || (p.refits == 0 && (e.terrain != "" || (e.tiled && scale <= fewViews))) {
		scale = 1
	}
	p.grid.width, p.grid.height, p.fitted = scale, math.Copysign(scale*aspect, p.grid.height), true
	used := p.usedCells()
	p.centre(used.Min.Add(used.Max).Div(2))
	p.revealSelection()
}

// usedCells returns the cells that were in use when the view was fitted.
func (p *mapPane) usedCells() image.Rectangle {
	e := p.extent.Value
	r := image.Rectangle{p.grid.cell(e.left, e.top), p.grid.cell(e.right, e.bottom)}.Canon()
	return ui.Rect(r.Min.X, r.Min.Y, r.Dx()+1, r.Dy()+1)
}

func (p *mapPane) refit() { p.refits, p.fitted = p.refits+1, false }

func (p *mapPane) centre(cell image.Point) {
	p.view = p.view.Add(cell.Sub(p.view.Min).Sub(p.view.Size().Div(2)))
	p.cursor = cell
}

// selectedCell returns the cell of the selected entity.
func (p *mapPane) selectedCell() (image.Point, bool) {
	s := p.marker.Value
	if !s.placed || !p.fitted || p.selection.ref.ID == "" {
		return image.Point{}, false
	}
	return p.grid.cell(s.x, s.y), true
}

// cursorCoordinates returns the coordinates of the cursor, which are those of the selected entity if it is there.
func (p *mapPane) cursorCoordinates() (x, y float64) {
	if cell, ok := p.selectedCell(); ok && cell == p.cursor {
		return p.marker.Value.x, p.marker.Value.y
	}
	return p.grid.corner(p.cursor)
}

// revealSelection puts the cursor on the selection.
func (p *mapPane) revealSelection() {
	if cell, ok := p.selectedCell(); ok {
		p.reveal(cell)
	}
}

// reveal puts the cursor on a cell, and pans as little as shows what is around it.
func (p *mapPane) reveal(cell image.Point) {
	around := ui.Rect(cell.X, cell.Y, 1, 1).Inset(-min(p.view.Dy()/4, p.view.Dx()/4, 3))
	if used := p.usedCells(); cell.In(used) {
		around = around.Intersect(used)
	}
	p.cursor, p.view = cell, p.view.Add(image.Pt(
		min(around.Min.X-p.view.Min.X, 0)+max(around.Max.X-p.view.Max.X, 0),
		min(around.Min.Y-p.view.Min.Y, 0)+max(around.Max.Y-p.view.Max.Y, 0)))
}

func (p *mapPane) dragging() bool { return p.dragged.ID != "" }

func (p *mapPane) stopDragging() { p.dragged = schema.Ref{} }

func (p *mapPane) step(by image.Point) {
	if !p.dragging() {
		p.follow, p.selectPending = false, true
		p.reveal(p.cursor.Add(by))
		return
	}
	f, distance := p.grid.x, float64(by.X)*p.grid.width
	if by.X == 0 {
		f, distance = p.grid.y, float64(by.Y)*p.grid.height
	}
	operator, size := "+=", math.Abs(distance)
	if distance < 0 {
		operator = "-="
	}
	if p.grid.isInteger() {
		size = math.Ceil(size)
	}
	p.run("set %% "+operator+" %", p.dragged, link.Raw(f.selector), size)
}

func (p *mapPane) pan(by image.Point) {
	by = image.Pt(by.X*max(p.view.Dx()/4, 1), by.Y*max(p.view.Dy()/4, 1))
	p.view, p.cursor, p.follow = p.view.Add(by), p.cursor.Add(by), false
}

// rescale multiplies the size of a cell, keeping the cursor's place in the middle.
func (p *mapPane) rescale(width, height float64) {
	if size := p.grid.width * width; size < 1e-9 || size > maxCoordinate {
		return
	}
	x, y := p.cursorCoordinates()
	p.grid.width, p.grid.height = p.grid.width*width, p.grid.height*height
	p.centre(p.grid.cell(x, y))
}

func (p *mapPane) move(rows int) {
	if p.fitted {
		by := image.Pt(0, min(max(rows, -p.view.Dy()), p.view.Dy()))
		p.view, p.cursor, p.follow = p.view.Add(by), p.cursor.Add(by), false
	}
}

func (p *mapPane) click(at image.Point) {
	p.cursor, p.follow, p.selectPending = p.view.Min.Add(at), false, true
	p.stopDragging()
}

func (p *mapPane) keys() []ui.Binding {
	ready := ui.Unless(!p.fitted, "there is no map yet; x picks its axes")
	if !p.fitted && p.viewPending {
		ready = p.needCurrentView
	}
	_, placed := p.selectedCell()
	onMap := ui.Unless(!placed, "the selected entity is not on the map")
	under := p.cursorOccupants().refs
	var steps, pans []ui.Binding
	for _, d := range []struct {
		letter, capital, arrow string
		by                     image.Point
	}{{"h", "H", "left", image.Pt(-1, 0)}, {"j", "J", "down", image.Pt(0, 1)}, {"k", "K", "up", image.Pt(0, -1)}, {"l", "L", "right", image.Pt(1, 0)}} {
		steps = append(steps, ui.Bind(d.letter+" "+d.arrow, "move the cursor "+d.arrow+", selecting what is there", func() { p.step(d.by) }).Needs(ready))
		pans = append(pans, ui.Bind(d.capital+" shift+"+d.arrow, "pan "+d.arrow, func() { p.pan(d.by) }).Needs(ready))
	}
	if p.dragging() {
		return append(steps, ui.Bind("esc m enter", "put the entity down", p.stopDragging).Hinted("put down"))
	}
	return append(append([]ui.Binding{
		ui.Bind("enter", "open the entity", func() { p.focusPane(entityID) }).Hinted("open").Needs(p.needSelection),
		ui.Bind("space", "select the next entity under the cursor", func() { p.selectEntity(under[(under.index(p.selection.ref)+1)%len(under)]) }).
			Hinted("next here").Needs(ui.Unless(len(under) == 0 || (len(under) == 1 && under.has(p.selection.ref)), "no other entity is here")),
		ui.Bind("m", "move the selected entity with the cursor keys, until esc", func() { p.dragged = p.selection.ref; p.revealSelection() }).Hinted("move").Needs(p.needWritable, p.needCurrentView, p.needLiveSelection, onMap),
		ui.Bind("f", "follow the selected entity, or stop", func() { p.follow = !p.follow; p.revealSelection() }).Hinted("follow").Needs(onMap),
		ui.Bind("+ =", "zoom in", func() { p.rescale(0.5, 0.5) }).Hinted("zoom").Needs(ready),
		ui.Bind("-", "zoom out", func() { p.rescale(2, 2) }).Needs(ready),
		ui.Bind("0", "fit all the entities", p.refit).Needs(ready),
		ui.Bind("x", "pick the two fields to draw by", p.pickAxes).Needs(ui.Unless(len(p.catalog.Value.fieldsOfType(isNumeric)) == 0, "no field is a number")),
		ui.Bind("v", "flip: let y grow upwards, or downwards", func() { p.rescale(1, -1) }).Needs(ready),
	}, steps...), pans...)
}

func (p *mapPane) pickAxes() {
	numbers := p.catalog.Value.fieldsOfType(isNumeric)
	p.pick("Across", fieldChoices(numbers, []field{p.grid.x}, func(x field) {
		p.pick("Down", fieldChoices(numbers, []field{p.grid.y}, func(y field) {
			p.grid, p.axesChosen, p.marker = grid{x: x, y: y}, true, link.Feed[marker]{OnUpdate: p.marker.OnUpdate}
			p.refit()
		}))
	}))
}
