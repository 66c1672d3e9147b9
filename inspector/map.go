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
	grid   grid
	chosen bool // the user picked the axes
	view   image.Rectangle
	cursor image.Point

	extent  link.Feed[extent]
	chart   link.Feed[chart]
	terrain link.Feed[[][]rune]
	spot    link.Feed[spot]
	stack   link.Feed[stack]

	// fitted means that the view has been placed, and fits counts the times it was asked for.
	fitted bool
	fits   int
	// follow keeps the cursor on the selection.
	follow bool
	// probing means that the cursor has moved, and what is under it is to be selected.
	probing bool
	// idle means that the pane leaves a large world alone.
	idle bool
}

func newMapPane(s *session) *mapPane {
	p := &mapPane{session: s, follow: true}
	p.extent.OnUpdate = func(extent, string) { p.fit() }
	p.spot.OnUpdate = func(was spot, _ string) {
		if p.follow || p.carrying() || (was.of != p.spot.Value.of && !p.stack.Value.refs.has(p.subject.ref)) {
			p.track()
		}
	}
	p.stack.OnUpdate = func(stack, string) { p.probe() }
	return p
}

// probe selects what the cursor has been moved to, once that is known.
func (p *mapPane) probe() {
	if !p.probing || p.stack.Key != p.stackKey() {
		return
	}
	if under := p.stack.Value.refs; len(under) > 0 && !under.has(p.subject.ref) {
		p.choose(under[0])
	}
	p.probing = false
}

func (p *mapPane) sync(size image.Point) {
	known := p.catalog.Value
	p.chosen = p.chosen && known.has(p.grid.x) && known.has(p.grid.y)
	if !p.chosen && p.grid.x.selector+p.grid.y.selector != known.x.selector+known.y.selector {
		p.grid, p.fitted = grid{x: known.x, y: known.y}, false
	}
	if p.view.Size() != size {
		p.view = ui.Rect(p.view.Min.X+(p.view.Dx()-size.X)/2, p.view.Min.Y+(p.view.Dy()-size.Y)/2, size.X, size.Y)
		if p.fitted && p.follow {
			p.fit()
		}
	}
	p.probe()
	p.landing = p.landing || (p.probing && p.focus == mapID)
	if p.focus != mapID || p.carried.ID != p.subject.ref.ID {
		p.putDown()
	}
	p.idle = p.large() && p.focus != mapID
	if p.idle || !p.grid.x.exists() {
		return
	}
	g, view, cursor, filter, selected, terrain := p.grid, p.view, p.cursor, p.filter, p.subject.ref, p.extent.Value.terrain
	if !p.fitted {
		p.extent.Request(p.Monitor, fmt.Sprint(g.x, g.y, p.fits), func(ctx context.Context, conn repl.Conn) (extent, error) {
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
		p.spot.Request(p.Monitor, fmt.Sprint(g.x, g.y, selected.ID), func(ctx context.Context, conn repl.Conn) (spot, error) {
			return readSpot(ctx, conn, g, known, selected)
		})
	}
	if p.focus == mapID && (p.probing || !p.large()) {
		p.stack.Request(p.Monitor, p.stackKey(), func(ctx context.Context, conn repl.Conn) (stack, error) {
			return readStack(ctx, conn, g, cursor)
		})
	}
}

func (p *mapPane) stackKey() string { return fmt.Sprint(p.grid.key(), p.cursor) }

// under returns what is known to be under the cursor.
func (p *mapPane) under() stack {
	if p.stack.Key != p.stackKey() {
		return stack{}
	}
	return p.stack.Value
}

// fit chooses the scale at which everything shows. Terrain, and a level of tiles that
// a few views cover, have a cell for each tile unless the user asks.
func (p *mapPane) fit() {
	const fewViews = 4
	e, aspect := p.extent.Value, 2.0 // a character is about twice as tall as it is wide
	tiled := p.grid.whole() || e.tiled
	if tiled {
		aspect = 1
	}
	need := max((e.right-e.left)/float64(max(p.view.Dx()-2, 1)), (e.bottom-e.top)/aspect/float64(max(p.view.Dy()-2, 1)))
	scale := math.Exp2(math.Ceil(math.Log2(max(need, 1e-9))))
	if need == 0 || (tiled && scale < 1) || (p.fits == 0 && (e.terrain != "" || (e.tiled && scale <= fewViews))) {
		scale = 1
	}
	p.grid.width, p.grid.height, p.fitted = scale, math.Copysign(scale*aspect, p.grid.height), true
	used := p.used()
	p.centre(used.Min.Add(used.Max).Div(2))
	p.track()
}

// used returns the cells that were in use when the view was fitted.
func (p *mapPane) used() image.Rectangle {
	e := p.extent.Value
	r := image.Rectangle{p.grid.cell(e.left, e.top), p.grid.cell(e.right, e.bottom)}.Canon()
	return ui.Rect(r.Min.X, r.Min.Y, r.Dx()+1, r.Dy()+1)
}

func (p *mapPane) refit() { p.fits, p.fitted = p.fits+1, false }

func (p *mapPane) centre(cell image.Point) {
	p.view = p.view.Add(cell.Sub(p.view.Min).Sub(p.view.Size().Div(2)))
	p.cursor = cell
}

// selection returns the cell of the selected entity.
func (p *mapPane) selection() (image.Point, bool) {
	s := p.spot.Value
	if !s.placed || !p.fitted || p.subject.ref.ID == "" {
		return image.Point{}, false
	}
	return p.grid.cell(s.x, s.y), true
}

// place returns the coordinates of the cursor, which are those of the selected entity if it is there.
func (p *mapPane) place() (x, y float64) {
	if cell, ok := p.selection(); ok && cell == p.cursor {
		return p.spot.Value.x, p.spot.Value.y
	}
	return p.grid.corner(p.cursor)
}

// track puts the cursor on the selection.
func (p *mapPane) track() {
	if cell, ok := p.selection(); ok {
		p.reveal(cell)
	}
}

// reveal puts the cursor on a cell, and pans as little as shows what is around it.
func (p *mapPane) reveal(cell image.Point) {
	around := ui.Rect(cell.X, cell.Y, 1, 1).Inset(-min(p.view.Dy()/4, p.view.Dx()/4, 3))
	if used := p.used(); cell.In(used) {
		around = around.Intersect(used)
	}
	p.cursor, p.view = cell, p.view.Add(image.Pt(
		min(around.Min.X-p.view.Min.X, 0)+max(around.Max.X-p.view.Max.X, 0),
		min(around.Min.Y-p.view.Min.Y, 0)+max(around.Max.Y-p.view.Max.Y, 0)))
}

func (p *mapPane) carrying() bool { return p.carried.ID != "" }

func (p *mapPane) putDown() { p.carried = schema.Ref{} }

func (p *mapPane) step(by image.Point) {
	if !p.carrying() {
		p.follow, p.probing = false, true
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
	if p.grid.whole() {
		size = math.Ceil(size)
	}
	p.run("set %% "+operator+" %", p.carried, link.Raw(f.selector), size)
}

func (p *mapPane) pan(by image.Point) {
	by = image.Pt(by.X*max(p.view.Dx()/4, 1), by.Y*max(p.view.Dy()/4, 1))
	p.view, p.cursor, p.follow = p.view.Add(by), p.cursor.Add(by), false
}

// rescale multiplies the size of a cell, keeping the cursor's place in the middle.
func (p *mapPane) rescale(width, height float64) {
	if size := p.grid.width * width; size < 1e-9 || size > farthest {
		return
	}
	x, y := p.place()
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
	p.cursor, p.follow, p.probing = p.view.Min.Add(at), false, true
	p.putDown()
}

func (p *mapPane) keys() []ui.Binding {
	ready := ui.Unless(!p.fitted, "there is no map yet; x picks its axes")
	if !p.fitted && p.unsettled {
		ready = p.settled
	}
	_, placed := p.selection()
	onMap := ui.Unless(!placed, "the selected entity is not on the map")
	under := p.under().refs
	var steps, pans []ui.Binding
	for _, d := range []struct {
		letter, capital, arrow string
		by                     image.Point
	}{{"h", "H", "left", image.Pt(-1, 0)}, {"j", "J", "down", image.Pt(0, 1)}, {"k", "K", "up", image.Pt(0, -1)}, {"l", "L", "right", image.Pt(1, 0)}} {
		steps = append(steps, ui.Bind(d.letter+" "+d.arrow, "move the cursor "+d.arrow+", selecting what is there", func() { p.step(d.by) }).Needs(ready))
		pans = append(pans, ui.Bind(d.capital+" shift+"+d.arrow, "pan "+d.arrow, func() { p.pan(d.by) }).Needs(ready))
	}
	if p.carrying() {
		return append(steps, ui.Bind("esc m enter", "put the entity down", p.putDown).Hinted("put down"))
	}
	return append(append([]ui.Binding{
		ui.Bind("enter", "open the entity", func() { p.show(entityID) }).Hinted("open").Needs(p.selected),
		ui.Bind("space", "select the next entity under the cursor", func() { p.choose(under[(under.index(p.subject.ref)+1)%len(under)]) }).
			Hinted("next here").Needs(ui.Unless(len(under) == 0 || (len(under) == 1 && under.has(p.subject.ref)), "no other entity is here")),
		ui.Bind("m", "move the selected entity with the cursor keys, until esc", func() { p.carried = p.subject.ref; p.track() }).Hinted("move").Needs(p.writable, p.settled, p.living, onMap),
		ui.Bind("f", "follow the selected entity, or stop", func() { p.follow = !p.follow; p.track() }).Hinted("follow").Needs(onMap),
		ui.Bind("+ =", "zoom in", func() { p.rescale(0.5, 0.5) }).Hinted("zoom").Needs(ready),
		ui.Bind("-", "zoom out", func() { p.rescale(2, 2) }).Needs(ready),
		ui.Bind("0", "fit all the entities", p.refit).Needs(ready),
		ui.Bind("x", "pick the two fields to draw by", p.pickAxes).Needs(ui.Unless(len(p.catalog.Value.where(isNumeric)) == 0, "no field is a number")),
		ui.Bind("v", "flip: let y grow upwards, or downwards", func() { p.rescale(1, -1) }).Needs(ready),
	}, steps...), pans...)
}

func (p *mapPane) pickAxes() {
	numbers := p.catalog.Value.where(isNumeric)
	p.pick("Across", fieldChoices(numbers, []field{p.grid.x}, func(x field) {
		p.pick("Down", fieldChoices(numbers, []field{p.grid.y}, func(y field) {
			p.grid, p.chosen, p.spot = grid{x: x, y: y}, true, link.Feed[spot]{OnUpdate: p.spot.OnUpdate}
			p.refit()
		}))
	}))
}
